"""Pull requests, up to the merge."""

import re
from collections.abc import Sequence

from bot.playground import issues, reviews
from bot.playground.bare import ZERO
from bot.playground.hub import Hub
from bot.playground.shapes import threads
from bot.playground.state import Account, Pull, Refused, Repo, Review, ReviewComment, invalid

_CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)", re.IGNORECASE)


def open_pull(
    hub: Hub,
    repo: Repo,
    user: Account,
    *,
    head_repo: Repo,
    head: str,
    base: str,
    title: str,
    body: str | None,
    draft: bool,
) -> Pull:
    issues.check_text("PullRequest", title, body)
    if draft and not repo.drafts:
        raise invalid("PullRequest", "Draft pull requests are not supported in this repository.")
    _check_ends(repo, head_repo, head, base)
    now = hub.clock.now()
    pull = Pull(
        repo=repo,
        number=len(repo.issues) + 1,
        user=user,
        title=title,
        body=body,
        head_repo=head_repo,
        head=head,
        base=base,
        draft=draft,
        created_at=now,
        updated_at=now,
    )
    _compare(hub, pull)
    repo.issues.append(pull)
    issues.announce(hub, pull, user, "opened")
    return pull


def _check_ends(repo: Repo, head_repo: Repo, head: str, base: str) -> None:
    for field, owner, branch in (("base", repo, base), ("head", head_repo, head)):
        if branch not in owner.branches:
            raise Refused(
                422, "Validation Failed", {"resource": "PullRequest", "field": field, "code": "invalid"}
            )
    ends = (head_repo, head, base)
    if any(pull.state == "open" and (pull.head_repo, pull.head, pull.base) == ends for pull in repo.pulls):
        raise invalid("PullRequest", f"A pull request already exists for {head_repo.owner.login}:{head}.")
    fork_point = repo.git.merge_base(repo.branches[base], head_repo.branches[head])
    if not fork_point:
        raise invalid("PullRequest", f"The {head} branch has no history in common with {base}")
    if fork_point == head_repo.branches[head]:
        raise invalid("PullRequest", f"No commits between {base} and {head}")


def _compare(hub: Hub, pull: Pull) -> None:
    git = pull.repo.git
    pull.head_sha, pull.base_sha = pull.head_repo.branches[pull.head], pull.repo.branches[pull.base]
    pull.fork_point = git.merge_base(pull.base_sha, pull.head_sha) or pull.base_sha
    pull.commits = len(git.log(f"{pull.base_sha}..{pull.head_sha}"))
    rows = git.text("diff", "--numstat", "--no-renames", "-z", pull.fork_point, pull.head_sha).split("\0")[
        :-1
    ]
    counts = (row.split("\t", 2) for row in rows)
    pull.lines = [
        (int(added.strip("-") or 0), int(gone.strip("-") or 0), path) for added, gone, path in counts
    ]
    git.set_ref(f"refs/pull/{pull.number}/head", pull.head_sha)
    try_merge(hub, pull)


def try_merge(hub: Hub, pull: Pull) -> None:
    """Bring the throwaway merge at refs/pull/N/merge up to date. A conflict leaves none."""
    git, parents = pull.repo.git, (pull.repo.branches[pull.base], pull.head_sha)
    if pull.merge_commit_sha and git.commit(pull.merge_commit_sha).parents == parents:
        return
    tree, github = git.merged_tree(*parents), hub.account("web-flow").signature(hub.clock.now())
    message = f"Merge {parents[1]} into {parents[0]}"
    pull.merge_commit_sha = tree and git.write_commit(tree, parents, message, github, github)
    git.set_ref(f"refs/pull/{pull.number}/merge", pull.merge_commit_sha or ZERO)


def follow(hub: Hub, repo: Repo, branch: str, sender: Account) -> None:
    """Let the open pull requests from or to a branch follow its move or deletion."""
    tip = repo.branches.get(branch)
    for pull in repo.pulls + (repo.parent.pulls if repo.parent else []):
        is_head, is_base = (
            (pull.head_repo, pull.head) == (repo, branch),
            (pull.repo, pull.base) == (repo, branch),
        )
        if pull.state != "open" or not (is_head or is_base):
            continue
        with pull.repo.lock:
            if not tip:
                issues.close(hub, pull, sender)
            elif is_head:
                _synchronize(hub, pull, sender)
            elif repo.git.merge_base(tip, pull.head_sha) == pull.head_sha:
                mark_merged(hub, pull, sender, tip)


def _synchronize(hub: Hub, pull: Pull, sender: Account) -> None:
    before = pull.head_sha
    _compare(hub, pull)
    if pull.repo.git.merge_base(before, pull.head_sha) != before:
        pull.force_pushes.append((before, pull.head_sha, hub.clock.now()))
    if pull.commits:
        issues.announce(hub, pull, sender, "synchronize", before=before, after=pull.head_sha)
    else:  # GitHub closes a pull request whose head is reset to its base
        issues.close(hub, pull, sender)


def mark_merged(hub: Hub, pull: Pull, sender: Account, sha: str) -> None:
    repo = pull.repo
    pull.merged_by, pull.merge_commit_sha = sender, sha
    repo.git.set_ref(f"refs/pull/{pull.number}/merge", ZERO)
    issues.close(hub, pull, sender)
    if pull.base == repo.default_branch:
        numbers = {int(number) for number in _CLOSING.findall(pull.body or "")}
        for issue in repo.issues:
            if issue.number in numbers and not isinstance(issue, Pull):
                issues.close(hub, issue, sender)


def retarget(hub: Hub, pull: Pull, sender: Account, base: str) -> None:
    if base == pull.base:
        return
    if pull.state != "open":
        raise invalid("PullRequest", "Cannot change the base branch of a closed pull request.")
    _check_ends(pull.repo, pull.head_repo, pull.head, base)
    changes = {"base": {"ref": {"from": pull.base}, "sha": {"from": pull.base_sha}}}
    pull.base = base
    _compare(hub, pull)
    issues.announce(hub, pull, sender, "edited", changes=changes)


def reopen(hub: Hub, pull: Pull, sender: Account) -> None:
    if pull.state == "open":
        return
    if pull.merged or pull.head_repo.branches.get(pull.head) != pull.head_sha:
        raise invalid(
            "PullRequest", f"state cannot be changed. The {pull.head} branch was merged, moved or deleted."
        )
    _check_ends(pull.repo, pull.head_repo, pull.head, pull.base)
    _compare(hub, pull)
    issues.reopen(hub, pull, sender)


def set_draft(hub: Hub, pull: Pull, sender: Account, draft: bool) -> None:
    if pull.state != "open" or (draft and not pull.repo.drafts):
        raise Refused(422, "This pull request cannot change between draft and ready")
    if pull.draft != draft:
        pull.draft = draft
        issues.announce(hub, pull, sender, "converted_to_draft" if draft else "ready_for_review")


def review(
    hub: Hub,
    pull: Pull,
    user: Account,
    state: str,
    body: str,
    comments: Sequence[ReviewComment] = (),
    commit: str | None = None,
) -> Review:
    if user is pull.user and state != "COMMENTED":
        raise invalid("PullRequestReview", "Can not approve or request changes on your own pull request")
    commit = commit or pull.head_sha
    if commit not in (each.sha for each in pull.repo.git.log(f"{pull.fork_point}..{pull.head_sha}")):
        raise invalid("PullRequestReview", "The commitOID is not part of the pull request")
    for comment in comments:
        reviews.check_place(pull, commit, comment)
    now = pull.updated_at = hub.clock.now()
    record = Review(user, state, body, commit, list(comments), created_at=now)
    pull.reviews.append(record)
    shape = threads.review(pull, record) | {"state": state.lower()}  # lower case in webhooks only
    payload = {"action": "submitted", "review": shape, "pull_request": threads.listed_pull(pull)}
    hub.webhooks.emit(pull.repo, "pull_request_review", user, payload)
    return record
