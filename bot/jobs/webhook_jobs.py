"""From a webhook to jobs. An event only says where to look, and the job reads what is there now."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bot.kernel import commands
from bot.queue import Job, Priority

Payload = Mapping[str, Any]
Hint = tuple[str, Priority, dict[str, Any]]

STORE, FIXER = "evolution", "/evo-fixer.yml"
LONGEST_ISSUE = 12_000


def jobs_for(event: str, payload: Payload) -> list[Job]:
    """Whatever is irrelevant, or not in the shape that GitHub documents, gives none."""
    try:
        installation = int(payload["installation"]["id"])
        if event in ("installation", "installation_repositories"):
            return list(_installed(installation, payload))
        hints = READERS[event](payload)
        return [
            Job(kind, installation, int(payload["repository"]["id"]), args, rank)
            for kind, rank, args in hints
        ]
    except (KeyError, TypeError, ValueError, AttributeError):
        return []


def is_read(event: str, action: str | None) -> bool:
    """Whether a delivery of this kind can give a job."""
    if event in ("workflow_run", "check_run"):
        return action == "completed"
    return event in READERS or event in ("installation", "installation_repositories")


def _installed(installation: int, payload: Payload) -> Iterator[Job]:
    if payload["action"] == "deleted":
        yield Job("uninstall", installation, 0)
    elif payload["action"] in ("created", "unsuspend", "added"):
        yield Job("welcome", installation, 0)
    for removed in payload.get("repositories_removed") or ():
        yield Job("forget", installation, int(removed["id"]))


def _branch(payload: Payload, name: str, **args: Any) -> Iterator[Hint]:
    if name != STORE and not name.startswith("gh-readonly-queue/"):
        default = name == payload["repository"].get("default_branch")
        yield (
            "branch",
            Priority.RED_DEFAULT_BRANCH if default else Priority.RED_PULL_REQUEST,
            {"name": name, **args},
        )


def _workflow_run(payload: Payload) -> Iterator[Hint]:
    run = payload["workflow_run"]
    if payload["action"] != "completed":
        return
    if run["event"] == "workflow_dispatch" and FIXER in run["path"]:
        case = run["display_title"].split()[-1].partition(".")[0]
        yield "subject", Priority.RED_PULL_REQUEST, {"key": case.rpartition("-")[0]}
    elif run["event"] in ("schedule", "workflow_dispatch"):
        if run["head_branch"] == payload["repository"]["default_branch"]:
            yield from _branch(payload, run["head_branch"], routine=False)
    elif run["event"] not in ("push", "pull_request"):
        return
    elif run["head_branch"] and (run["head_repository"] or {}).get("id") == payload["repository"]["id"]:
        routine = run["conclusion"] == "success" and run.get("run_attempt", 1) == 1
        yield from _branch(payload, run["head_branch"], routine=routine)
    else:
        yield "commit", Priority.RED_PULL_REQUEST, {"sha": run["head_sha"]}


def _check_run(payload: Payload) -> Iterator[Hint]:
    """Actions' jobs are left to the end of their run, so that a matrix is one look."""
    check = payload["check_run"]
    if payload["action"] == "completed" and (check.get("app") or {}).get("slug") != "github-actions":
        yield "commit", Priority.RED_PULL_REQUEST, {"sha": check["head_sha"]}


def _status(payload: Payload) -> Iterator[Hint]:
    if payload["state"] != "pending":
        yield "commit", Priority.RED_PULL_REQUEST, {"sha": payload["sha"]}


def _push(payload: Payload) -> Iterator[Hint]:
    """CI's own events follow most pushes. These are the ones that matter without them."""
    if not payload["ref"].startswith("refs/heads/"):
        return
    name, repository = payload["ref"].removeprefix("refs/heads/"), payload["repository"]
    is_evos, by_person = name.startswith("evo/"), payload["sender"]["type"] != "Bot"
    if name == repository["default_branch"]:
        yield "pushed", Priority.RED_DEFAULT_BRANCH, {}
    elif (by_person and (payload["deleted"] or is_evos)) or (payload.get("forced") and not is_evos):
        yield from _branch(payload, name, routine=True)


def _pull_request(payload: Payload) -> Iterator[Hint]:
    pull, action = payload["pull_request"], payload["action"]
    by_evo = payload["sender"]["type"] == "Bot" and pull["head"]["ref"].startswith("evo/")
    if action in ("closed", "reopened", "ready_for_review") and (not by_evo or pull["merged_at"]):
        yield "pull", Priority.COMMAND, {"number": pull["number"]}


def _review(payload: Payload) -> Iterator[Hint]:
    if payload["action"] == "submitted" and payload["pull_request"]["head"]["ref"].startswith("evo/"):
        yield "pull", Priority.COMMAND, {"number": payload["pull_request"]["number"]}


def _issues(payload: Payload) -> Iterator[Hint]:
    """The text goes along, because only the event shows what its sender saw."""
    issue = payload["issue"]
    if payload["action"] == "closed" and payload["sender"]["type"] != "Bot":
        yield "subject", Priority.ISSUE, {"key": f"issue-{issue['number']}"}
    elif payload["action"] in ("labeled", "opened") and issue["labels"]:
        text = f"{issue['title']}\n\n{issue['body'] or ''}"[:LONGEST_ISSUE]
        yield (
            "issue",
            Priority.ISSUE,
            {"number": issue["number"], "sender": payload["sender"]["login"], "text": text},
        )


def _issue_comment(payload: Payload) -> Iterator[Hint]:
    comment, issue = payload["comment"], payload["issue"]
    if (
        payload["action"] == "created"
        and comment["user"]["type"] != "Bot"
        and "/evo" in comment["body"].lower()
    ):
        said = [[command.name, command.argument] for command in commands.parse(comment["body"])]
        text = (
            None
            if issue.get("pull_request")
            else f"{issue['title']}\n\n{issue['body'] or ''}"[:LONGEST_ISSUE]
        )
        if said:
            yield "comment", Priority.COMMAND, {"comment": comment["id"], "said": said, "text": text}


def _repository(payload: Payload) -> Iterator[Hint]:
    yield "forget" if payload["action"] == "deleted" else "sweep", Priority.BACKGROUND, {}


READERS: dict[str, Callable[[Payload], Iterator[Hint]]] = {
    "check_run": _check_run,
    "issue_comment": _issue_comment,
    "issues": _issues,
    "pull_request": _pull_request,
    "pull_request_review": _review,
    "push": _push,
    "repository": _repository,
    "status": _status,
    "workflow_run": _workflow_run,
}
