"""A fix branch that release 0.1.0 left open is still Evo's, with its case."""

import hmac
from types import SimpleNamespace

import pytest

from bot.drivers.app.cases import branch
from bot.git import Identity, Repository
from bot.kernel.change import Change, FileChange
from bot.kernel.memory.memory import Memory
from bot.kernel.memory.tables import connect

CASE = "fix-parameters-db76068"
FIX = Change((FileChange("app.py", "old\n", "new\n"),))


@pytest.fixture
def released(repository):
    """A view of a repository, and a way to commit in it with the trailers and seal of that release."""
    with Repository.find(repository("shop", {"app.py": "old\n"}).path) as clone:
        base = clone.resolve("HEAD")
        trailers = {
            "Evo-Case": CASE,
            "Evo-Base": base,
            "Evo-Floor": base,
            "Evo-Thread": "9",
            "Evo-Source": "replay",
            "Evo-Attempts": "1",
            "Evo-Phase": "fix",
            "Evo-Checks": "ci / test (3.12%2C linux)",
            "Evo-Signals": "a353c9242c66fb3b",
            "Evo-Genes": "0182d48e37",
            "Evo-Patches": FIX.digest,
        }
        sealed = ascii((7, base, [("app.py", "new\n", False)], sorted(trailers.items())))
        trailers["Evo-Seal"] = hmac.new(b"key", sealed.encode(), "sha256").hexdigest()[:32]
        message = "Fix it\n\n" + "\n".join(f"{key}: {value}" for key, value in trailers.items())
        info, settings = SimpleNamespace(id=7), SimpleNamespace(private_key="key")
        ctx = SimpleNamespace(clone=clone, info=info, settings=settings, memory=Memory(connect(), None))
        yield ctx, lambda change: clone.commit(base, change, message, Identity("evo[bot]", "evo@example.com"))


def test_its_case_waits_for_the_checks_on_its_one_round(released):
    ctx, commit = released
    ctx.heads = ctx.clone.heads = {f"evo/{CASE}": commit(FIX)}
    [case] = branch.open_cases(ctx)
    assert (case.thread, case.checks, case.title) == (9, ("ci / test (3.12, linux)",), "Fix it")
    assert (case.work.waits_for, case.work.attempts, case.patch) == ("checks", 0, FIX.digest)
    assert case.progress.pending.genes == {"0182d48e37": ("a353c9242c66fb3b",)}
    assert branch.holds_last_round(ctx, case)


def test_its_seal_holds_until_someone_amends_the_commit(released):
    ctx, commit = released
    amended = Change((FileChange("app.py", "old\n", "mine\n"),))
    assert (branch.is_ours(ctx, commit(FIX)), branch.is_ours(ctx, commit(amended))) == (True, False)
