"""Real stores with a made-up history, published as the workers publish them."""

import random
from datetime import UTC, datetime, timedelta

from bot.features.dashboard.overview import publish
from bot.features.dashboard.published import Overview
from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.memory.assets import Origin, Outcome
from bot.kernel.memory.cases import CaseRecord, Cost, Shown, Work
from bot.kernel.memory.events import Failed, Paused, Settled, Spent
from bot.kernel.memory.failures import FailureRecord
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.store import Store
from bot.kernel.signals import read_log
from bot.queue import Cache, Job
from tests.queue.inline import fail

NOW = datetime.now(UTC)
RENAMES = {
    "assertEquals": "assertEqual",
    "getargspec": "getfullargspec",
    "iteritems": "items",
    "utcnow": "now",
}
NO_FIX = "no gene answers this failure; no built-in gene answers this failure; the log states no remedy"


def failure(number, ending=None, days_ago=0, error="KeyError: 'price'", seconds=60, **fields):
    """A failure on pull request `number`, which began `seconds` before the fix of `case` passed."""
    at = NOW - timedelta(days=days_ago)
    return FailureRecord(
        id=f"fix-{number} 1",
        subject=f"fix-{number}",
        branch=f"work-{number}",
        pull=number,
        error=error,
        signals=[error[-40:]],
        checks=["ci / test"],
        started=at - timedelta(seconds=seconds),
        ended=at if ending else None,
        ending=ending,
        commits={"3fa9c1": 90},
    ).replace(**fields)


def case(number, result="merged", source="replay", days_ago=0, tokens_saved=0, **fields):
    at = NOW - timedelta(days=days_ago)
    green = at if result in ("ready", "merged", "applied", "reverted", "rejected") else None
    known = {"base": "3fa9c1", "checks": ["ci / test"], "thread": number, "pull": number + 1, "green": green}
    fields = known | {"result": result, "source": source, "opened": at, "at": at} | fields
    names = {"id": f"fix-{number}-3fa9c1", "subject": f"fix-{number}"}
    return CaseRecord(**names | fields, cost=Cost(tokens_saved=tokens_saved))


def shown(number, **fields):
    """A case whose diff awaits approval."""
    work = Work(waits_for="approval", shown=Shown(digest="c0ffee12" * 8, at=NOW))
    fields = {"pull": None, "reason": "a model wrote it unasked"} | fields
    return case(number, "suggested", "model", **fields).replace(work=work)


class Repository:
    def __init__(self, folder, redis, number=7, name="acme/shop", installation=1):
        self.number, self.name, self.installation = number, name, installation
        self.cache, self.now = Cache(redis), NOW
        self.store = Store(FolderBackend(folder / str(number)), lambda: self.now)

    def learn(self, old="assertEquals", new="assertEqual", pull=3, source="person", comment="checkout"):
        text = f"def total(cart):\n    # {comment}\n    return cart.{{}}(1, 2)\n"
        change = Change((FileChange("shop/cart.py", text.format(old), text.format(new)),))
        failure = read_log(
            'Traceback (most recent call last):\n  File "shop/cart.py", line 3, in total\n'
            f"    return cart.{old}(1, 2)\nAttributeError: 'Cart' object has no attribute '{old}'\n"
        )
        origin = Origin(repository=self.name, pull=pull, commit="9f2c41d7")
        fix = learning.Fix(change, failure, f"pr-{pull}", "verified", source=source, origin=origin)
        return self.store.write("Learn", lambda draft: learning.learn(draft, fix)).id

    def credit(self, gene, number, result="success", repository=""):
        outcome = Outcome(case=f"pr-{number}", at=self.now, result=result, pull=number, repository=repository)
        self.store.write("Credit", lambda draft: learning.credit(draft, gene, outcome))

    def settle(self, *cases):
        self.store.record("Settle", *(Settled(case=each) for each in cases))

    def fail(self, *failures):
        self.store.record("Count", *(Failed(failure=each) for each in failures))

    def publish(self, open_cases=(), stopped=None):
        heading = Overview(
            installation=self.installation,
            repository=self.number,
            name=self.name,
            url=f"https://github.example/{self.name}",
            at=NOW,
            stopped=stopped,
        )
        memory = self.store.read()
        publish(self.cache, heading, memory, memory.failures.values(), open_cases)


def fill(folder, redis):
    """Three repositories over five months. Returns the path of the busiest gene's page."""
    dice, pages = random.Random(1), []
    for number, name in enumerate(("acme/shop", "acme/billing-and-invoices-service", "acme/docs"), 1):
        repository = Repository(folder, redis, number, name)
        repository.now = NOW - timedelta(days=150)
        genes = [repository.learn(old, new, pull) for pull, (old, new) in enumerate(RENAMES.items(), 3)]
        for days_ago, result, other in (
            (90, "success", ""),
            (61, "failure", ""),
            (9, "success", "acme/docs"),
        ):
            repository.now = NOW - timedelta(days=days_ago)
            repository.credit(genes[0], 200 - days_ago, result, other)
        repository.learn(pull=214, source="model", comment="invoice")
        past = [_past(dice, each) for each in range(1, 200 // number**2)]
        repository.fail(*(failed for failed, _ in past))
        repository.settle(*(fix for _, fix in past if fix))
        repository.store.record("Spend", Spent(case="fix-1", tokens=1_900_000 // number))
        if number == 3:
            repository.store.record("Pause", Paused(reason="five fixes in a row stayed red"))
        title = "Use items in place of iteritems"
        cases = [case(401, "open", title=title), case(402, "ready", title=title), shown(403, title=title)]
        stopped = ".github/evo.yml: unknown key `protcted_paths`" if number == 2 else None
        repository.publish(cases[number - 1 :], stopped)
        pages.append(f"/dashboard/repositories/{number}/genes/{genes[0]}")
    refusal = "git push was refused: GH013: Repository rule violations found for evo/fix-88-3fa9c1"
    fail(redis, Job("repair", 1, 2, {"pull": 88}), refusal)
    return pages[0]


def _past(dice, number):
    days_ago, luck = dice.randrange(150), dice.random()
    if luck < 0.15:
        error, why = "No space left on device", "the failure is one of infrastructure, which no patch fixes"
        return failure(number, "flaked", days_ago, error, unfixable=why), None
    if luck < 0.4 + days_ago / 400:
        error = dice.choice(
            ("AssertionError: assert Decimal('10.00') == Decimal('9.99')", "TS2322: Wrong type")
        )
        ending = dice.choice(("fixed", "fixed", "fixed", "closed", None))
        return failure(number, ending, days_ago, error, reason=NO_FIX), None
    error = f"AttributeError: 'Cart' object has no attribute '{dice.choice(list(RENAMES))}'"
    fix = case(
        number,
        dice.choices(("merged", "rejected", "reverted"), (85, 5, 3))[0],
        dice.choice(("replay", "tool", "tool", "builtin", "log", "model")),
        days_ago,
        title=error,
        tokens_saved=2_000,
    )
    return failure(number, "fixed", days_ago, error, dice.randrange(40, 400)), fix
