"""The present state of a store, built by applying its events in order."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime

from pydantic import RootModel

from bot.kernel import rewrite, signals
from bot.kernel.errors import EvoError
from bot.kernel.genome import Genome
from bot.kernel.memory import events, log
from bot.kernel.memory.assets import (
    BUILT_IN,
    WRITTEN,
    Analysis,
    Cause,
    Flake,
    Gene,
    Mark,
    Origin,
    Rejection,
    Spending,
    Transition,
)
from bot.kernel.memory.backend import Snapshot
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.memory.evidence import Evidence, blob_path
from bot.kernel.memory.failures import FailureRecord
from bot.kernel.memory.growth import Generation, JournalEntry, ModelAttempt
from bot.kernel.memory.log import BrokenStore, sha256
from bot.kernel.memory.tables import Index, Table
from bot.kernel.redact import redact
from bot.kernel.rewrite import Example, Lesson, isolate, learn
from bot.kernel.rewrite.learning.message_rules import derive
from bot.kernel.rewrite.messages import search_keys
from bot.kernel.rewrite.missing import Missing, missing_in
from bot.kernel.signals.failure import Signal

ANALYSIS = f"{signals.VERSION}.{rewrite.VERSION}"
TEACHERS = 24
"""A gene's rules come from this many of its newest capsules."""


def label(signal: Signal) -> str:
    """A signal in one line."""
    code = "" if not signal.code or signal.code in signal.message else f"{signal.code}: "
    return " ".join(f"{code}{signal.message}".encode(errors="replace").decode().split())[:200]


class Memory:
    def __init__(self, database: sqlite3.Connection, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.new_blobs: dict[str, bytes] = {}
        self.genes = Table(database, "genes", Gene)
        self.cases = Table(database, "cases", CaseRecord)
        self.failures = Table(database, "failures", FailureRecord)
        self.rejections = Table(database, "rejections", Rejection)
        """By the digest of the patch."""
        self.revocations = Table(database, "revocations", events.Moved)
        """By the digest of the patch."""
        self.forgotten = Table(database, "forgotten", events.Forgot)
        """By the capsule's id."""
        self.drafts = Table(database, "drafts", events.Drafted)
        """By the digest of the patch."""
        self._analyses = Table(database, "analyses", Analysis)
        self.flakes = Table(database, "flakes", Flake)
        self.spending = Table(database, "spending", Spending)
        """By UTC day."""
        self.journal = Table(database, "journal", JournalEntry)
        self.generations = Table(database, "generations", Generation)
        self.attempts = Table(database, "attempts", ModelAttempt)
        self.unreflected = Table(database, "unreflected", ModelAttempt)
        """The attempts since the last success, reflection or change of the genome."""
        self._lessons = Table(database, "lessons", RootModel[str])
        self.marks = Table(database, "marks", Mark)
        """The present `paused`, and the last `resumed` and `promoted`."""
        self._backfill = Table(database, "backfill", events.Backfilled)
        self.rollouts = Table(database, "rollouts", events.RolledOut)
        self._inheritance = Table(database, "inheritance", events.Inherited)
        self._joined = Table(database, "joined", events.Joined)
        self._by_fingerprint = Index(database, "fingerprint")
        self._by_wording = Index(database, "wording")
        self._by_patch = Index(database, "patch")
        self._by_pull = Index(database, "pull")

    @property
    def paused(self) -> Mark | None:
        return self.marks.get("paused")

    @property
    def generation(self) -> Generation:
        return next(iter(self.generations.latest(1)), None) or self.generation_at(0)

    @property
    def genome(self) -> Genome:
        return self.generation.genome

    def generation_at(self, number: int) -> Generation:
        first = Generation(genome=Genome(), parent=None, by="default", reason="Evo's own genome.")
        return self.generations.get(str(number), first)

    def attempts_of(self, case: str) -> list[ModelAttempt]:
        return self.attempts.starting(f"{case} ")

    @property
    def backfill(self) -> events.Backfilled | None:
        return self._backfill.get("")

    @property
    def inheritance(self) -> events.Inherited | None:
        return self._inheritance.get("")

    def rollout(self, gene: str) -> events.RolledOut:
        return self.rollouts.get(gene, events.RolledOut(gene=gene))

    def spent_on(self, day: datetime) -> int:
        return self.spending.get(_day(day), Spending()).tokens

    def gene(self, name: str) -> Gene | None:
        """Return the gene that has this id, or the one that it was merged into."""
        while name not in self.genes and name in self._joined:
            name = self._joined[name].into
        return self.genes.get(name)

    def record_of(self, name: str, now: datetime) -> Gene | None:
        """As `gene`, but a built-in or written gene that has no outcome yet gets an empty record."""
        return self.gene(name) or _declared(name, now)

    def former_names(self) -> dict[str, str]:
        """Map the id of each merged gene to that of the gene which holds it now."""
        return {name: gene.id for name in self._joined if (gene := self.gene(name))}

    def find(self, name: str) -> Gene:
        """The gene that a person means by an id, or by the start of one."""
        name = name.strip().strip("`").lower()
        found = [gene] if (gene := self.gene(name)) else self.genes.starting(name) if len(name) >= 4 else []
        if len(found) != 1:
            raise EvoError(f"{'several genes start with' if found else 'there is no gene'} {name[:40]!r}")
        return found[0]

    def answering(self, fingerprints: Iterable[str]) -> list[Gene]:
        """Genes, in any state, that answer any of these signals."""
        wanted = set(fingerprints)
        genes = self._genes(self._by_fingerprint.of_any(wanted))
        return [gene for gene in genes if any(cause.fingerprint in wanted for cause in gene.causes)]

    def reading(self, found: Iterable[Signal]) -> list[Gene]:
        """Genes, in any state, that may have a rule for these messages, whatever they name."""
        return self._genes(self._by_wording.of_any(search_keys(found)))

    def lacking(self, missing: Missing) -> list[Gene]:
        """Genes, in any state, that answer some name missing from the same module."""
        return self._genes(self._by_wording[missing.key])

    def holding(self, patch: str) -> list[Gene]:
        genes = self._genes(self._by_patch[patch])
        return [gene for gene in genes if any(capsule.patch == patch for capsule in gene.capsules)]

    def taught_by(self, pull: int) -> list[Gene]:
        return self._genes(self._by_pull[str(pull)])

    def cases_of(self, subject: str) -> list[CaseRecord]:
        """Return a subject's cases, oldest first. A case's id starts with its subject."""
        return [case for case in self.cases.starting(f"{subject}-") if case.subject == subject]

    def evidence(self, name: str) -> Evidence:
        return Evidence.load(name, self.blob)

    def analysis(self, event: events.Learned) -> Analysis:
        if event.analysis and event.analysis.version == ANALYSIS:
            return event.analysis
        evidence = self.evidence(event.capsule.evidence)
        fix = isolate(evidence.change, evidence.failure)
        causes = (
            Cause(fingerprint=s.fingerprint, label=label(s)) for s in fix.signals or evidence.failure.signals
        )
        keys = {rule.key for rule in derive(evidence.change, evidence.failure)}
        keys |= {missing.key for signal in fix.signals if (missing := missing_in(signal.message))}
        return Analysis(
            version=ANALYSIS,
            causes=tuple(causes),
            tied=bool(fix.signals),
            isolated=bool(fix.change),
            wordings=tuple(sorted(keys)),
        )

    def examples(self, gene: Gene) -> list[Example]:
        """The fixes that a gene replays, newest first."""
        minimal = {capsule.evidence for capsule in gene.teachers if capsule.minimal}
        by_evo = {capsule.evidence for capsule in gene.teachers if capsule.by_evo}
        evidence = {name: self.evidence(name) for name in _teachers(gene)}
        return [
            Example(each.change, each.failure, name in minimal, name in by_evo)
            for name, each in evidence.items()
        ]

    def lesson(self, gene: Gene) -> Lesson:
        key = " ".join(_teachers(gene))
        if key not in self._lessons:
            self._lessons[key] = RootModel[str](learn(self.examples(gene)).to_json())
        return Lesson.from_json(self._lessons[key].root)

    def blob(self, name: str) -> bytes:
        data = self.new_blobs[name] if name in self.new_blobs else self._snapshot.read(blob_path(name))
        if data is None or sha256(data) != name:
            fault = "is missing" if data is None else "does not match its hash"
            raise BrokenStore(f"the store is damaged: {blob_path(name)} {fault}")
        return data

    def follow(self, start: log.Position) -> log.Position:
        """Apply the log's events after `start`, and return where it ends."""
        end = start
        for entries, reached in log.read(self._snapshot, start):
            for entry in entries:
                self.apply(entry.at, entry.event)
            end = reached
        return end

    def apply(self, at: datetime, event: events.Event) -> None:
        """Apply one event. An event about a purged gene is skipped."""
        match event:
            case events.Learned():
                self._learn(at, event)
            case events.Validated() if gene := self.record_of(event.gene, at):
                self.genes[gene.id] = gene.with_outcome(event.outcome)
            case events.Moved():
                if event.state == "promoted":
                    self.marks["promoted"] = Mark(reason=event.reason, at=at)
                self.revocations.update(dict.fromkeys(event.patches, event))
                if gene := self.genes.get(event.gene) or _declared(event.gene, at):
                    self.genes[gene.id] = gene.moved(
                        Transition(state=event.state, reason=event.reason, at=at)
                    )
            case events.Joined() if event.gene != event.into and all(
                n in self.genes for n in (event.gene, event.into)
            ):
                self._join(event)
            case events.Forgot():
                self._forget(event)
            case events.Drafted():
                self.drafts[event.patch] = event
            case events.Settled():
                self.cases[event.case.id] = event.case
                if entry := self.journal.get(event.case.id):
                    self.journal[entry.id] = entry.following(event.case)
            case events.Failed():
                self.failures[event.failure.id] = event.failure
            case events.Rejected():
                self.rejections[event.rejection.patch] = event.rejection
            case events.Flaked():
                self.flakes[f"{event.flake.commit} {event.flake.check}"] = event.flake
            case events.Spent():
                self.spending[_day(at)] = Spending(tokens=self.spent_on(at) + event.tokens)
            case events.Paused():
                self.marks["paused"] = Mark(reason=event.reason, at=at)
            case events.Resumed():
                del self.marks["paused"]
                self.marks["resumed"] = Mark(reason=event.reason, at=at)
            case events.Attempted():
                self._attempt(event.attempt)
            case events.Mutated():
                self.generations[str(event.generation.number)] = event.generation
                self.unreflected.clear()
            case events.Reflected():
                self.unreflected.clear()
            case events.Backfilled():
                self._backfill[""] = event
            case events.RolledOut():
                self.rollouts[event.gene] = event
            case events.Inherited():
                self._inheritance[""] = event
            case events.Forked():
                self._fork(at, event)
            case events.Journaled():
                self.journal[event.entry.id] = event.entry

    def _attempt(self, attempt: ModelAttempt) -> None:
        key = f"{attempt.case} {attempt.number}"
        if key not in self.attempts:
            if attempt.judgement == "DONE":
                self.unreflected.clear()
            self.attempts[key] = self.unreflected[key] = attempt

    def _genes(self, names: Iterable[str]) -> list[Gene]:
        return list({gene.id: gene for name in names if (gene := self.gene(name))}.values())

    def _learn(self, at: datetime, event: events.Learned) -> None:
        capsule, found = event.capsule, self.analysis(event)
        gene = self.gene(event.gene) or _founded(at, event)
        update = {
            "capsules": (*gene.capsules, capsule),
            "causes": _distinct((*gene.causes, *found.causes)),
            "tied": gene.tied or found.tied or capsule.minimal,
            "isolated": gene.isolated or found.isolated or capsule.minimal or capsule.by_evo,
            "strategy": gene.strategy or redact(event.strategy),
            "fixer": gene.fixer or event.fixer,
        }
        self.genes[gene.id] = gene.model_copy(update=update)
        self._analyses[capsule.evidence] = found
        self._by_patch.add(capsule.patch, gene.id)
        if event.revives:
            self.revocations.pop(capsule.patch, None)
        if capsule.origin.pull and not event.copied_from:
            self._by_pull.add(str(capsule.origin.pull), gene.id)
        for key in found.wordings:
            self._by_wording.add(key, gene.id)
        for cause in found.causes:
            self._by_fingerprint.add(cause.fingerprint, gene.id)

    def _forget(self, event: events.Forgot) -> None:
        """Remove a capsule and its outcomes from its gene, and remove the gene if it has no other."""
        self.forgotten[event.capsule] = event
        if (gene := self.gene(event.gene)) is None:
            return
        kept = tuple(capsule for capsule in gene.capsules if capsule.id != event.capsule)
        if not kept:
            del self.genes[gene.id]
            return
        cases = {capsule.case for capsule in gene.capsules} - {capsule.case for capsule in kept}
        found, minimal = [self._analyses[c.evidence] for c in kept], any(c.minimal for c in kept)
        update = {
            "capsules": kept,
            "outcomes": tuple(outcome for outcome in gene.outcomes if outcome.case not in cases),
            "causes": _distinct(cause for each in found for cause in each.causes),
            "tied": minimal or any(each.tied for each in found),
            "isolated": minimal or any(each.isolated for each in found),
        }
        self.genes[gene.id] = gene.model_copy(update=update)

    def _fork(self, at: datetime, event: events.Forked) -> None:
        birth = Transition(
            state="quarantined", reason=f"it came with the store of {event.parent}"[:500], at=at
        )
        for gene in filter(None, map(self.genes.get, event.genes)):
            self.genes[gene.id] = gene.replace(
                history=(birth,),
                outcomes=(),
                strategy="",
                capsules=[capsule.replace(copied=True) for capsule in gene.capsules],
                copied_from=Origin(repository=event.parent, gene=gene.id),
            )
        for case in event.cases:
            del self.cases[case]

    def _join(self, event: events.Joined) -> None:
        gene, into = self.genes.pop(event.gene), self.genes[event.into]
        for outcome in gene.outcomes:
            into = into.with_outcome(outcome)
        update = {
            "capsules": tuple(sorted(into.capsules + gene.capsules, key=lambda capsule: capsule.at)),
            "outcomes": tuple(sorted(into.outcomes, key=lambda outcome: outcome.at)),
            "causes": _distinct(into.causes + gene.causes),
        }
        self.genes[into.id] = into.model_copy(update=update)
        self._joined[gene.id] = event


def _teachers(gene: Gene) -> list[str]:
    return list(dict.fromkeys(capsule.evidence for capsule in reversed(gene.teachers)))[:TEACHERS]


def _declared(name: str, at: datetime) -> Gene | None:
    return Gene.declared(name, at) if name.startswith((BUILT_IN, WRITTEN)) else None


def _founded(at: datetime, event: events.Learned) -> Gene:
    if event.copied_from:
        birth = Transition(state="quarantined", reason="it came from elsewhere", at=at)
    else:
        birth = Transition(state="candidate", reason=f"learned from a fix ({event.capsule.proof})", at=at)
    return Gene(
        id=event.gene,
        summary=redact(event.summary),
        history=(birth,),
        tied=False,
        isolated=False,
        constraints=event.constraints,
        copied_from=event.copied_from,
    )


def _distinct(causes: Iterable[Cause]) -> tuple[Cause, ...]:
    first: dict[str, Cause] = {}
    for cause in causes:
        first.setdefault(cause.fingerprint, cause)
    return tuple(first.values())


def _day(moment: datetime) -> str:
    return moment.astimezone(UTC).date().isoformat()
