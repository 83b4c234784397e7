"""Any order of failures, verdicts, rejections and waiting, against a real store."""

import itertools
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.config import Limits
from bot.kernel.governor import HOUR, Activity, Request, admit
from bot.kernel.lifecycle import LEGAL, next_state, successes_needed
from bot.kernel.memory import events, upkeep
from bot.kernel.memory.assets import Outcome
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.store import Store
from bot.kernel.selector import Match, rank
from bot.kernel.signals import read_log
from tests.kernel.sample_genes import NOW

pytestmark = pytest.mark.full

LIMITS = Limits(mutations_per_hour=4, open_pull_requests=3, attempts_per_case=2, failures_before_pause=3)
MODULES = ("imp", "distutils")
FAILURES = {name: read_log(f"ModuleNotFoundError: No module named '{name}'\n") for name in MODULES}
anyone = st.integers(0, 9)


class Repository(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.now, self.serial = NOW, itertools.count()
        self.store = self.opened()
        self.in_ci, self.ready, self.pushes = [], [], []
        self.attempts, self.pulls, self.ever_passed = Counter(), Counter(), set()

    def opened(self):
        return Store(FolderBackend(Path(self.folder.name)), lambda: self.now)

    def write(self, decide):
        return self.store.write("Step", decide)

    def genes(self):
        return list(self.store.read().genes.values())

    @initialize()
    def start_with_a_gene(self):
        self.learn("imp", "vouched")

    @rule(module=st.sampled_from(MODULES), proof=st.sampled_from(["verified", "vouched"]))
    def learn(self, module, proof):
        number = next(self.serial)
        change = Change((FileChange("app.py", f"import {module}\n", f"import new{number}\n"),))
        fix = learning.Fix(change, FAILURES[module], f"taught-{number}", proof, vouched=proof == "vouched")
        gene = self.write(lambda draft: learning.learn(draft, fix))
        if proof == "verified":
            self.ever_passed.add(gene.id)

    @rule(cases=st.lists(anyone, min_size=1, max_size=5))
    def go_red(self, cases):
        memory = self.store.read()
        for case in (f"case-{number}" for number in cases):
            order = rank(map(Match, memory.genes.values()), self.now, case).order
            if not order or case in dict(self.in_ci + self.ready):
                continue
            gene = order[0].gene
            activity = Activity(
                mutations=tuple(self.pushes),
                open_pulls=len(self.in_ci + self.ready),
                validating=Counter(name for _, name in self.in_ci),
                cases=tuple(memory.cases.values()),
                paused=memory.paused and memory.paused.reason,
            )
            if hold := admit(
                Request(genes=(gene,), attempts=self.attempts[case]), activity, LIMITS, self.now
            ):
                assert hold.retry is None or hold.retry > self.now
                continue
            assert not memory.paused
            assert gene.state in ("candidate", "promoted")
            self.in_ci.append((case, gene.id))
            self.pushes.append(self.now)
            self.attempts[case] += 1
            self.pulls[gene.id] += 1

    def settle(self, case, name, outcome, result):
        def decide(draft):
            learning.credit(draft, name, Outcome(case=case, at=self.now, result=outcome))
            record = CaseRecord(id=case, subject="cycle", result=result, opened=self.now, at=self.now)
            draft.record(events.Settled(case=record))

        self.write(decide)

    @precondition(lambda self: self.in_ci)
    @rule(which=anyone, passed=st.booleans())
    def finish_ci(self, which, passed):
        case, name = self.in_ci.pop(which % len(self.in_ci))
        self.settle(case, name, *(("success", "ready") if passed else ("failure", "withdrawn")))
        if passed:
            self.ready.append((case, name))
            self.ever_passed.add(name)

    @precondition(lambda self: self.ready)
    @rule(which=anyone, merged=st.booleans())
    def review(self, which, merged):
        case, name = self.ready.pop(which % len(self.ready))
        self.settle(case, name, *(("success", "merged") if merged else ("rejected", "rejected")))

    @precondition(lambda self: self.pushes)
    @rule(which=anyone)
    def revoke(self, which):
        gene = self.genes()[which % len(self.genes())]
        self.write(lambda draft: learning.move(draft, gene, "revoked", "a writer said so"))

    @precondition(lambda self: self.pushes)
    @rule()
    def pause_or_resume(self):
        event = events.Resumed if self.store.read().paused else events.Paused
        self.store.record("Step", event(reason="a writer said so"))

    @rule(minutes=st.sampled_from([1, 20, 61, 200 * 24 * 60]))
    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)
        names = [gene.id for gene in self.genes()]
        self.write(lambda draft: [learning.review(draft, name) for name in names])

    @invariant()
    def no_limit_is_broken(self):
        assert len(self.in_ci + self.ready) <= LIMITS.open_pull_requests
        assert sum(self.now - at < HOUR for at in self.pushes) <= LIMITS.mutations_per_hour
        assert max(self.attempts.values(), default=0) <= LIMITS.attempts_per_case
        assert all(count <= 2 for name, count in self.pulls.items() if name not in self.ever_passed)

    @invariant()
    def every_transition_is_legal_and_none_is_due(self):
        for gene in self.genes():
            assert all(b.state in LEGAL[a.state] and b.reason for a, b in itertools.pairwise(gene.history))
            assert next_state(gene, self.now) is None
            assert gene.state != "promoted" or gene.successes >= successes_needed(gene)

    def teardown(self):
        with self.folder:
            assert list(self.opened().read().genes.values()) == self.genes()
            assert upkeep.verify(self.store) == []


TestRepository = Repository.TestCase
TestRepository.settings = settings(derandomize=True, max_examples=15, stateful_step_count=30, deadline=None)
