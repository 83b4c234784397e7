import json

import pytest

from bot.agent import Model, Outcome, Result, Task
from bot.drivers import genome
from bot.drivers.local.checkout import now, open_store
from bot.kernel.config import load_config
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.events import Settled
from bot.kernel.memory.progress import Judgement
from bot.playground.model import call, error
from tests.agent.shop import CHECK, FIX, IDLE

ON = "genome: {enabled: true}\n"
ADD = [{"op": "add", "path": "/strategies/-", "value": "Check the module's real names."}]
PROPOSE = call("patch_genome", patch=ADD, reason="It guessed at names.")


@pytest.fixture
def patch(evo_in_shop, tmp_path):
    def run(content):
        file = tmp_path / "patch.json"
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return evo_in_shop("genome", "patch", str(file))

    return run


@pytest.fixture
def store(shop):
    return open_store(None)


def work(store, *results, judgement=Judgement.DONE, reflect=False):
    """Cases that the present generation steered, and how they ended."""
    memory, events = store.read(), []
    for number, result in enumerate(results, len(memory.cases)):
        case = CaseRecord(
            id=f"issue-{number}-a", subject=f"issue-{number}", result=result, opened=now(), at=now()
        )
        ended = Result(Outcome.CHANGE, strategy="Guess.", reflect=reflect)
        events += [
            genome.attempted(case.id, 1, Task("", genome=memory.genome), ended, judgement),
            Settled(case=case),
        ]
    store.record("Work", *events)


def evolve(store, server, config=ON):
    return " ".join(genome.evolve(store, load_config(config), Model("scripted", server.url)))


def test_a_person_patches_the_genome_and_every_generation_is_kept(evo_in_shop, patch):
    before = evo_in_shop("genome", "show", "--json").json()
    assert patch("\ufeff" + json.dumps(ADD, indent="\t").replace("\n", "\r\n")).code == 0
    after = evo_in_shop("genome", "show", "--json").json()
    assert after["generation"] == before["generation"] + 1
    assert after["strategies"] == [*before["strategies"], ADD[0]["value"]]
    assert evo_in_shop("genome", "show", "--generation", "0", "--json").json() == before
    assert evo_in_shop("genome", "show", "--generation", "9").code == 2
    assert [(row["parent"], row["by"]) for row in evo_in_shop("genome", "history", "--json").json()] == [
        (None, "default"),
        (0, "person"),
    ]


@pytest.mark.parametrize(
    "content",
    ["", "{}", "[]", "[" * 5000, [*ADD, {"op": "replace", "path": "/generation", "value": 9}]],
    ids=range(5),
)
def test_a_refused_patch_exits_2_and_writes_nothing(shop, patch, content):
    run = patch(content)
    assert (run.code, run.err.count("\n"), shop.git("branch")) == (2, 1, "* main")


def test_the_bare_command_says_what_is_missing(evo_in_shop):
    assert evo_in_shop("genome").err == "evo: Missing command. See evo --help.\n"


def test_a_matcher_in_the_genome_is_live_at_once_and_checked_against_its_examples(
    evo_in_shop, shop, patch, server
):
    def adding(example):
        matcher = {
            "name": "ledger",
            "pattern": r"^LEDGER (?P<code>L\d+) (?P<message>.+)",
            "examples": [example],
        }
        return [{"op": "add", "path": "/matchers/-", "value": matcher}]

    assert "does not match its example" in patch(adding("all is well")).err
    assert patch(adding("LEDGER L1 unbalanced")).code == 0
    server.script(FIX)
    evo_in_shop("fix", "--check", "grep -q fsum cart.py || ! echo LEDGER L7 inexact sum in cart.py")
    assert evo_in_shop("genes", "--json").json()[0]["summary"] == "L7: inexact sum in cart.py"


def test_stagnation_leads_to_a_generation_whose_strategy_reaches_the_next_prompt(evo_in_shop, shop, server):
    shop.commit({".github/evo.yml": ON + "limits: {attempts_per_case: 6}\n"})
    server.script(*[IDLE] * 5, PROPOSE, FIX)
    run = evo_in_shop("fix", "--check", CHECK)
    assert run.code == 0
    assert "generation 1. After 5 stagnant attempts: It guessed at names." in run.err
    assert "has no attribute 'sum'" in server.heard(5)
    assert ADD[0]["value"] not in server.heard(4)
    assert ADD[0]["value"] in server.heard(6)


def test_the_genome_does_not_evolve_unless_the_repository_turns_it_on(store, server):
    work(store, *["withdrawn"] * 5, judgement=Judgement.STAGNANT)
    assert (evolve(store, server, config=""), server.requests) == ("", [])


def test_the_model_may_ask_for_reflection_and_is_held_to_the_allowlist(store, server):
    work(store, "merged", reflect=True)
    loosen = call("patch_genome", patch=[*ADD, {"op": "add", "path": "/budget", "value": 1}], reason="More.")
    server.script(loosen, call("keep_genome", reason="It is fine."))
    assert "as it was. It is fine." in evolve(store, server)
    assert "may touch only" in server.heard()
    assert (store.read().genome.generation, store.read().spent_on(now())) == (0, 240)
    assert (evolve(store, server), len(server.requests)) == ("", 2)


def test_a_reflection_that_was_cut_off_is_still_owed(store, server):
    work(store, *["withdrawn"] * 5, judgement=Judgement.STAGNANT)
    server.script(error(401, "Bad key"), PROPOSE)
    assert evolve(store, server) == ""
    assert "generation 1" in evolve(open_store(None), server)


def test_a_worse_generation_is_rolled_back_and_cannot_escape_its_trial(evo_in_shop, store, server):
    work(store, "merged", "merged", "withdrawn", reflect=True)
    server.script(PROPOSE)
    evolve(store, server)
    work(store, "merged", "rejected", "reverted", "withdrawn", "ready", judgement=Judgement.STAGNANT)
    assert (evolve(store, server), len(server.requests)) == ("", 1)
    assert "on trial, after 4 of 5 cases" in evo_in_shop("genome", "history").out

    work(store, "merged")
    assert "rolled back. Generation 1 had fitness 0.10 in its trial" in evolve(store, server)
    assert evo_in_shop("genome", "show", "--json").json() == {
        **evo_in_shop("genome", "show", "--generation", "0", "--json").json(),
        "generation": 2,
    }
    assert evolve(store, server) == ""


def test_a_generation_as_good_as_its_parent_stays(store, server):
    work(store, "merged")
    genome.patch(store, ADD, "Try it.")
    work(store, *["merged"] * 5, "withdrawn")
    assert (evolve(store, server), store.read().genome.generation) == ("", 1)
