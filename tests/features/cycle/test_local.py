import signal
import subprocess
import sys
import threading

import pytest

from bot.playground.model import call, error
from tests.agent.shop import CHECK, FIXED, decide, edit, write

GUIDE = decide("Explain installation in a guide", "GUIDE.md")
WRITE_GUIDE = write("GUIDE.md", "Install the shop with pip, version 1 or later, and run it.\n")
TAX = [decide("Add a tax module", "tax.py"), write("tax.py", "RATE = 0.2\n")]


@pytest.fixture(autouse=True)
def green(shop):
    shop.commit({"cart.py": FIXED, ".github/evo.yml": "cycle: {goal: Make buying easy}\n"}, "Sum exactly")


def outcomes(evo_in_shop):
    return [entry["outcome"] for entry in evo_in_shop("journal", "--json").json()]


def test_a_cycle_picks_its_own_objective_and_makes_the_change(evo_in_shop, shop, server):
    server.script(GUIDE, WRITE_GUIDE)
    assert evo_in_shop("cycle", "--check", CHECK).code == 0
    assert shop.git("status", "--porcelain") == "?? GUIDE.md"
    assert "Make buying easy" in server.heard(0)
    assert "Sum exactly" in server.heard(0)
    assert "Explain installation" in server.heard(1)
    assert outcomes(evo_in_shop) == ["applied"]
    assert "Explain installation in a guide" in shop.git("show", "evolution:JOURNAL.md")
    assert evo_in_shop("store", "verify").code == 0


def test_a_dry_run_prints_the_decision_and_writes_nothing(evo_in_shop, shop, server):
    server.script(GUIDE)
    assert evo_in_shop("cycle", "Help newcomers", "--dry-run").json() == {
        "diagnosis": "The shop is hard to use.",
        "chosen_change": "Explain installation in a guide",
        "rationale": "Buyers ask for it.",
        "uncertainty": "low",
        "mode": "implement",
        "target_files": ["GUIDE.md"],
        "follow_ups": [],
        "refused": None,
    }
    assert "Help newcomers" in server.heard()
    assert (shop.git("status", "--porcelain"), shop.git("branch")) == ("", "* main")


@pytest.mark.parametrize("attempt", [edit("math.fsum", "math.prod"), call("finish", title="All done")])
@pytest.mark.full
def test_a_change_that_is_red_or_empty_is_withdrawn(evo_in_shop, shop, server, attempt):
    server.script(decide("Speed up the total", "cart.py"))
    server.otherwise = attempt
    assert evo_in_shop("cycle", "--check", CHECK).code == 1
    assert (outcomes(evo_in_shop), shop.git("status", "--porcelain")) == (["withdrawn"], "")


@pytest.mark.full
def test_high_uncertainty_hands_over_a_plan_that_the_next_cycle_reads_and_may_take_up(evo_in_shop, server):
    server.script(decide("Add a tax module", "tax.py", uncertainty="high", follow_ups=["Find the rate"]))
    assert evo_in_shop("cycle", "--check", CHECK).code == 0
    assert len(server.requests) == 1
    server.script(*TAX)
    evo_in_shop("cycle", "--check", CHECK)
    assert "Find the rate" in server.heard(1)
    assert outcomes(evo_in_shop) == ["handed_over", "applied"]


@pytest.mark.parametrize(
    "again",
    [
        [decide("Explain the installation in the guide again", "GUIDE.md")],
        [
            decide("Welcome new buyers", "A.md"),
            write("A.md", "Install the shop with pip, version 2 or later, and run it.\n"),
        ],
    ],
    ids=["the same idea", "the same patch under another name"],
)
@pytest.mark.full
def test_a_repeat_is_refused(evo_in_shop, shop, server, again):
    server.script(GUIDE, WRITE_GUIDE, *again)
    evo_in_shop("cycle", "--check", CHECK)
    run = evo_in_shop("cycle", "--check", CHECK)
    assert run.code == 1
    assert "too like cycle-0000001" in run.out
    assert (outcomes(evo_in_shop), shop.git("status", "--porcelain")) == (
        ["applied", "refused"],
        "?? GUIDE.md",
    )


def test_doing_nothing_is_journaled_and_ends_the_run(evo_in_shop, server):
    server.script(GUIDE, WRITE_GUIDE, decide("", mode="nothing"))
    run = evo_in_shop("cycle", "--check", CHECK, "--cycles", "5", "--json")
    assert (run.code, [entry["outcome"] for entry in run.json()]) == (0, ["applied", "nothing"])


def test_a_fault_is_journaled_too(evo_in_shop, server):
    server.script(error(401, "Bad key"))
    run = evo_in_shop("cycle", "--check", CHECK)
    assert (run.code, outcomes(evo_in_shop)) == (2, ["failed"])
    assert "OPENAI_API_KEY" in run.err


@pytest.mark.full
def test_a_warning_in_a_green_log_is_fixed_by_a_known_gene_with_no_model(evo_in_shop, shop, server, tmp_path):
    old = "import logging\n\nlogging.getLogger().warn('{}')\n"
    shop.commit({"log.py": old.format("open")})
    red = subprocess.run([sys.executable, "-W", "error", "log.py"], capture_output=True, text=True)
    (tmp_path / "red.log").write_text(red.stderr)
    shop.commit({"log.py": old.format("open").replace("warn(", "warning(")})
    assert evo_in_shop("learn", "HEAD", "--log", str(tmp_path / "red.log")).code == 0
    shop.commit({"till.py": old.format("paid")})

    assert evo_in_shop("cycle", "--check", f"{sys.executable} -S till.py").code == 0
    assert ".warning('paid')" in (shop.path / "till.py").read_text()
    assert server.requests == []


def test_without_a_model_a_dry_run_still_decides(evo_in_shop, monkeypatch):
    monkeypatch.delenv("OPENAI_MODEL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert evo_in_shop("cycle", "--dry-run").json()["mode"] == "nothing"
    assert evo_in_shop("cycle", "Add tax", "--dry-run").code == 2


@pytest.mark.parametrize("arguments", [[], ["--check", "true", "--cycles", "0"], ["x" * 9000, "--dry-run"]])
def test_bad_arguments_are_refused_in_one_line(evo_in_shop, arguments):
    run = evo_in_shop("cycle", *arguments)
    assert (run.code, run.err.count("\n")) == (2, 1)


@pytest.mark.full
@pytest.mark.parametrize(("step", "ending"), [(1, signal.SIGINT), *((n, signal.SIGKILL) for n in range(4))])
def test_an_interrupted_run_resumes_where_it_was(evo_in_shop, shop, server, step, ending):
    steps, reached = [GUIDE, WRITE_GUIDE, *TAX], threading.Event()
    command = ["cycle", "--check", CHECK, "--cycles", "2"]

    def interrupt(request):
        process.send_signal(ending)
        process.wait()
        reached.set()
        return "Too late."

    server.script(*steps[:step], interrupt, *steps[step:])
    # A run in the background ignores Ctrl+C, and would pass that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([sys.executable, "-m", "bot", *command], stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, before)
    assert "Traceback" not in process.communicate()[1]
    assert reached.wait(10)

    assert evo_in_shop(*command).code == 0
    assert (outcomes(evo_in_shop), len(server.requests)) == (["applied", "applied"], 5)
    assert shop.git("status", "--porcelain") == "?? GUIDE.md\n?? tax.py"
