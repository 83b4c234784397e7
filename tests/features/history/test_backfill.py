import json
import time

import pytest

from bot.features.history import backfill
from bot.features.housekeeping import housekeeping
from bot.playground import samples
from bot.playground.samples import BROKEN, FIX
from bot.queue import Later

pytestmark = pytest.mark.full


@pytest.fixture
def veteran(team):
    """One fix in a pull request, one pushed after two red commits, and one never merged."""
    team.merge(team.fixed_pull())
    team.commit(stock := samples.differently_broken("stock"))
    team.commit({"notes.md": "Still red.\n"})
    team.commit(samples.mended(stock))
    team.done(team.shop.close(team.fixed_pull(samples.differently_broken("tax"), "abandoned")))
    return team


def step(team, **options):
    with team.context() as ctx:
        return backfill.step(ctx, **options)


def writes(team):
    requests = (r for r in team.github.hub.requests if r.repository == team.shop.repo.full_name)
    return [request.path for request in requests if request.method != "GET" and not request.git]


def test_history_is_learned_in_one_commit_and_nothing_is_opened(veteran):
    progress = step(veteran)

    assert (progress.done, progress.total, progress.learned, progress.finished) == (6, 6, 2, True)
    assert [list(patch) for patch in veteran.patches()] == [["settings.py"], ["stock.py"]]
    assert len(veteran.shop.repo.git.log("evolution")) == 1
    assert writes(veteran) == veteran.shop.bot_branches == []
    assert step(veteran, again=True).learned == 0


def test_it_resumes_from_the_store_alone_after_every_step(veteran, monkeypatch):
    monkeypatch.setattr(backfill, "BATCH_SECONDS", 0)
    steps = [step(veteran)]
    while not steps[-1].finished:
        veteran.services.cache.redis.flushall()
        steps.append(step(veteran))

    done = [progress.done for progress in steps]
    assert (done[0], done[-3:], steps[-1].learned) == (1, [4, 5, 6], 2)
    assert [list(patch) for patch in veteran.patches()] == [["settings.py"], ["stock.py"]]


def test_the_sweep_takes_up_a_backfill_whose_job_was_lost(veteran, monkeypatch):
    def queued_after_a_wipe():
        veteran.services.cache.redis.flushall()
        with veteran.context() as ctx:
            housekeeping(ctx)
        return veteran.services.jobs.counts().ready

    with monkeypatch.context() as slow:
        slow.setattr(backfill, "BATCH_SECONDS", 0)
        assert not step(veteran).finished
    assert queued_after_a_wipe() == 1
    assert step(veteran).finished
    assert queued_after_a_wipe() == 0


def test_it_waits_when_half_of_the_rate_limit_is_spent(team):
    quota = team.github.installation(team.shop).quota
    quota.used, quota.reset = quota.limit // 2, int(time.time()) + 600
    with pytest.raises(Later, match="rate limit"):
        step(team)


def test_a_history_with_nothing_to_teach_gets_no_store(team, team_of):
    assert step(team).finished
    assert step(team_of({})) is None
    assert list(team.shop.repo.branches) == ["main"]


def test_a_fix_whose_log_has_expired_teaches_nothing(team):
    red = team.commit(BROKEN)
    team.commit(FIX)
    for check in team.shop.checks(red):
        check.log_expired, check.annotations = True, []
    assert step(team).learned == 0


def test_a_personal_token_is_enough(veteran, evo, tmp_path):
    name = veteran.shop.repo.full_name
    aside = evo(veteran, "backfill", name, "--store", str(tmp_path / "store"), "--json")
    assert json.loads(aside.stdout) == {"read": 6, "learned": 2, "genes": 1}
    assert "Read 6 of 6" in aside.stderr
    assert veteran.shop.genes == []

    assert evo(veteran, "backfill", name).stdout == "Fixes learned: 2. Genes in the store: 1.\n"
    assert evo(veteran, "backfill", name).stdout == "Fixes learned: 0. Genes in the store: 1.\n"
    assert len(veteran.shop.capsules) == 2


@pytest.mark.parametrize("command", ["backfill", "backtest"])
def test_bad_input_is_named(team, evo, command):
    assert "does not exist" in str(evo(team, command, "nobody/nothing").exception)
    assert "OWNER/NAME" in str(evo(team, command, "a/b/c").exception)
    assert "set GITHUB_TOKEN" in str(evo(team, command, "a/b", token="").exception)
