"""Genes as GEP assets, and GEP assets as advice. Their validation commands are never read."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field, JsonValue, ValidationError
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from bot.kernel.change import Change, FileChange, is_safe_path
from bot.kernel.memory.assets import Capsule, Gene, Origin, Transition
from bot.kernel.memory.evidence import Evidence
from bot.kernel.memory.memory import Memory
from bot.network.envelope import MOST_ASSETS, Refused, content_hash, fault_of
from bot.network.packing import Arrival, readable

SCHEMA_VERSION = "1.13.0"
LONGEST_DIFF = 100_000

Json = dict[str, Any]


class _Asset(BaseModel):
    type: str
    schema_version: Annotated[str, Field(pattern=r"^\d{1,9}\.\d+\.\d+$")]
    id: str
    asset_id: str


class _Advice(BaseModel):
    """The fields of a Gene or a Capsule that are worth telling a model."""

    id: str
    gene: str = ""
    summary: str = ""
    signals_match: list[str] = []
    trigger: list[str] = []
    preconditions: list[str] = []
    strategy: list[str] = []
    outcome: dict[str, JsonValue] = {}
    content: JsonValue = None
    diff: JsonValue = None


def assets_of(memory: Memory, gene: Gene) -> Iterator[Json]:
    """The gene, its capsules, and an event for each capsule and each later outcome."""
    signals = [cause.label for cause in gene.causes] or [gene.summary or gene.id]
    yield _gene(memory, gene, signals)
    for capsule in gene.capsules:
        yield _capsule(gene, capsule, memory.evidence(capsule.evidence), signals)
    taught = {capsule.case for capsule in gene.capsules}
    steps = [(c.at, c.case, c, "success") for c in gene.capsules]
    replays = [
        (o.at, o.case, None, o.result) for o in gene.outcomes if o.case not in taught or o.result != "success"
    ]
    for number, (at, case, founded, result) in enumerate(
        sorted([*steps, *replays], key=lambda step: step[0])
    ):
        size = founded or gene.capsules[-1]
        yield _asset(
            "EvolutionEvent",
            id=f"{gene.id}-{number}",
            parent=f"{gene.id}-{number - 1}" if number else None,
            intent="repair",
            signals=signals,
            genes_used=[gene.id],
            mutation_id=case,
            blast_radius={"files": size.files, "lines": size.lines},
            outcome={"status": "success", "score": 1}
            if result == "success"
            else {"status": "failed", "score": 0},
            capsule_id=founded.id if founded else None,
            source_type=_source_type(founded) if founded else "reused",
            meta={"at": at.isoformat(), "result": founded.proof if founded else result},
        )


def advice_in(values: Sequence[object], now: datetime) -> list[Arrival]:
    """One piece of advice for each Gene, with its newest Capsule, and one for each Capsule with no Gene."""
    genes: dict[str, _Advice] = {}
    capsules: dict[str, _Advice] = {}
    for number, value in enumerate(values, 1):
        try:
            kind = _verified(number, value)
            each = _Advice.model_validate(value) if kind in ("Gene", "Capsule") else None
        except ValidationError as error:
            raise Refused(f"asset {number} is not a valid GEP asset ({fault_of(error)})") from None
        if each and kind == "Gene":
            genes[each.id] = each
        elif each and each.outcome.get("status") != "failed":
            capsules[each.gene or each.id] = each
    if len(told := capsules | genes) > MOST_ASSETS:
        raise Refused(f"it holds more than {MOST_ASSETS:,} genes")
    return [_arrival(name, each, capsules.get(name, each), now) for name, each in told.items()]


def _asset(kind: str, **fields: Any) -> Json:
    asset = {"type": kind, "schema_version": SCHEMA_VERSION, **fields}
    return {**asset, "asset_id": f"sha256:{content_hash(asset)}"}


def _gene(memory: Memory, gene: Gene, signals: list[str]) -> Json:
    rules = [rule.encode(errors="replace").decode() for rule in memory.lesson(gene).describe()]
    checks = " ".join(", ".join(dict.fromkeys(name for c in gene.capsules for name in c.checks)).split())
    return _asset(
        "Gene",
        id=gene.id,
        category="repair",
        summary=gene.summary,
        signals_match=signals,
        strategy=list(filter(None, [gene.strategy, *rules])) or ["Make the change that its capsule shows."],
        constraints={
            "max_files": gene.constraints.files or max(1, *(capsule.files for capsule in gene.capsules)),
            "forbidden_paths": [".git", *(path.strip("/") for path in gene.constraints.forbidden_paths)],
        },
        # The format wants a command, and a gene holds none. This is a comment to any shell.
        validation=[f"# Run the checks that failed{': ' if checks else ''}{checks}"],
    )


def _capsule(gene: Gene, capsule: Capsule, evidence: Evidence, signals: list[str]) -> Json:
    confidence = round(gene.confidence(capsule), 3)
    return _asset(
        "Capsule",
        id=capsule.id,
        gene=gene.id,
        trigger=signals,
        summary=gene.summary or gene.id,
        confidence=confidence,
        blast_radius={"files": capsule.files, "lines": capsule.lines},
        outcome={"status": "success", "score": confidence},
        resolution_status="resolved_by_evidence" if capsule.proof == "verified" else "inconclusive",
        source_type=_source_type(capsule),
        env_fingerprint={"description": capsule.environment},
        cost_tokens=capsule.tokens,
        content={"log": evidence.log},
        diff={"patch": readable(evidence.change)},
    )


def _source_type(capsule: Capsule) -> str:
    return {"person": "user_authored", "replay": "reused"}.get(capsule.source, "generated")


def _verified(number: int, value: Any) -> str:
    """Check an asset's schema version and id, and return its type.

    The id is the SHA-256 of its other fields, in the form of RFC 8785.
    """
    asset = _Asset.model_validate(value)
    if int(asset.schema_version.split(".")[0]) > 1:
        raise Refused(f"asset {number} has schema version {asset.schema_version[:30]} and this Evo reads 1.x")
    if asset.asset_id != f"sha256:{content_hash({k: v for k, v in value.items() if k != 'asset_id'})}":
        raise Refused(f"asset {number} does not match its asset_id: it was changed")
    return asset.type


def _arrival(name: str, gene: _Advice, example: _Advice, now: datetime) -> Arrival:
    signals = ", ".join(gene.signals_match or gene.trigger)
    summaries = [example.summary] if example.summary != gene.summary else []
    words = [f"For: {signals[:500]}.", *gene.preconditions, *gene.strategy, *summaries]
    evidence = Evidence(_sketch(_text(example.diff, "patch")), _text(example.content, "log")[:LONGEST_DIFF])
    key = content_hash([name, words, evidence.blobs()[0]])
    capsule = Capsule(id=key, case=key, at=now, evidence=key, patch=evidence.change.digest, proof="unproven")
    advice = Gene(
        id=key[:10],
        summary=(gene.summary or signals or name)[:500],
        history=(Transition(state="quarantined", reason="", at=now),),
        capsules=(capsule,),
        strategy=" ".join(words)[:20_000],
    )
    return Arrival(advice, {key: evidence}, Origin())


def _text(value: JsonValue, key: str) -> str:
    """Return the text of `content` or `diff`, which may be a string or an object that holds one."""
    found = value.get(key) if isinstance(value, dict) else value
    return found if isinstance(found, str) else ""


def _sketch(diff: str) -> Change:
    """Build a change from only the lines that a diff shows. That is enough, as advice is never applied."""
    try:
        files = {file.path: file for file in PatchSet(diff if len(diff) <= LONGEST_DIFF else "")}
    except UnidiffParseError:
        return Change()
    return Change(tuple(_shown(file) for path, file in files.items() if len(file) and is_safe_path(path)))


def _shown(file: PatchedFile) -> FileChange:
    before = "".join(line.value for hunk in file for line in hunk.source_lines())
    after = "".join(line.value for hunk in file for line in hunk.target_lines())
    return FileChange(file.path, before or None, after or None)
