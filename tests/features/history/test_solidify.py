import pytest

from bot.features.history import solidify
from bot.features.history.pulls import of_pull
from bot.git import forget
from bot.kernel.learning import NotLearned
from bot.playground import samples
from bot.playground.samples import BROKEN, FIX
from bot.queue import Later

pytestmark = pytest.mark.full

THE_FIX = {
    "settings.py": (
        ["import collections\n", "        if isinstance(value, collections.Mapping):\n"],
        ["import collections.abc\n", "        if isinstance(value, collections.abc.Mapping):\n"],
    )
}
FEATURE = {"notes.md": "Unrelated work.\n"}


def test_a_rebased_fix_is_learned_without_the_feature_or_the_bases_changes(team):
    team.commit(BROKEN | FEATURE, "feature")
    pull = team.open("feature")
    team.commit({"README.md": "# Moved on\n"})
    team.commit(BROKEN | FEATURE | FIX, "feature", start="main")
    landed = team.merge(pull)

    [gene] = team.merged(pull)

    assert team.patches() == [THE_FIX]
    assert (gene.capsules[0].origin.commit, gene.capsules[0].checks) == (landed, ("ci / test",))


def test_a_fix_is_learned_once_however_often_and_wherever_it_is_met(team):
    team.commit(BROKEN)
    team.commit(FEATURE, "repair")
    team.commit(FIX, "repair")
    team.merge(pull := team.open("repair"))

    assert len(team.pushed()) == 1
    assert team.merged(pull) == []
    team.services.cache.redis.flushall()
    assert team.merged(pull) + team.pushed() == []
    assert team.patches() == [THE_FIX]
    assert team.shop.genes[0]["successes"] == 1


def test_a_pull_request_with_no_red_step_teaches_when_it_turns_the_branch_green(team):
    team.commit(BROKEN)
    team.commit(FIX, "repair")
    team.merge(pull := team.open("repair"))

    assert team.merged(pull) == []
    [gene] = team.pushed()
    assert (team.patches(), gene.capsules[0].origin.pull) == ([THE_FIX], pull.number)


def test_each_step_of_a_pull_request_teaches_its_own_gene(team):
    team.commit(BROKEN, "feature")
    team.commit(FIX, "feature")
    team.commit({"prices.py": "def total(prices):\n    return math.fsum(prices)\n"}, "feature")
    team.commit({"prices.py": "import math\ndef total(prices):\n    return math.fsum(prices)\n"}, "feature")
    team.merge(pull := team.open("feature"))

    assert len({gene.id for gene in team.merged(pull)}) == 2
    assert team.patches() == [THE_FIX, {"prices.py": ([], ["import math\n"])}]


def test_a_fix_that_corrects_a_failed_attempt_starts_from_the_original_code(team):
    team.commit(BROKEN, "feature")
    team.commit(
        {"settings.py": BROKEN["settings.py"].replace("collections\n", "collections  # ?\n")}, "feature"
    )
    team.commit(FIX, "feature")
    team.merge(pull := team.open("feature"))
    team.merged(pull)
    assert team.patches() == [THE_FIX]


def test_a_fix_that_uncovers_the_next_failure_is_learned_once_the_check_is_green(team):
    lacking = {"settings.py": BROKEN["settings.py"].replace("return merged", "return copy.copy(merged)")}
    team.commit(BROKEN | lacking, "feature")
    team.commit(mended := samples.mended(lacking), "feature")
    team.commit({"settings.py": "import copy\n" + mended["settings.py"]}, "feature")
    team.merge(pull := team.open("feature"))
    team.merged(pull)
    assert team.patches() == [THE_FIX, {"settings.py": ([], ["import copy\n"])}]


def test_a_fix_that_was_rewritten_before_the_merge_teaches_nothing(team):
    pull = team.fixed_pull()
    team.commit({"settings.py": "def merge(a, b):\n    return {'db': a['db'] | b['db']}\n"}, "feature")
    team.merge(pull)

    assert team.merged(pull) == []
    with pytest.raises(NotLearned, match="undone or rewritten before the merge"):
        team.merged(pull, vouched=True)


@pytest.mark.parametrize("pushed_late", [False, True])
def test_green_that_came_from_the_base_is_a_coincidence(team_of, pushed_late):
    team = team_of(samples.CODE | samples.workflow("{pull_request: {}, push: {branches: [main]}}"))
    team.commit(FEATURE, "feature")
    team.commit(BROKEN)
    written_early = team.commit(FIX, push=False)
    pull = team.open("feature")
    assert team.shop.conclusions("feature") == {"failure"}
    team.done(team.shop.push("main", written_early) if pushed_late else team.shop.commit(FIX))
    team.commit({"notes.md": "Reworded.\n"}, "feature")
    team.merge(pull)

    assert team.merged(pull) == []
    assert team.shop.genes == []


def test_a_rerun_that_turns_the_base_green_makes_a_coincidence_too(team_of, tmp_path):
    team = team_of(samples.CODE | samples.workflow("push", f"test ! -e {tmp_path}/trouble"))
    (tmp_path / "trouble").touch()
    base = team.commit({"README.md": "# Moved on\n"})
    team.commit(FEATURE, "feature")
    (tmp_path / "trouble").unlink()
    team.done(team.shop.rerun(base))
    team.commit({"notes.md": "Reworded.\n"}, "feature")
    team.merge(pull := team.open("feature"))

    with team.context() as ctx:
        [episode] = of_pull(solidify.sources_of(ctx), ctx.repo.pulls.get(pull.number)).episodes
    assert episode.reason == "ci / test turned green on main meanwhile, so this may be a coincidence"


def test_a_forks_fix_teaches_once_merged(team):
    fork = team.shop.fork("visitor")
    fork.commit(BROKEN)
    pull = team.done(fork.open_pull("main"))
    team.done(fork.commit(FIX, amend=True))
    team.merge(pull, "rebase")
    team.merged(pull)
    assert team.patches() == [THE_FIX]


def test_a_base_that_recovered_before_the_failure_does_not_hide_a_real_fix(team_of):
    team = team_of(samples.CODE | samples.workflow("{pull_request: {}, push: {branches: [main]}}"))
    team.commit(other := samples.differently_broken("stock"))
    team.commit(BROKEN, "feature")
    team.commit(samples.mended(other))
    pull = team.open("feature")
    team.commit(FIX, "feature")
    team.merge(pull)
    team.merged(pull)
    assert team.patches() == [THE_FIX]


def test_red_then_green_on_one_commit_is_a_flake_and_teaches_nothing(team_of, tmp_path):
    team = team_of(samples.CODE | samples.workflow("push", f"test ! -e {tmp_path}/trouble"))
    (tmp_path / "trouble").touch()
    flaky = team.commit(FEATURE)
    (tmp_path / "trouble").unlink()
    team.done(team.shop.rerun(flaky))
    team.commit({"notes.md": "More.\n"})

    assert team.pushed() == []
    team.seen(flaky)
    assert [(e["type"], e["flake"]["commit"]) for e in team.shop.events] == [("flaked", flaky)]


@pytest.mark.parametrize("seen", [True, False])
def test_a_red_commit_that_vanished_teaches_only_if_it_was_kept(team, seen):
    red = team.commit(BROKEN | FEATURE, "feature")
    pull = team.open("feature")
    if seen:
        team.seen(red)
    team.commit(FIX, "feature", amend=True)
    team.merge(pull)
    team.shop.repo.git.prune()
    forget(team.services.settings.evo_home, team.github.installation(team.shop).id)
    assert team.shop.repo.resolve(red) is None

    team.merged(pull)
    assert team.patches() == ([THE_FIX] if seen else [])


def test_a_merge_before_ci_has_ended_is_looked_at_again(team):
    team.commit(BROKEN, "feature")
    pull = team.open("feature")
    team.github.hub.clock.set(None)
    with team.shop.ci_held():
        team.shop.commit(FIX, branch="feature")
        team.shop.merge(pull)
        with pytest.raises(Later):
            team.merged(pull)
    team.done()
    assert len(team.merged(pull)) == 1


def test_a_check_that_path_filters_skip_stays_red_until_it_runs_again(team_of):
    team = team_of(samples.CODE | samples.workflow("{push: {paths: ['*.py']}}"))
    team.commit(BROKEN)
    assert team.pushed() == []
    team.commit(FEATURE)
    assert team.pushed() == []
    team.commit(FIX)
    assert len(team.pushed()) == 1
    assert team.patches()[0]["settings.py"] == THE_FIX["settings.py"]


def test_a_matrix_and_the_job_that_sums_it_up_teach_one_capsule(team_of):
    files = samples.workflow("push", job="strategy: {fail-fast: false, matrix: {n: [1, 2]}}")
    files[samples.WORKFLOW] += """\
  all:
    if: always()
    needs: test
    runs-on: ubuntu-latest
    steps:
      - run: test "${{ needs.test.result }}" = success || { echo "::error::Some jobs failed"; exit 1; }
"""
    team = team_of(samples.CODE | files)
    team.commit(BROKEN)
    team.commit(FIX)
    [gene] = team.pushed()
    assert [capsule.checks for capsule in gene.capsules] == [("ci / test (1)", "ci / test (2)")]


def test_ci_outside_actions_teaches_through_its_annotations(team_of):
    team = team_of(samples.CODE)
    note = {"path": "settings.py", "start_line": 8, "end_line": 8, "annotation_level": "failure"}
    team.commit(BROKEN, "feature")
    pull = team.open("feature")
    team.done(team.shop.report_check("feature", "unit", "failure", [note | {"message": samples.ERROR}]))
    team.commit(FIX, "feature", amend=True)
    team.done(team.shop.report_check("feature", "unit", "success"))
    team.merge(pull)
    team.merged(pull)
    assert team.patches() == [THE_FIX]


def test_only_the_default_and_the_configured_branches_teach(team_of):
    team = team_of(samples.PROJECT | {".github/evo.yml": "learn_from: [release]\n"})
    for branch in ("topic", "release"):
        team.commit(BROKEN, branch)
        team.commit(FIX, branch)
    assert (len(team.pushed("topic")), len(team.pushed("release"))) == (0, 1)


def test_a_reused_branch_name_does_not_teach_its_earlier_fix_again(team):
    team.merge(first := team.fixed_pull())
    team.commit(FEATURE, "feature", start="main")
    team.merge(second := team.open("feature"))
    assert (len(team.merged(second)), len(team.merged(first))) == (0, 1)


def test_a_weakened_check_is_not_learned(team):
    team.commit(BROKEN, "feature")
    team.commit({"test_settings.py": None}, "feature")
    team.merge(pull := team.open("feature"))
    with pytest.raises(NotLearned, match=r"test_settings\.py"):
        team.merged(pull, vouched=True)


def test_a_writer_may_vouch_for_a_fix_that_is_not_merged(team):
    [gene] = team.merged(team.fixed_pull(), vouched=True)
    assert ([capsule.proof for capsule in gene.capsules], gene.successes) == (["vouched"], 0)


def test_asking_about_a_pull_request_that_was_never_red_gives_the_reason(team):
    team.commit(FEATURE, "feature")
    team.merge(pull := team.open("feature"))
    with pytest.raises(NotLearned, match="no check went from red to green"):
        team.merged(pull, vouched=True)


def test_green_work_costs_four_requests_a_look_however_long_the_history(team):
    for number in range(3):
        team.commit({"notes.md": f"{number}\n"})
        team.commit({"draft.md": f"{number}\n"}, "feature")
    team.merge(pull := team.open("feature"))
    with team.context() as ctx:
        merged, _ = ctx.repo.pulls.get(pull.number), (ctx.config, ctx.login)
        for look in (lambda: solidify.merged(ctx, merged), lambda: solidify.pushed(ctx, "main")):
            before = len(team.shop.bot_requests)
            assert look() == []
            assert len(team.shop.bot_requests) - before == 4


class TestReverts:
    @pytest.fixture
    def fixed(self, team):
        team.merge(pull := team.fixed_pull())
        team.merged(pull)
        return pull

    def test_a_merged_revert_revokes_the_gene_and_an_open_one_does_not(self, team, fixed):
        team.commit(dict.fromkeys(BROKEN), "undo")
        revert = team.open("undo", "Take it out", f"Reverts {team.shop.repo.full_name}#{fixed.number}")
        team.merged(revert)
        assert team.shop.genes[0]["state"] == "candidate"
        team.merge(revert)
        team.merged(revert)
        assert team.shop.genes[0]["state"] == "revoked"
        assert team.shop.events[-1]["reason"] == f"its fix was reverted in #{revert.number}"

    def test_so_does_a_revert_pushed_with_git(self, team, fixed):
        team.commit(BROKEN, message=f"Revert it\n\nThis reverts commit {team.shop.head('main')}.")
        team.pushed()
        assert team.shop.genes[0]["state"] == "revoked"

    def test_only_a_writer_teaches_a_revoked_fix_again(self, team, fixed):
        team.commit(BROKEN, message=f"Revert it\n\nThis reverts commit {team.shop.head('main')}.")
        team.pushed()
        team.merged(fixed)
        assert [gene["state"] for gene in team.shop.genes] == ["revoked"]
        team.merged(fixed, vouched=True)
        assert sorted(gene["state"] for gene in team.shop.genes) == ["candidate", "revoked"]

    def test_words_without_the_diff_revoke_nothing(self, team, fixed):
        team.commit(FEATURE, message=f"Revert it\n\nThis reverts commit {team.shop.head('main')}.")
        team.pushed()
        assert team.shop.genes[0]["state"] == "candidate"

    def test_the_mistake_coming_back_is_no_revert(self, team, fixed):
        team.commit(BROKEN, message="Tidy the settings")
        team.pushed()
        assert team.shop.genes[0]["state"] == "candidate"

    def test_a_revert_of_the_revert_leaves_the_gene_alive(self, team, fixed):
        revert = team.commit(BROKEN, message=f"Revert it\n\nThis reverts commit {team.shop.head('main')}.")
        team.commit(FIX, message=f'Revert "Revert it"\n\nThis reverts commit {revert}.')
        team.pushed()
        assert [gene["state"] for gene in team.shop.genes] == ["candidate"]
