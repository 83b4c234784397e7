import pytest

from benchmarks.selection import POLICIES, Simulation
from bot.kernel.memory.assets import Cause
from bot.kernel.selector import Match, rank
from tests.kernel.sample_genes import NOW, after, days, gene


def order(*matches, seed="case", **options):
    return [scored.gene.id for scored in rank(matches, NOW, seed, **options).order]


def scored(match):
    return rank([match], NOW, "case").order[0]


@pytest.mark.parametrize(
    ("factor", "better", "worse"),
    [
        ("match", Match(gene(), 1.0), Match(gene(), 0.5)),
        ("success", Match(gene("-++")), Match(gene("++-"))),
        ("confidence", Match(gene()), Match(gene(proof="vouched"))),
        ("reuse", Match(gene("+++++")), Match(gene("+"))),
        ("diversity", Match(after(gene(), "+", "a", environment="macos")), Match(gene("+"))),
        ("recency", Match(gene()), Match(gene(at=NOW - days(90)))),
    ],
)
def test_each_factor_raises_the_score(factor, better, worse):
    assert scored(better).factors[factor] > scored(worse).factors[factor]
    assert scored(better).score > scored(worse).score


def test_the_breakdown_names_every_factor_and_a_reputation():
    halved = scored(Match(gene(), weight=0.5))
    assert halved.score == pytest.approx(scored(Match(gene())).score / 2)
    assert halved.breakdown == (
        "match 1.00, success 0.50, confidence 0.80, reuse 0.00, diversity 0.00, recency 1.00, reputation 0.50"
    )


def test_a_match_is_strongest_when_both_sides_agree():
    answering = gene().model_copy(update={"causes": (Cause(fingerprint="a", label="A"),)})
    assert [Match.of(answering, signals).strength for signals in ("a", "abc", "b")] == [1, 0.5, 0]


def test_about_one_case_in_seven_tries_a_runner_up_and_always_the_same_cases():
    matches = Match(gene("+++", "best")), Match(gene("", "other"))
    firsts = [order(*matches, seed=f"case-{n}")[0] for n in range(2000)]
    assert 0.13 < firsts.count("other") / len(firsts) < 0.17
    assert firsts[:200] == [order(*reversed(matches), seed=f"case-{n}")[0] for n in range(200)]
    explorer = f"case-{firsts.index('other')}"
    assert "runner-up" in rank(matches, NOW, explorer).reason
    assert order(*matches, seed=explorer, asked=True) == ["best", "other"]


def test_a_quarantined_gene_never_goes_before_the_repositorys_own():
    matches = Match(gene(name="foreign", state="quarantined")), Match(gene("-", "own"), 0.2)
    assert {tuple(order(*matches, seed=str(n))) for n in range(100)} == {("own", "foreign")}


@pytest.mark.parametrize(
    ("match", "reason", "when_asked"),
    [
        (Match(gene("--")), "revoked: 2 validations failed", []),
        (Match(gene(proof="unproven")), "only advice", []),
        (Match(gene(), weight=0), "muted", []),
        (Match(gene(state="archived")), "archived", ["gene"]),
        (Match(after(gene(tied=False), "+", "teacher")), "coincidence", ["gene"]),
    ],
)
def test_an_excluded_gene_comes_with_its_reason(match, reason, when_asked):
    ranking = rank([match], NOW, "case")
    assert not ranking.order
    assert reason in ranking.excluded[0].reason
    assert order(match, asked=True) == when_asked


def test_a_users_word_or_a_replay_that_passed_makes_up_for_a_missing_tie():
    assert order(Match(gene(tied=False, vouched=True))) == order(Match(gene("+", tied=False))) == ["gene"]


def test_a_gene_that_always_fails_costs_two_pull_requests_even_in_a_burst():
    governed, ungoverned = (Simulation(policy, seed=1, bursts=150).run() for policy in POLICIES[:2])
    assert max(governed.bad_pulls_of("bad")) == 2
    assert max(ungoverned.bad_pulls_of("bad")) > 2
