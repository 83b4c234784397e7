"""Genes among the repositories of one installation."""

import json
from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.kernel.genome import Genome
from bot.kernel.memory.assets import Origin
from bot.kernel.memory.events import Mutated
from bot.kernel.memory.growth import Generation
from bot.playground import samples
from bot.playground.model import call
from bot.playground.seed import seed, vouched
from bot.playground.state import new_id
from tests.e2e.story import AGAIN, answer, fixed_pull, knowing, offered, relapse

pytestmark = pytest.mark.full

STUBBORN = samples.BROKEN | {
    "settings.py": samples.BROKEN["settings.py"].replace(
        "Mapping):", 'Mapping) and getattr(collections, "Map" + "ping"):'
    )
}
"""The same line fails in the same way after the fix."""


class Organisation:
    def __init__(self, playground):
        self.playground, self.owner = playground, f"org-{new_id()}"
        self.trust = f"trust: [{self.owner}/*]\n"

    def repository(self, name, config="", files=samples.PROJECT, **options):
        settings = {".github/evo.yml": config} if config else {}
        return self.playground.project(files | settings, name=name, owner=self.owner, **options)

    def red(self, name, config="", files=samples.BROKEN, **options):
        return self.repository(name, config, samples.PROJECT | files, **options)

    def source(self, name, config="", *, claims=(samples.FIX,), successes=1, events=(), **options):
        """It has merged `samples.FIX`. A writer has pushed a store which says that it merged `claims`."""
        project = self.repository(name, config, samples.CODE | samples.BROKEN, install=False, **options)
        origin = Origin(repository_id=project.repo.id, commit=project.commit(samples.FIX))
        broken = dict.fromkeys(("settings.py", "legacy.py"), samples.BROKEN["settings.py"])
        fixes = [
            replace(vouched(broken, claim), case=f"case-{n}", proof="verified", origin=origin)
            for claim in claims
            for n in range(successes)
        ]
        seed(project, fixes, events)
        self.playground.install(project)
        return project


@pytest.fixture
def org(playground):
    return Organisation(playground)


def is_healed(project):
    return [(p.state, p.draft, project.conclusions(p.head_sha)) for p in project.bot_pulls] == [
        ("open", False, {"success"})
    ]


def everything_in(project):
    """All that its readers can see of Evo."""
    threads = [f"{t.title} {t.body} {project.bot_comments(t)}" for t in project.repo.issues]
    return " ".join([*threads, json.dumps(project.events)])


def test_one_merged_fix_reaches_three_canaries_then_the_rest_and_so_does_its_revocation(playground, org):
    origin = org.repository("origin")
    others = [org.red(f"service-{number}", org.trust) for number in range(4)]
    pull = fixed_pull(playground, origin)
    with ExitStack() as stack:
        for project in others:
            stack.enter_context(project.ci_held())
        origin.merge(pull, "squash")
        playground.wait(lambda: sum(len(project.bot_pulls) for project in others) >= 3, "the canaries")
        playground.wait(lambda: all(p.genes for p in others) and playground.evo.idle(3), "the rest to wait")
        playground.evo.redis.flushall()
        playground.evo.sweep()
        playground.wait(lambda: playground.evo.idle(3), "the sweep")
        assert sum(len(project.bot_pulls) for project in others) == 3
    playground.settle()
    [gene] = origin.genes
    assert gene["state"] == "promoted"
    assert all(is_healed(project) and project.genes[0]["state"] == "candidate" for project in others)

    merged, dissenting, *rest = others
    merged.merge(merged.bot_pulls[0])
    answer(playground, dissenting, dissenting.bot_pulls[0], f"/evo revoke {gene['id']}")
    assert [p.genes[0]["state"] for p in (origin, dissenting, *rest)] == [
        "promoted", "revoked", "candidate", "candidate",
    ]  # fmt: skip

    assert "copies in other repositories" in answer(playground, origin, pull, f"/evo revoke {gene['id']}")
    assert {project.genes[0]["state"] for project in others} == {"revoked"}
    assert not any(project.bot_branches for project in rest)
    assert "revoked at its origin" in merged.bot_comments(merged.bot_pulls[0])[-1]
    [listing] = [text for text in origin.bot_comments(pull) if "| Repository |" in text]
    assert all(
        f"{project.repo.full_name}/pull/{project.bot_pulls[0].number}" in listing for project in others
    )


def test_canaries_outlast_a_wipe_whole_and_one_that_is_turned_off_waits_no_more(playground, org):
    others = [org.red(f"service-{number}", org.trust) for number in range(4)]
    playground.settle()
    with ExitStack() as stack:
        for project in others:
            stack.enter_context(project.ci_held())
        origin = org.source("origin")
        playground.wait(lambda: sum(len(project.bot_pulls) for project in others) >= 3, "the canaries")
        playground.wait(lambda: all(p.genes for p in others) and playground.evo.idle(3), "the rest to wait")
        thread = origin.open_issue("Spread")
        origin.comment(thread, f"/evo spread {origin.genes[0]['id']}")
        playground.wait(lambda: "waiting for its turn" in str(origin.bot_comments(thread)), "the tracking")
        [last] = [project for project in others if not project.bot_pulls]
        last.commit({".github/evo.yml": "enabled: false\n"})
        playground.wait(lambda: "waiting for its turn" not in str(origin.bot_comments(thread)), "it to leave")
        playground.wait(lambda: playground.evo.idle(3), "the jobs")
        playground.evo.redis.flushall()
    playground.settle()
    canaries = [project for project in others if project is not last]
    assert all(map(is_healed, canaries))
    assert not any(
        capsule.get("approved") for p in canaries for e in p.events if (capsule := e.get("capsule"))
    )


def test_a_writer_elsewhere_gets_nothing_run_here_but_the_diff_that_was_approved(playground, org):
    dormant = {"legacy.py": samples.FIX["settings.py"] + "print('dormant')\n"}
    source = org.source("source", claims=[samples.FIX | dormant])
    trusting, wary = org.red("trusting", org.trust), org.red("wary")
    playground.settle()
    assert not (trusting.bot_branches or wary.bot_branches)
    assert "GitHub does not show that its patch was merged" in trusting.bot_issues[0].body
    [shown] = wary.bot_issues
    assert "collections.abc.Mapping" in shown.body and "dormant" not in shown.body
    assert wary.genes[0]["state"] == "quarantined"

    answer(playground, wary.by("reader", "read"), shown, "/evo replay")
    assert not wary.bot_branches
    answer(playground, wary, shown, "/evo replay")
    assert is_healed(wary) and wary.genes[0]["state"] == "candidate"
    assert shown.state == "closed"
    assert source.genes[0]["successes"] == 2

    wary.merge(wary.bot_pulls[0])
    relapse(wary, AGAIN | {"legacy.py": samples.BROKEN["settings.py"]})
    playground.settle()
    again = wary.bot_pulls[1]
    assert wary.conclusions(again.head_sha) == {"success"}
    assert "dormant" not in wary.read("legacy.py", again.head_sha)


def test_a_diff_that_replaces_the_one_shown_is_approved_only_by_name(playground, org):
    first, wary = org.source("first"), org.red("wary")
    playground.settle()
    org.source(
        "second",
        claims=[{"settings.py": samples.BROKEN["settings.py"].replace("collections.Mapping", "dict")}],
    )
    answer(playground, first, first.open_issue("Oops"), f"/evo revoke {first.genes[0]['id']}")
    playground.evo.sweep()
    playground.settle()
    shown = wary.bot_issues[-1]
    assert shown.state == "open" and "(value, dict)" in shown.body
    assert "so name it" in answer(playground, wary, shown, "/evo replay")
    assert not wary.bot_branches
    answer(playground, wary, shown, f"/evo replay {wary.genes[-1]['id']}")
    assert is_healed(wary)


def test_a_red_pull_request_is_shown_the_diff_and_may_ask_for_the_model_instead(playground, model, org):
    org.source("source")
    wary = org.repository("wary")
    red = relapse(wary)
    playground.settle()
    [shown] = wary.bot_comments(red)
    assert "collections.abc.Mapping" in shown and not model.requests
    model.script(
        call("edit_file", path="settings.py", old="collections.Mapping", new="dict"),
        call("finish", title="Merge only dicts", strategy="Test for a dict."),
    )
    answer(playground, wary, red, "/evo fix")
    assert is_healed(wary) and "(value, dict)" in wary.read("settings.py", wary.bot_pulls[0].head_sha)
    assert "collections.abc" not in model.heard(0)


def test_a_repository_that_is_alone_asks_github_about_no_other(playground):
    shop = knowing(playground, config="trust: ['*/*']\n")
    playground.settle()
    earlier = len(playground.hub.requests)
    offered(playground, shop)
    settings = f"/repos/{shop.repo.owner.login}/.github/"
    paths = [request.path for request in playground.hub.requests[earlier:] if settings not in request.path]
    assert not [path for path in paths if path.endswith(("/installation", "/installation/repositories"))]
    jobs = {line["job"] for line in playground.evo.log if line.get("repository") == shop.repo.id}
    assert "branch" in jobs and not jobs & {"copies", "inherit"}


def test_trust_does_not_pass_through_a_trusted_repositorys_copy(playground, org):
    org.source("stranger")
    middle = org.red("middle", f"trust: [{org.owner}/stranger]\n")
    playground.settle()
    assert is_healed(middle)
    target = org.red("target", f"trust: [{org.owner}/middle]\n")
    playground.settle()
    assert not target.bot_branches
    assert "comes from elsewhere" in target.bot_issues[0].body


def test_nothing_private_reaches_a_public_repository_or_another_installation(playground, org):
    vault = org.source("vault", private=True)
    inner, public = org.red("inner", org.trust, private=True), org.red("public", org.trust)
    foreign = Organisation(playground).red("foreign", org.trust, private=True)
    thread = vault.open_issue("Spread")
    command = f"/evo spread {vault.genes[0]['id']}"
    assert "does not set share" in answer(playground, vault, thread, command)
    assert not inner.genes

    vault.commit({".github/evo.yml": "share: true\n"})
    playground.settle()
    assert is_healed(inner)
    tracking = answer(playground, vault, thread, command)
    assert "shares nothing with a public one" in tracking
    assert "1 private repository: 1 green" in tracking
    assert "inner" not in everything_in(vault)
    for outsider in (public, foreign):
        assert not (outsider.genes or outsider.repo.issues)
        assert "vault" not in answer(playground, outsider, outsider.open_issue("Why"), "/evo why")


def test_a_borrower_keeps_nothing_of_a_private_source_but_the_diff_made_here(playground, org):
    org.source("vault", "share: true\n", private=True)
    inner = org.red("inner", org.trust, samples.differently_broken("report"), private=True)
    playground.settle()
    assert is_healed(inner)
    store = "".join(
        inner.read(entry.path, "evolution") for entry in inner.repo.git.entries("evolution", "-r")
    )
    assert ("isinstance(item" in store, "isinstance(value" in store, "settings.py" in store) == (
        True,
        False,
        False,
    )


def test_a_source_that_turns_private_or_leaves_is_one_no_more(playground, org):
    hidden, gone = org.source("hidden"), org.source("gone")
    org.repository("staying")
    playground.settle()
    with playground.hub.webhooks.held() as events:
        hidden.repo.private = True
        playground.hub.deselect(playground.installation(gone), gone.repo, gone.user)
        playground.wait(lambda: events, "the event that Evo will miss")
        events.clear()
    late = org.red("late", org.trust)
    playground.settle()
    assert not (late.genes or late.repo.issues)


def test_spread_keeps_one_comment_with_each_repositorys_state(playground, org):
    origin = org.source("origin", successes=3)
    org.red("trusting", org.trust)
    wary = org.red("wary")
    org.repository("green")
    org.red("off", "enabled: false\n")
    org.red("misconfigured", "mode: loud\n")
    org.red("secret", org.trust + "share: true\n", private=True)
    playground.settle()
    thread, command = origin.open_issue("Spread"), f"/evo spread {origin.genes[0]['id']}"
    answer(playground, origin, thread, command)
    answer(playground, wary, wary.bot_issues[0], "/evo replay")
    playground.evo.redis.flushall()
    playground.evo.sweep()
    playground.wait(lambda: playground.evo.redis.keys("*:offers"), "the offer to be made again")
    playground.settle()
    [tracking] = origin.bot_comments(thread)
    for row in (
        "trusting` | green, waiting for review",
        "wary` | green, waiting for review",
        "green` | skipped: it is not red with this failure",
        "off` | skipped: Evo is turned off there",
        "misconfigured` | skipped: Evo has stopped there",
        "1 private repository: 1 green",
    ):
        assert row in tracking
    assert "secret" not in everything_in(origin)
    assert f"#{thread.number}" in answer(playground, origin, origin.open_issue("Again"), command)


def test_failing_canaries_revoke_a_gene_before_the_rest_see_it(playground, org):
    origin = org.source("origin", org.trust)
    others = [org.red(f"strict-{n}", org.trust, STUBBORN) for n in range(5)]
    playground.settle()
    assert origin.genes[0]["state"] == "revoked"
    assert 2 <= sum(len(project.bot_pulls) for project in others) <= 3
    assert {gene["state"] for project in others for gene in project.genes} == {"revoked"}


def test_when_its_canaries_do_not_promote_a_gene_a_writer_can(playground, org):
    origin = org.source("origin")
    for name, files in (("one", STUBBORN), ("two", STUBBORN), ("three", samples.BROKEN)):
        org.red(name, org.trust, files)
    playground.settle()
    approving, last = org.red("approving", org.trust), org.red("last", org.trust)
    playground.settle()
    assert (origin.genes[0]["state"], origin.genes[0]["failures"]) == ("candidate", 2)
    assert "not promoted by its canaries" in last.bot_issues[0].body and not last.bot_branches
    answer(playground, approving, approving.bot_issues[0], "/evo replay")
    assert is_healed(last)


def test_a_revert_at_the_origin_reaches_the_copies_and_opens_one_issue(playground, org):
    origin, other = org.red("origin"), org.red("other", org.trust)
    playground.settle()
    fix = origin.commit(samples.FIX, "Use collections.abc")
    playground.settle()
    assert is_healed(other)
    origin.commit(samples.BROKEN, f'Revert "Use collections.abc"\n\nThis reverts commit {fix}.')
    playground.settle()
    assert (other.genes[0]["state"], other.bot_pulls[0].state) == ("revoked", "closed")
    [issue] = origin.bot_issues
    assert "reverted" in issue.body and f"other/pull/{other.bot_pulls[0].number}" in issue.body


def test_a_child_inherits_in_quarantine_and_its_genome_waits_for_a_writer(playground, org):
    genome = Genome(generation=1, strategies=("Prefer the standard library.",))
    grown = Mutated(generation=Generation(genome=genome, parent=0, by="person", reason="Taste."))
    parent = org.source("parent", successes=3, events=[grown])
    child = org.repository("child", org.trust, template_of=parent)
    barren = org.repository("barren", "inherit: {generations: 0}\n", template_of=parent)
    playground.settle()
    assert [gene["state"] for gene in child.genes] == ["quarantined"] and not barren.events
    assert [event["type"] for event in child.events if event["type"] != "learned"] == ["inherited"]
    [offer] = child.bot_issues
    assert "Prefer the standard library." in offer.body
    assert "generation 1" in answer(playground, child, offer, "/evo apply")
    assert child.events[-1]["generation"]["genome"]["strategies"] == ["Prefer the standard library."]

    named = f"inherit: {{from: {org.owner}/child, generations: %d}}\n"
    near, far = org.repository("near", named % 2), org.repository("far", named % 1)
    child.commit(samples.BROKEN)
    playground.settle()
    assert is_healed(child)
    assert near.events[-1]["lineage"] == [f"{org.owner}/parent", f"{org.owner}/child"]
    assert not (near.genes or far.events)
