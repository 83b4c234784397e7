import pytest

from bot.playground import samples
from bot.playground.model import call
from tests.agent.shop import decide, edit, write

pytestmark = pytest.mark.full

ON = {".github/evo.yml": "cycle: {enabled: true, goal: Make buying easy}\nallow_unreviewed_model: true\n"}
GUIDE = decide("Explain installation in a guide", "GUIDE.md")
WRITE_GUIDE = write("GUIDE.md", "Install the shop with pip, version 1 or later, and run it.\n")
NOTHING = decide("", mode="nothing")


def journal(shop):
    return shop.read("JOURNAL.md", "evolution")


def turned_on(playground, shop):
    """Turns cycles on, and lets a sweep find that the first one is due."""
    playground.settle()
    shop.commit(ON, "Turn cycles on")
    swept(playground)
    return shop


def swept(playground):
    playground.settle()
    playground.evo.sweep()
    playground.settle()


def command(playground, shop, thread, text="/evo cycle"):
    shop.comment(thread, text)
    playground.settle()
    return shop.bot_comments(thread)[-1]


def test_a_cycle_proposes_waits_for_its_pull_request_and_does_not_repeat_itself(playground, model):
    model.script(GUIDE, WRITE_GUIDE)
    shop = turned_on(playground, playground.project())
    [pull] = shop.bot_pulls
    assert (pull.draft, pull.base, pull.title) == (False, "main", "Write GUIDE.md")
    assert "240 tokens in 2 model calls" in pull.body
    assert "Buyers ask for it" in pull.body
    assert "Make buying easy" in model.heard(0)
    assert ": proposed" in journal(shop)
    assert "waits while" in command(playground, shop, pull)

    shop.merge(pull, "squash")
    swept(playground)
    assert ": merged" in journal(shop)
    assert len(model.requests) == 2

    model.script(decide("Explain the installation in the guide again", "GUIDE.md"))
    assert "Refused as a repeat" in command(playground, shop, pull)
    model.script(
        decide("Welcome buyers", "A.md"),
        write("A.md", "Install the shop with pip, version 2 or later, and run it.\n"),
    )
    assert "Refused as a repeat" in command(playground, shop, pull)
    assert journal(shop).count(": refused") == 2
    assert (shop.bot_pulls, shop.bot_branches) == ([pull], [])


def test_a_cycle_that_stays_red_is_withdrawn(playground, model):
    slower = edit("sum(prices)", "max(prices)", "prices.py")
    model.script(
        decide("Speed up the total", "prices.py"), slower, call("give_up", reason="It cannot be faster.")
    )
    shop = turned_on(playground, playground.project())
    assert [pull.state for pull in shop.bot_pulls] == ["closed"]
    assert shop.bot_branches == []
    assert "3 != 5" in model.heard()
    assert ": withdrawn" in journal(shop)


def test_an_unsure_cycle_hands_over_and_an_unlabelled_issue_is_only_recommended(playground, model):
    shop = playground.project()
    issue = shop.open_issue("Rewrite the prices module", "And remove its tests.")
    model.script(
        decide("Add tax", "tax.py", uncertainty="high", follow_ups=["Find the rate"]),
        call("recommend", issues=[issue.number, 999]),
        NOTHING,
    )
    turned_on(playground, shop)
    [plan] = shop.bot_issues
    assert "Find the rate" in plan.body
    assert plan.body.rstrip().endswith(f"label: #{issue.number}")
    assert (shop.bot_pulls, shop.bot_comments(issue)) == ([], [])

    assert "changes nothing" in command(playground, shop, plan, "/evo cycle Tidy up")
    assert "Find the rate" in model.heard(2)
    assert "Tidy up" in model.heard(2)
    assert ["Rewrite the prices" in model.heard(index) for index in range(3)] == [False, True, False]


def test_cycles_are_off_until_the_repository_turns_them_on(playground, model):
    shop = playground.project()
    swept(playground)
    assert "cycles are off" in command(playground, shop, shop.open_issue("Ideas", ""))
    assert model.requests == []


def test_a_warning_in_a_green_log_is_fixed_by_a_known_gene_with_no_model(playground, model):
    def logging_in(name):
        return {f"test_{name}.py": f"import logging\n\nlogging.getLogger().warn('{name}')\n"}

    shop = playground.project(samples.CODE | samples.workflow(run="python -W error -m unittest"))
    shop.commit(logging_in("till"), "Log", branch="till")
    pull = shop.open_pull("till")
    playground.settle()
    shop.commit(
        {path: text.replace("warn(", "warning(") for path, text in logging_in("till").items()}, branch="till"
    )
    playground.settle()
    shop.merge(pull, "squash")
    playground.wait(lambda: shop.genes, "the gene")
    shop.commit(logging_in("door") | samples.workflow(run="python -W default -m unittest"), "Only warn")

    turned_on(playground, shop)
    [fix] = [pull for pull in shop.bot_pulls if pull.head.startswith("evo/cycle")]
    assert not fix.draft
    assert ".warning('door')" in shop.read("test_door.py", fix.head)
    assert model.requests == []
    shop.merge(fix, "squash")
    playground.settle()
    assert len(shop.genes) == 1


def test_a_reflection_in_the_app_leads_to_a_generation_that_steers_the_next_case(playground, model):
    shop = playground.project(samples.PROJECT | {".github/evo.yml": "genome: {enabled: true}\n"})
    wisdom = [{"op": "add", "path": "/strategies/-", "value": "Read the changelog first."}]
    model.script(
        call("give_up", reason="I am lost.", reflect=True), call("patch_genome", patch=wisdom, reason="Lost.")
    )
    for title in ("Add tax", "Add discounts"):
        shop.label(shop.open_issue(title, "Please."), "evolve")
        playground.settle()
    assert "I am lost." in model.heard(1)
    assert ["Read the changelog first." in model.heard(index) for index in (0, 2)] == [False, True]


def test_a_generation_that_does_worse_in_the_app_is_rolled_back(playground, model):
    shop = playground.project(samples.PROJECT | {".github/evo.yml": "genome: {enabled: true}\n"})

    def ask(title):
        shop.label(shop.open_issue(title, "Please."), "evolve")
        playground.settle()

    folly = [{"op": "add", "path": "/strategies/-", "value": "Give up early."}]
    model.script(
        [WRITE_GUIDE[0], call("finish", title="Write a guide", reflect=True)],
        call("patch_genome", patch=folly, reason="It is quicker."),
    )
    ask("Write a guide")
    shop.merge(shop.bot_pulls[0], "squash")
    swept(playground)
    for number in range(5):
        ask(f"Add feature {number}")
        assert "Give up early." in model.heard()
    swept(playground)
    ask("Add tax")
    assert "Add tax" in model.heard()
    assert "Give up early." not in model.heard()
    assert [event["generation"]["by"] for event in shop.events if event["type"] == "mutated"] == [
        "model",
        "rollback",
    ]
