"""What selection and the governor are worth, in a seeded simulation: `python -m benchmarks.selection`.

One repository meets 40 kinds of failure in bursts, as when one cause turns many branches red. Good genes
pass 95% of the time, bad ones never, and some are good until the middle of the run. The selector, the
lifecycle and the governor are the real ones, with default limits. CI and the people are simulated.
"""

import argparse
import heapq
import itertools
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.kernel.config import Limits
from bot.kernel.governor import HOUR, WEEK, Activity, Request, admit
from bot.kernel.lifecycle import transitions
from bot.kernel.memory.assets import Capsule, Gene, Outcome, Result, Transition
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.selector import Match, rank

START = datetime(2026, 1, 1, tzinfo=UTC)
CI_TAKES, BURST_EVERY = timedelta(minutes=10), timedelta(hours=4)
FAMILIES, BURST_SIZES, NEW_GENE_CHANCE, GOOD_GENE_PASSES = 40, (1, 1, 1, 2, 3, 5, 12), 0.1, 0.95
KINDS = ("good", "good", "bad", "turns")
LIMITS = Limits()


@dataclass(frozen=True)
class Policy:
    name: str
    selects: bool = True
    revokes: bool = True
    governs: bool = True


POLICIES = (
    Policy("Evo"),
    Policy("no governor", governs=False),
    Policy("newest gene, governed", selects=False),
    Policy("always the newest gene", selects=False, revokes=False, governs=False),
)


@dataclass
class Case:
    id: str
    family: int
    opened: datetime
    tried: list[str] = field(default_factory=list)


class Simulation:
    def __init__(self, policy: Policy, seed: int, bursts: int) -> None:
        self.policy, self.seed, self.now = policy, seed, START
        self.midway = START + BURST_EVERY * bursts / 2
        self.agenda: list[tuple[datetime, int, Callable[[], None]]] = []
        self.serial = itertools.count()
        self.genes: dict[str, Gene] = {}
        self.kinds: dict[str, str] = {}
        self.families: dict[int, list[str]] = defaultdict(list)
        self.validating: Counter[str] = Counter()
        self.bad_pulls: Counter[str] = Counter()
        self.pushes: list[datetime] = []
        self.records: list[CaseRecord] = []
        self.waits: list[timedelta] = []
        self.failures = 0
        self._plan(random.Random(seed), bursts)

    def _plan(self, dice: random.Random, bursts: int) -> None:
        """Drawn before the run, so that every policy meets the same failures and genes."""
        for family in range(FAMILIES):
            for number, kind in enumerate(dice.sample(KINDS, 3)):
                self.at(START, partial(self.learn, f"first-{family}-{number}", family, kind))
        for burst in range(bursts):
            when, family = START + BURST_EVERY * burst, dice.randrange(FAMILIES)
            if dice.random() < NEW_GENE_CHANCE:
                self.at(when, partial(self.learn, f"later-{burst}", family, dice.choice(KINDS)))
            for number in range(dice.choice(BURST_SIZES)):
                self.failures += 1
                self.at(when, partial(self.step, Case(f"case-{burst}-{number}", family, when)))

    def at(self, when: datetime, action: Callable[[], None]) -> None:
        heapq.heappush(self.agenda, (when, next(self.serial), action))

    def run(self) -> "Simulation":
        while self.agenda:
            self.now, _, action = heapq.heappop(self.agenda)
            action()
        return self

    def learn(self, name: str, family: int, kind: str) -> None:
        capsule = Capsule(
            id=name, case=name, at=self.now, evidence="0" * 64, patch="0" * 64, proof="verified"
        )
        born = Transition(state="candidate", reason="learned", at=self.now)
        self.genes[name] = Gene(id=name, summary=name, history=(born,), capsules=(capsule,))
        self.kinds[name] = kind
        self.families[family].append(name)

    def choose(self, case: Case) -> Gene | None:
        known = [self.genes[name] for name in self.families[case.family] if name not in case.tried]
        if self.policy.selects:
            return next((scored.gene for scored in rank(map(Match, known), self.now, case.id).order), None)
        return next((gene for gene in reversed(known) if gene.state != "revoked"), None)

    def step(self, case: Case) -> None:
        gene = self.choose(case)
        if gene is None or len(case.tried) == LIMITS.attempts_per_case:
            self.give_up(case)
        elif self.policy.governs and (
            hold := admit(Request(genes=(gene,)), self.activity(), LIMITS, self.now)
        ):
            assert hold.retry
            self.at(hold.retry, partial(self.step, case))
        else:
            case.tried.append(gene.id)
            self.pushes.append(self.now)
            self.validating[gene.id] += 1
            self.at(self.now + CI_TAKES, partial(self.judge, case, gene.id))

    def activity(self) -> Activity:
        self.records = [record for record in self.records if self.now - record.at < WEEK]
        pushes = itertools.takewhile(lambda at: self.now - at < HOUR, reversed(self.pushes))
        return Activity(tuple(pushes), self.validating.total(), self.validating, tuple(self.records))

    def judge(self, case: Case, name: str) -> None:
        self.validating[name] -= 1
        broken = self.kinds[name] == "bad" or (self.kinds[name] == "turns" and self.now >= self.midway)
        passed = not broken and random.Random(f"{self.seed} {case.id} {name}").random() < GOOD_GENE_PASSES
        self.bad_pulls[name] += broken
        outcome = Outcome(case=case.id, at=self.now, result="success" if passed else "failure")
        self.genes[name] = self.genes[name].with_outcome(outcome)
        for transition in transitions(self.genes[name], self.now) if self.policy.revokes else ():
            self.genes[name] = self.genes[name].moved(transition)
        if passed:
            self.waits.append(self.now - case.opened)
            self.settle(case, "merged")
        else:
            self.step(case)

    def give_up(self, case: Case) -> None:
        """A person fixes it, an hour later. Each family learns from at most one such fix a day."""
        if case.tried:
            self.settle(case, "withdrawn")
        name = f"person-{case.family}-{self.now:%F}"
        self.at(
            self.now + HOUR, lambda: None if name in self.genes else self.learn(name, case.family, "good")
        )

    def settle(self, case: Case, result: Result) -> None:
        self.records.append(
            CaseRecord(id=case.id, subject="pr", result=result, opened=case.opened, at=self.now)
        )

    def bad_pulls_of(self, kind: str) -> list[int]:
        """For each gene of this kind that was tried while it was bad."""
        return [count for name, count in self.bad_pulls.items() if count and self.kinds[name] == kind]

    def row(self) -> list[str]:
        good = [self.genes[name].state for name, kind in self.kinds.items() if kind == "good"]
        minutes = statistics.quantiles((wait / timedelta(minutes=1) for wait in self.waits), n=10)
        bad = map(self.bad_pulls_of, ("bad", "turns"))
        return [
            self.policy.name,
            f"{len(self.waits) / len(self.pushes):.1%}",
            f"{len(self.waits) / self.failures:.1%}",
            *(f"{statistics.mean(counts):.1f} / {max(counts)}" for counts in bad),
            f"{good.count('revoked')} of {len(good)}",
            f"{minutes[4]:.0f} / {minutes[8]:.0f}",
        ]


COLUMNS = (
    "policy",
    "replays that pass",
    "failures fixed",
    "bad PRs per bad gene (mean / most)",
    "per gene that went bad",
    "good genes revoked",
    "minutes to green (median / p90)",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bursts", type=int, default=1400)
    options = parser.parse_args()
    runs = [Simulation(policy, options.seed, options.bursts).run() for policy in POLICIES]
    print(f"{runs[0].failures:,} failures, seed {options.seed}\n")
    for row in (COLUMNS, ["---"] * len(COLUMNS), *(run.row() for run in runs)):
        print(f"| {' | '.join(row)} |")
    if max(runs[0].bad_pulls_of("bad")) > 2:
        raise SystemExit("a gene that always fails cost more than two pull requests")


if __name__ == "__main__":
    main()
