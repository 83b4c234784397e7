"""Who shares with whom, who is a canary, what an origin hears, and the pace."""

import time
from collections import Counter

import fakeredis
import pytest

from bot.features.sharing import rollout_throttle
from bot.kernel import rollout, sharing
from bot.kernel.memory.assets import Origin, Outcome
from bot.kernel.rollout import Standing
from bot.kernel.sharing import Party
from bot.queue import Cache
from tests.kernel.sample_genes import NOW, days, gene, reviewed

PUBLIC = Party(id=1, name="acme/public", private=False)
CLOSED = Party(id=2, name="acme/closed", private=True)
SHARING = Party(id=3, name="acme/sharing", private=True, share=True)


def standing(party=PUBLIC, results=(), **fields):
    outcomes = [
        Outcome(case=f"fix-layoffs-{number}", at=NOW, result=result, pull=7, environment="own-runner")
        for number, result in enumerate(results)
    ]
    return Standing(party=party, gene="gene", at=NOW, outcomes=outcomes, **fields)


def hearing(origin, report, *, trusted):
    for outcome in rollout.news(origin, report, PUBLIC, "alias", trusted=trusted):
        origin = reviewed(origin.with_outcome(outcome), NOW)
    return origin


def test_a_private_repository_shares_only_by_opting_in_and_only_with_private_ones():
    parties = (PUBLIC, CLOSED, SHARING)
    allowed = {(one.id, other.id) for one in parties for other in parties if not sharing.barred(one, other)}
    assert allowed == {(1, 1), (1, 2), (1, 3), (3, 2), (3, 3)}


def test_only_fixes_made_here_are_offered():
    assert sharing.offered(gene())
    assert not sharing.offered(gene(proof="unproven"))
    assert not sharing.offered(gene("--"))
    assert not sharing.offered(gene("+++", state="quarantined", copied=True))


def test_only_promoted_genes_are_handed_down_and_only_so_far():
    borrowed = gene("+++", state="quarantined", copied=True)
    inherited = borrowed.model_copy(update={"copied_from": Origin(lineage=("acme/first",))})
    assert sharing.heritable(gene("+++"), PUBLIC, 1)[1] == ("acme/public",)
    assert sharing.heritable(inherited, PUBLIC, 2)[1] == ("acme/first", "acme/public")
    assert not sharing.heritable(inherited, PUBLIC, 1)
    assert not sharing.heritable(gene("+"), PUBLIC, 3)
    assert not sharing.heritable(borrowed, PUBLIC, 3)


def test_a_canary_gives_way_only_if_it_got_no_verdict():
    line = {name: standing(waiting=("fix-main",)) for name in "abcde"}
    places = rollout.canaries({}, line, NOW)
    assert list(places) == ["a", "b", "c"]
    later = line | {
        "a": standing(stage="failed"),
        "b": standing(stage="skipped"),
        "c": standing(stage="testing"),
    }
    assert list(rollout.canaries(places, later, NOW)) == ["a", "c", "d"]


def test_a_silent_canary_keeps_its_place_through_a_wipe_but_not_for_ever():
    places, line = dict.fromkeys("abc", NOW), {"d": standing(waiting=("fix-main",))}
    assert rollout.canaries(places, line, NOW + days(1)) == places
    assert list(rollout.canaries(places, line, NOW + days(4))) == ["d"]


@pytest.mark.parametrize("result", ["success", "failure"])
def test_a_repository_that_the_origin_does_not_trust_cannot_move_its_gene_alone(result):
    report = standing(results=[result] * 9)
    assert hearing(gene("+"), report, trusted=False).state == "candidate"
    assert hearing(gene("+"), report, trusted=True).state == {"success": "promoted"}.get(result, "revoked")


def test_failures_in_repositories_that_are_not_trusted_revoke_nothing():
    origin = gene("+")
    for alias in "abcdef":
        [outcome] = rollout.news(origin, standing(results=["failure"]), PUBLIC, alias, trusted=False)
        origin = reviewed(origin.with_outcome(outcome), NOW)
    assert (origin.state, origin.failures) == ("candidate", 6)


def test_a_public_origin_learns_only_the_result_of_a_private_repository_and_only_once():
    report = standing(SHARING, ["success"])
    origin = hearing(gene(), report, trusted=True)
    assert origin.successes == 1
    assert not any(word in origin.model_dump_json() for word in ("sharing", "layoffs", "own-runner", ":7"))
    assert not rollout.news(origin, report, PUBLIC, "alias", trusted=True)


def test_turns_keep_within_githubs_limits_and_are_reserved():
    cache, started = Cache(fakeredis.FakeRedis(), 1), time.time()
    waits = [rollout_throttle.turn(cache, repository, "fix-main") for repository in range(250)]
    assert waits[:10] == [0] * 10
    assert rollout_throttle.turn(cache, 249, "fix-main") == pytest.approx(waits[-1], abs=25)
    starts = [cache.get(f"{repository}:turn:fix-main") for repository in range(250)]
    assert max(Counter(starts).values()) == 10
    assert sum(start < started + 3600 for start in starts) <= 240
