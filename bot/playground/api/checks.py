"""Check runs, check suites and commit statuses."""

from functools import partial

from flask import request

from bot.playground.api.routing import Call, Routes, asked, by_id, page
from bot.playground.shapes import accounts, checks
from bot.playground.state import Check, Json, Suite

routes = Routes(__name__)
MAX_SUITES = 1000
"""A commit's check runs are listed from its newest suites only."""


def _suites(call: Call, name: str) -> list[Suite]:
    sha = call.commit(name)
    return [suite for suite in call.repo.suites if suite.sha == sha]


def _check(call: Call, number: int) -> Check:
    return by_id([check for suite in call.repo.suites for check in suite.checks], number)


def listed(suite: Suite) -> list[Check]:
    """Earlier attempts are hidden unless the query asks for all."""
    return suite.checks if request.args.get("filter") == "all" else suite.latest


@routes.for_repo("GET /commits/<path:name>/check-runs", "checks:read")
def list_check_runs(call: Call, name: str) -> object:
    return _page_of_checks(_suites(call, name)[-MAX_SUITES:])


@routes.for_repo("GET /check-suites/<int:number>/check-runs", "checks:read")
def list_for_suite(call: Call, number: int) -> object:
    return _page_of_checks([by_id(call.repo.suites, number)])


def _page_of_checks(suites: list[Suite]) -> object:
    found = [check for suite in suites for check in listed(suite)]
    wanted = [check for check in found if asked("check_name", check.name) and asked("status", check.status)]
    return page(sorted(wanted, key=lambda check: -check.id), checks.check_run, "check_runs")


@routes.for_repo("GET /commits/<path:name>/check-suites", "checks:read")
def list_suites(call: Call, name: str) -> object:
    return page(_suites(call, name), checks.suite, "check_suites")


@routes.for_repo("GET /check-runs/<int:number>", "checks:read")
def get_check_run(call: Call, number: int) -> Json:
    return checks.check_run(_check(call, number))


@routes.for_repo("GET /check-runs/<int:number>/annotations", "checks:read")
def list_annotations(call: Call, number: int) -> object:
    check = _check(call, number)
    return page(check.annotations, partial(checks.annotation, check))


@routes.for_repo("GET /commits/<path:name>/status", "statuses:read")
def get_combined_status(call: Call, name: str) -> object:
    repo, sha = call.repo, call.commit(name)
    latest = list({status.context: status for status in repo.statuses if status.sha == sha}.values())
    states = {status.state for status in latest}
    return page(
        latest,
        partial(checks.status, repo),
        "statuses",
        state="failure"
        if states & {"error", "failure"}
        else "success"
        if states == {"success"}
        else "pending",
        sha=sha,
        repository=accounts.minimal_repository(repo),
        commit_url=f"{repo.url}/commits/{sha}",
        url=f"{repo.url}/commits/{sha}/status",
    )
