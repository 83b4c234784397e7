"""Workflow runs, their jobs, logs and artifacts."""

import secrets
import time
from functools import partial

from flask import Response, request

from bot.playground.actions import workflow
from bot.playground.api.checks import listed
from bot.playground.api.routing import Call, Routes, asked, by_id, moment, optional, page, required, visible
from bot.playground.shapes import checks
from bot.playground.state import Json, Refused, Run, not_found

routes = Routes(__name__)
READ, WRITE = "actions:read", "actions:write"
MAX_FILTERED = 1000
DOWNLOAD_SECONDS = 60


def _download(call: Call, content: bytes) -> Response:
    """A redirect to another origin, good for a minute."""
    key = secrets.token_urlsafe()
    call.hub.downloads[key] = time.time() + DOWNLOAD_SECONDS, content
    return Response(status=302, headers={"Location": f"{call.hub.storage_url}/{key}"})


def _created_in_range(run: Run) -> bool:
    created, wanted = run.created_at.replace(microsecond=0), request.args.get("created", "*..*")
    bounds = (
        f"{wanted[2:]}..*" if wanted[:2] == ">=" else f"*..{wanted[2:]}" if wanted[:2] == "<=" else wanted
    )
    first, _, last = bounds.partition("..")
    return (first == "*" or created >= moment(first)) and (last == "*" or created <= moment(last))


@routes.for_repo("GET /actions/runs", READ)
@routes.for_repo("GET /actions/workflows/<file>/runs", READ)
def list_runs(call: Call, file: str = "") -> object:
    path = f"{workflow.FOLDER}/{file}"
    if file and path not in call.repo.workflow_ids and not call.repo.git.read(call.repo.default_branch, path):
        raise not_found()

    def wanted(run: Run) -> bool:
        suite = run.suite
        where = asked("head_sha", suite.sha) and asked("branch", suite.branch) and asked("event", run.event)
        return (
            where
            and (not file or run.path == path)
            and (asked("status", suite.status) or asked("status", suite.conclusion))
            and _created_in_range(run)
        )

    found = sorted(filter(wanted, visible(call.repo.runs)), key=lambda run: run.created_at, reverse=True)
    filtered = request.args.keys() - {"page", "per_page"}
    return page(found[:MAX_FILTERED] if filtered else found, checks.run, "workflow_runs")


@routes.for_repo("GET /actions/runs/<int:number>", READ)
def get_run(call: Call, number: int) -> Json:
    return checks.run(by_id(call.repo.runs, number))


@routes.for_repo("GET /actions/runs/<int:number>/jobs", READ)
def list_jobs(call: Call, number: int) -> object:
    run = by_id(call.repo.runs, number)
    return page(listed(run.suite), partial(checks.job, run), "jobs")


@routes.for_repo("GET /actions/jobs/<int:number>", READ)
def get_job(call: Call, number: int) -> Json:
    runs = {check: run for run in call.repo.runs for check in run.suite.checks}
    job = by_id(list(runs), number)
    return checks.job(runs[job], job)


@routes.for_repo("GET /actions/jobs/<int:number>/logs", READ, role="read")
def download_log(call: Call, number: int) -> Response:
    job = by_id([check for run in call.repo.runs for check in run.suite.checks], number)
    if job.log_expired:
        raise Refused(410, "Server Error")
    if job.log is None:
        raise not_found()
    return _download(call, job.log.encode())


@routes.for_repo("POST /actions/runs/<int:number>/rerun-failed-jobs", WRITE)
def rerun_failed_jobs(call: Call, number: int) -> object:
    call.hub.actions.rerun_failed(by_id(call.repo.runs, number))
    return {}, 201


@routes.for_repo("POST /actions/workflows/<file>/dispatches", WRITE)
def dispatch(call: Call, file: str) -> object:
    repo, path = call.repo, f"{workflow.FOLDER}/{file}"
    if repo.git.read(repo.default_branch, path) is None:  # the file must be on the default branch
        raise not_found()
    branch = required("ref", str).removeprefix("refs/heads/")
    call.hub.actions.dispatch(repo, call.sender, path, branch, optional("inputs", dict) or {})
    return None, 204


@routes.for_repo("GET /actions/runs/<int:number>/artifacts", READ)
def list_artifacts(call: Call, number: int) -> object:
    found = [artifact for artifact in by_id(call.repo.runs, number).artifacts if asked("name", artifact.name)]
    return page(found, partial(checks.artifact, call.repo), "artifacts")


@routes.for_repo("GET /actions/artifacts/<int:number>/zip", READ, role="read")
def download_artifact(call: Call, number: int) -> Response:
    artifacts = [artifact for run in call.repo.runs for artifact in run.artifacts]
    return _download(call, by_id(artifacts, number).archive)
