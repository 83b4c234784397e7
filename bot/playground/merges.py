"""The merge button."""

from collections.abc import Iterator

from bot.playground import pulls, refs
from bot.playground.bare import Signature
from bot.playground.hub import Hub
from bot.playground.state import Account, Pull, Refused

METHODS = ("merge", "squash", "rebase")


def merge(hub: Hub, pull: Pull, sender: Account, method: str) -> str:
    if method not in METHODS:
        raise Refused(422, f"Invalid request. {method} is not a member of {list(METHODS)}.")
    if pull.state != "open":
        raise Refused(405, "Pull Request is not mergeable")
    if pull.draft:
        raise Refused(405, "Pull Request is still a draft")
    if broken := list(_violations(pull, method)):
        raise Refused(405, "\n\n".join(["Repository rule violations found", *broken]))
    pulls.try_merge(hub, pull)
    now = hub.clock.now()
    github = hub.account("web-flow").signature(now)
    sha = pull.merge_commit_sha and (
        _rebase(pull, github) if method == "rebase" else _join(pull, method, sender.signature(now), github)
    )
    if not sha:
        raise Refused(405, "Pull Request is not mergeable")
    pull.base_sha = pull.repo.branches[pull.base]
    pulls.mark_merged(hub, pull, sender, sha)
    refs.move(hub, pull.repo, sender, f"refs/heads/{pull.base}", sha)
    return sha


def _violations(pull: Pull, method: str) -> Iterator[str]:
    """The rules of the base branch that this merge would break. Nobody is on a bypass list."""
    repo, required = pull.repo, set(pull.repo.protected.get(pull.base, ()))
    for rule in refs.rules(repo, pull.base):
        kind, parameters = rule["type"], rule.get("parameters", {})
        required |= {check["context"] for check in parameters.get("required_status_checks", ())}
        if kind == "update":
            yield "Cannot update this protected ref."
        if kind == "required_linear_history" and method == "merge":
            yield "This branch must not contain merge commits."
        if kind == "required_signatures" and (method == "rebase" or _has_unsigned_commits(pull)):
            yield "Commits must have verified signatures."  # GitHub cannot sign what it rebases.
        if _approvals(pull) < (needed := parameters.get("required_approving_review_count", 0)):
            yield f"At least {needed} approving review is required by reviewers with write access."
    for name in sorted(required - _passed(pull)):
        yield f'Required status check "{name}" has not succeeded.'


def _has_unsigned_commits(pull: Pull) -> bool:
    commits = pull.repo.git.log(f"{pull.repo.branches[pull.base]}..{pull.head_sha}")
    return any(commit.sha not in pull.repo.signed for commit in commits)


def _approvals(pull: Pull) -> int:
    latest = {review.user: review.state for review in pull.reviews if review.state != "COMMENTED"}
    writers = (user for user in latest if pull.repo.role(user) in ("write", "maintain", "admin"))
    return sum(latest[user] == "APPROVED" for user in writers)


def _passed(pull: Pull) -> set[str]:
    repo, sha = pull.repo, pull.head_sha
    results = {c.name: c.conclusion for suite in repo.suites if suite.sha == sha for c in suite.latest}
    results |= {status.context: status.state for status in repo.statuses if status.sha == sha}
    return {name for name, result in results.items() if result in ("success", "neutral", "skipped")}


def _join(pull: Pull, method: str, author: Signature, github: Signature) -> str:
    git, base = pull.repo.git, pull.repo.branches[pull.base]
    if method == "squash":
        subjects = "\n\n".join(f"* {commit.message}" for commit in git.log(f"{base}..{pull.head_sha}"))
        parents, message = [base], f"{pull.title} (#{pull.number})\n\n{subjects}"
        author = pull.user.signature(author.date)
    else:
        source = f"{pull.head_repo.owner.login}/{pull.head}"
        parents, message = (
            [base, pull.head_sha],
            f"Merge pull request #{pull.number} from {source}\n\n{pull.title}",
        )
    sha = git.write_commit(git.commit(str(pull.merge_commit_sha)).tree, parents, message, author, github)
    pull.repo.signed.add(sha)
    return sha


def _rebase(pull: Pull, github: Signature) -> str | None:
    git = pull.repo.git
    tip: str | None = pull.repo.branches[pull.base]
    for commit in git.log("--no-merges", f"{tip}..{pull.head_sha}"):
        tip = tip and git.cherry_pick(commit, tip, github)
    return tip
