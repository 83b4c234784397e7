"""A case's branch. Each commit's one trailer names the case, and proves that Evo wrote the commit."""

import hmac
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress

from bot.drivers.app.cases import old_trailers
from bot.drivers.app.view import RepoView
from bot.git import GitError
from bot.github import Pull
from bot.kernel import inert
from bot.kernel.change import EXECUTABLE, Change
from bot.kernel.convention import Convention, convention
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.repair import Mutation

NAME = re.compile(r"evo/(((?:fix|issue)-[\w-]{1,60}|cycle|lift)-[0-9a-f]{7,})", re.ASCII)
TRAILER = "Evo-Case"
SEAL_LENGTH = 24
"""Keeps the trailer within the 100 characters that commitlint allows."""
RECENT = 200
COMMITS_READ = 40


def open_cases(ctx: RepoView) -> list[CaseRecord]:
    """Every case with a step left: those with a branch of Evo's, and those that wait for one in the store."""
    cases = {case.id: case for case in ctx.memory.cases.latest(RECENT) if not case.ended}
    for name, sha in ctx.heads.items():
        if (case := load(ctx, name, sha)) and (
            not case.ended or case.result == "handed_over" or is_ours(ctx, sha)
        ):
            cases[case.id] = case
    return list(cases.values())


def case_of(ctx: RepoView, subject: str) -> CaseRecord | None:
    """The case that holds a subject. One that a person has taken over still does, while it is needed."""
    holding = (case for case in open_cases(ctx) if not case.ended or case.result == "handed_over")
    return next((case for case in holding if case.subject == subject), None)


def of_pull(ctx: RepoView, pull: Pull) -> CaseRecord | None:
    """The case behind one of Evo's pull requests, even after its branch has gone."""
    if pull.author.login != ctx.login:
        return None
    sha = (
        ctx.clone.heads.get(pull.head_ref)
        or ctx.clone.lookup(pull.head_sha)
        or ctx.clone.fetch_pull(pull.number)
    )
    case = load(ctx, pull.head_ref, sha) if sha else None
    return case and case.replace(pull=pull.number)


def load(ctx: RepoView, branch: str, sha: str) -> CaseRecord | None:
    """A branch's case. A job that died after its first push has left none in the store, so one is made."""
    if not (name := NAME.fullmatch(branch)):
        return None
    stored = ctx.memory.cases.get(name[1])
    if stored and (stored.ended or stored.commit == sha or stored.work.seal):
        return stored
    commits = ctx.clone.log(sha, first_parent=True, limit=COMMITS_READ)
    last = next((c for c in commits if c.trailers.get(TRAILER, "").partition(" ")[0] == name[1]), None)
    if last is None or not last.parents:
        return stored
    blank = CaseRecord(id=name[1], subject=name[2], result="open", opened=last.time, at=last.time)
    if old_trailers.SEAL in last.trailers:
        return old_trailers.case(stored or blank, last)
    patch = ctx.clone.change(last.parents[0], last.sha).digest
    return (stored or blank.replace(base=last.parents[0], title=last.subject)).replace(patch=patch)


def is_ours(ctx: RepoView, sha: str) -> bool:
    """Names and addresses on a commit can be forged or kept by an amend. A seal over its content cannot."""
    commit = ctx.clone.show(sha)
    trailers = dict(commit.trailers)
    if not (given := trailers.pop(old_trailers.SEAL, "")):
        name, _, given = trailers.get(TRAILER, "").partition(" ")
        trailers = {TRAILER: name}
    if len(commit.parents) != 1 or not given:
        return False
    with suppress(GitError):
        expected = _seal(ctx, commit.parents[0], ctx.clone.change(commit.parents[0], sha), trailers)
        return hmac.compare_digest(ascii(given[:SEAL_LENGTH]), ascii(expected))
    return False


def holds_last_round(ctx: RepoView, case: CaseRecord) -> bool:
    """Whether the push that the case records has reached the branch."""
    head = ctx.clone.heads.get(case.branch)
    return head is not None and ctx.clone.show(head).trailers.get(TRAILER, "").endswith(case.work.seal)


def kept_commits(ctx: RepoView, case: CaseRecord) -> list[str]:
    """The commit that the rounds start from, and then that of each kept round."""
    kept = len(case.progress.kept)
    head = case.commit if case.onto else ctx.clone.heads.get(case.branch, "")
    above = ctx.clone.log(head, since=case.parent_sha) if kept else []
    return [case.parent_sha, *(commit.sha for commit in above[::-1][:kept])]


def seal(ctx: RepoView, case: CaseRecord, parent: str, change: Change) -> str:
    return _seal(ctx, parent, change, {TRAILER: case.id})


def message(ctx: RepoView, case: CaseRecord, mutation: Mutation) -> str:
    style = convention_of(ctx)
    body = textwrap.fill(mutation.explanation, 72, break_on_hyphens=False)
    trailers = [f"{TRAILER}: {case.id} {case.work.seal}"]
    if style.sign_off:
        trailers.append(f"Signed-off-by: {ctx.author.name} <{ctx.author.email}>")
    subject = inert.title(style.subject(mutation.title))
    return "\n\n".join(filter(None, (subject, inert.commit(body), "\n".join(trailers))))


def convention_of(ctx: RepoView) -> Convention:
    if not ctx.tip:
        return Convention()
    commits = ctx.clone.log(ctx.tip, limit=COMMITS_READ)
    messages = [c.message for c in commits if len(c.parents) < 2 and "[bot]" not in c.author.name]
    return convention(ctx.config, messages, ctx.clone.tree(ctx.tip))


def _seal(ctx: RepoView, parent: str, change: Change, trailers: Mapping[str, str]) -> str:
    files = sorted((file.path, file.after, file.mode == EXECUTABLE) for file in change)
    sealed = ascii((ctx.info.id, parent, files, sorted(trailers.items())))
    return hmac.new(ctx.settings.private_key.encode(), sealed.encode(), "sha256").hexdigest()[:SEAL_LENGTH]
