"""Pull requests, their reviews, and the merge button."""

from functools import partial

from flask import request

from bot.playground import merges, pulls
from bot.playground.api.issues import edit, selected
from bot.playground.api.routing import Call, Routes, asked, optional, page, required, visible
from bot.playground.shapes import commits, threads
from bot.playground.state import Json, Pull, Refused, ReviewComment, invalid

routes = Routes(__name__)
READ, WRITE = "pull_requests:read", "pull_requests:write"
REVIEW_STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


@routes.for_repo("GET /pulls", READ)
def list_pulls(call: Call) -> object:
    def wanted(pull: Pull) -> bool:
        unqualified = ":" not in request.args.get("head", "")  # GitHub ignores a head without its owner
        return asked("base", pull.base) and (
            unqualified or asked("head", f"{pull.head_repo.owner.login}:{pull.head}")
        )

    return page(list(filter(wanted, selected(visible(call.repo.pulls)))), threads.listed_pull)


@routes.for_repo("POST /pulls", WRITE, role="read")
def create_pull(call: Call) -> object:
    owner, _, head = required("head", str).rpartition(":")
    network = [repo for repo in list(call.hub.repos.values()) if call.repo in (repo, repo.parent)]
    head_repo = next((repo for repo in network if repo.owner.login == (owner or call.repo.owner.login)), None)
    if not head_repo:
        raise Refused(
            422, "Validation Failed", {"resource": "PullRequest", "field": "head", "code": "invalid"}
        )
    pull = pulls.open_pull(
        call.hub,
        call.repo,
        call.sender,
        head_repo=head_repo,
        head=head,
        base=required("base", str),
        title=required("title", str),
        body=optional("body", str),
        draft=bool(optional("draft", bool)),
    )
    return threads.pull(pull), 201


@routes.for_repo("GET /pulls/<int:number>", READ)
def get_pull(call: Call, number: int) -> Json:
    pull = call.pull(number)
    if pull.state == "open":
        pulls.try_merge(call.hub, pull)
    return threads.pull(pull, computed=True)


@routes.for_repo("PATCH /pulls/<int:number>", WRITE, role="read")
def update_pull(call: Call, number: int) -> Json:
    pull = call.pull(number)
    edit(call, pull)
    pulls.retarget(call.hub, pull, call.sender, optional("base", str) or pull.base)
    return threads.pull(pull)


@routes.for_repo("PUT /pulls/<int:number>/merge", "contents:write")
def merge_pull(call: Call, number: int) -> Json:
    pull = call.pull(number)
    if optional("sha", str) not in (None, pull.head_sha):
        raise Refused(409, "Head branch was modified. Review and try the merge again.")
    sha = merges.merge(call.hub, pull, call.sender, optional("merge_method", str) or "merge")
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}


@routes.for_repo("GET /pulls/<int:number>/commits", READ)
def list_commits(call: Call, number: int) -> object:
    pull = call.pull(number)
    listed = call.repo.git.log(f"{pull.base_sha}..{pull.head_sha}")[:250]
    return page(listed, partial(commits.commit, call.repo))


@routes.for_repo("GET /pulls/<int:number>/files", READ)
def list_files(call: Call, number: int) -> object:
    pull = call.pull(number)
    return page(pull.lines, lambda row: commits.changed_file(call.repo, pull.fork_point, pull.head_sha, *row))


@routes.for_repo("GET /commits/<sha>/pulls", READ)
def list_for_commit(call: Call, sha: str) -> object:
    """Open or merged pull requests that hold the commit. Those from forks are missed."""
    sha = call.commit(sha)

    def holds(pull: Pull) -> bool:
        if pull.head_repo is not call.repo or not (pull.merged or pull.state == "open"):
            return False
        own = [commit.sha for commit in call.repo.git.log(f"{pull.fork_point}..{pull.head_sha}")]
        landed = call.repo.git.log(f"{pull.base_sha}..{pull.merge_commit_sha}") if pull.merged else []
        return sha in own or any(commit.sha == sha for commit in landed)

    return page(list(filter(holds, call.repo.pulls)), threads.listed_pull)


@routes.for_repo("GET /pulls/<int:number>/reviews", READ)
def list_reviews(call: Call, number: int) -> object:
    return page(call.pull(number).reviews, partial(threads.review, call.pull(number)))


@routes.for_repo("POST /pulls/<int:number>/reviews", WRITE, role="read")
def create_review(call: Call, number: int) -> Json:
    pull, state = call.pull(number), REVIEW_STATES.get(required("event", str))
    if not state:
        raise invalid("PullRequestReview", f"event must be one of {', '.join(REVIEW_STATES)}")
    body, now = optional("body", str) or "", call.hub.clock.now()
    if not body and state != "APPROVED":
        raise invalid("PullRequestReview", "body is required when the event is REQUEST_CHANGES or COMMENT")
    try:
        comments = [
            ReviewComment(each["path"], each["line"], each["body"], each.get("start_line"), created_at=now)
            for each in optional("comments", list) or []
        ]
    except (KeyError, TypeError) as error:
        raise invalid("PullRequestReview", "a comment needs path, line and body") from error
    review = pulls.review(call.hub, pull, call.sender, state, body, comments, optional("commit_id", str))
    return threads.review(pull, review)


@routes.for_repo("GET /pulls/<int:number>/comments", READ)
def list_review_comments(call: Call, number: int) -> object:
    pull = call.pull(number)
    found = [(review, comment) for review in pull.reviews for comment in review.comments]
    return page(found, lambda pair: threads.review_comment(pull, *pair))
