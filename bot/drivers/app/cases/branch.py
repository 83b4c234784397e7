"""A case's branch. Its head commit says where the case stands, and proves that Evo wrote it."""

import hmac
import re
from contextlib import suppress
from urllib.parse import quote, unquote

from pydantic import ValidationError

from bot.drivers.app.context import Context
from bot.git import Commit, GitError
from bot.github import Pull
from bot.kernel import inert
from bot.kernel.change import EXECUTABLE, Change
from bot.kernel.memory.assets import CaseRecord

NAME = re.compile(r"evo/(((?:fix|issue)-[\w-]{1,60}|cycle)-[0-9a-f]{7,})", re.ASCII)
VALUES = ("base", "floor", "against", "thread", "source", "how", "fixer", "attempts", "phase", "proof")
LISTS = ("checks", "signals", "genes", "blamed", "patches")
RECENT = 200


def open_cases(ctx: Context) -> list[CaseRecord]:
    """Every case with a step left: those with a branch of Evo's, and those that wait for one in the store."""
    cases = {case.id: case for case in ctx.memory.cases.latest(RECENT) if not case.ended}
    for name, sha in ctx.clone.heads.items():
        if (case := load(ctx, name, sha)) and (
            not case.ended or case.result == "handed_over" or is_ours(ctx, sha)
        ):
            cases[case.id] = case
    return list(cases.values())


def case_of(ctx: Context, subject: str) -> CaseRecord | None:
    """The case that holds a subject. One that a person has taken over still does, while it is needed."""
    holding = (case for case in open_cases(ctx) if not case.ended or case.result == "handed_over")
    return next((case for case in holding if case.subject == subject), None)


def of_pull(ctx: Context, pull: Pull) -> CaseRecord | None:
    """The case behind one of Evo's pull requests, even after its branch has gone."""
    if pull.author.login != ctx.login:
        return None
    sha = (
        ctx.clone.heads.get(pull.head_ref)
        or ctx.clone.lookup(pull.head_sha)
        or ctx.clone.fetch_pull(pull.number)
    )
    case = load(ctx, pull.head_ref, sha) if sha else None
    return case and case.but(pull=pull.number)


def load(ctx: Context, branch: str, sha: str) -> CaseRecord | None:
    """What the store holds of a case, brought up to date by the last commit that Evo made for it."""
    if not (name := NAME.fullmatch(branch)):
        return None
    stored = ctx.memory.cases.get(name[1])
    head = ctx.clone.show(sha)
    if stored and (stored.ended or stored.commit == sha):
        return stored
    case = stored or CaseRecord(id=name[1], subject=name[2], result="open", opened=head.time, at=head.time)
    commits = [head] if "Evo-Case" in head.trailers else ctx.clone.log(sha, first_parent=True, limit=50)
    ours = next((commit for commit in commits if commit.trailers.get("Evo-Case") == case.id), None)
    with suppress(ValidationError):
        return (
            case.but(**_state(ours), result="open", title=ours.subject, owed=False, dispatched=None)
            if ours
            else case
        )
    return case


def is_ours(ctx: Context, sha: str) -> bool:
    """Names and addresses on a commit can be forged or kept by an amend. A seal over its content cannot."""
    commit = ctx.clone.show(sha)
    trailers = dict(commit.trailers)
    if len(commit.parents) != 1 or not (seal := trailers.pop("Evo-Seal", "")):
        return False
    with suppress(GitError):
        expected = _seal(ctx, commit.parents[0], ctx.clone.change(commit.parents[0], sha), trailers)
        return hmac.compare_digest(ascii(seal), ascii(expected))
    return False


def message(ctx: Context, case: CaseRecord, change: Change) -> str:
    values = {name: [getattr(case, name)] for name in VALUES} | {name: getattr(case, name) for name in LISTS}
    lines = {
        name: ",".join(quote(str(item), safe="/ ()") for item in items if item)
        for name, items in values.items()
    }
    trailers = {"Evo-Case": case.id} | {
        f"Evo-{name.title()}": line.strip() for name, line in lines.items() if line
    }
    trailers["Evo-Seal"] = _seal(ctx, case.floor, change, trailers)
    footer = "\n".join(f"{key}: {value}" for key, value in trailers.items())
    return "\n\n".join(filter(None, (inert.title(case.title), inert.commit(case.strategy), footer)))


def _state(commit: Commit) -> dict[str, object]:
    def items(name: str) -> list[str]:
        return [unquote(item) for item in commit.trailers.get(f"Evo-{name.title()}", "").split(",") if item]

    blank = CaseRecord.model_fields
    values = {name: next(iter(items(name)), blank[name].default) for name in VALUES}
    return {**values, **{name: items(name) for name in LISTS}}


def _seal(ctx: Context, parent: str, change: Change, trailers: dict[str, str]) -> str:
    files = sorted((file.path, file.after, file.mode == EXECUTABLE) for file in change)
    sealed = ascii((ctx.info.id, parent, files, sorted(trailers.items())))
    return hmac.new(ctx.settings.private_key.encode(), sealed.encode(), "sha256").hexdigest()[:32]
