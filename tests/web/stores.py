"""Real stores with a made-up history, published as the workers publish them."""

import random
from datetime import UTC, datetime, timedelta

from bot.features.dashboard.overview import publish
from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.memory.assets import Origin, Outcome
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.events import Paused, Settled, Spent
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


def case(number, result="merged", source="replay", days_ago=0, seconds=60, **fields):
    at = NOW - timedelta(days=days_ago)
    green = at if result in ("ready", "merged", "reverted", "rejected") else None
    opened = at - timedelta(seconds=seconds)
    fields = {"result": result, "source": source, "opened": opened, "at": at, "green": green, **fields}
    return CaseRecord(id=f"pr-{number}-3fa9c1", subject=f"pr-{number}", pull=number + 1, **fields)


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

    def publish(self, open_cases=None):
        memory, url = self.store.read(), f"https://github.example/{self.name}"
        publish(self.cache, self.installation, self.number, self.name, memory, open_cases, url)


def fill(folder, redis):
    """Three repositories over five months. Returns the path of the busiest gene's page."""
    dice, pages = random.Random(1), []
    for number, name in enumerate(("acme/shop", "acme/billing-and-invoices-service", "acme/docs"), 1):
        repository = Repository(folder, redis, number, name)
        repository.now = NOW - timedelta(days=150)
        genes = [repository.learn(old, new, pull) for pull, (old, new) in enumerate(RENAMES.items(), 3)]
        for days_ago, result, other in ((90, "success", ""), (61, "failure", ""), (9, "success", "acme/web")):
            repository.now = NOW - timedelta(days=days_ago)
            repository.credit(genes[0], 200 - days_ago, result, other)
        repository.learn(pull=214, source="model", comment="invoice")
        repository.settle(*(_past_case(dice, each) for each in range(300 // number**2)))
        repository.store.record("Spend", Spent(case="pr-1", tokens=1_900_000 // number))
        if number == 3:
            repository.store.record("Pause", Paused(reason="five fixes in a row stayed red"))
        title = "AttributeError: 'Cart' object has no attribute 'iteritems'"
        repository.publish(
            [case(400 + n, state, title=title) for n, state in enumerate(("open", "ready"), 1)][number - 1 :]
        )
        pages.append(f"/dashboard/repositories/{number}/genes/{genes[0]}")
    refusal = "git push was refused: GH013: Repository rule violations found for evo/pr-88-3fa9c1"
    fail(redis, Job("repair", 1, 2, {"pull": 88}), refusal)
    return pages[0]


def _past_case(dice, number):
    days_ago = dice.randrange(150)
    replay = dice.random() < 0.85 - days_ago / 190
    return case(
        number,
        dice.choices(("merged", "rejected", "reverted", "withdrawn"), (85, 5, 2, 8))[0],
        "replay" if replay else "model",
        days_ago,
        dice.randrange(40, 150) if replay else dice.randrange(300, 900),
        title=f"AttributeError: 'Cart' object has no attribute '{dice.choice(list(RENAMES))}'",
        tokens_saved=21_000 * replay,
    )
