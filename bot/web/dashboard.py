"""The pages under /dashboard."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from heapq import nlargest
from itertools import product
from typing import Any

from flask import Blueprint, Response, make_response, redirect, render_template, request, url_for
from redis import Redis
from werkzeug.exceptions import NotFound

from bot.features.dashboard.published import (
    Overview,
    case_rows,
    failure_rows,
    gene_page,
    gene_rows,
    is_lesson,
    model_outage,
    overview_of,
    overviews,
    replays,
)
from bot.kernel.memory.assets import Gene, Outcome, Transition
from bot.kernel.memory.tally import OUTCOMES
from bot.queue import Cache, Jobs
from bot.web.admin import CHALLENGE, Admin
from bot.web.figures import Chart, by_group, days_of, group_of, recurring, total_of
from bot.web.listing import Listing, here

PERIODS = {"30": "30 days", "90": "90 days", "365": "12 months", "all": "All time"}
MOST_RECURRING, LATEST = 10, 8
GLOBALS = {"periods": PERIODS, "outcomes": OUTCOMES, "here": here, "by_group": by_group, "group_of": group_of}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def blueprint(admin: Admin, redis: Redis, *, paused: bool) -> Blueprint:
    routes = Blueprint("dashboard", __name__, url_prefix="/dashboard")
    routes.record_once(lambda state: state.app.jinja_env.globals.update(GLOBALS))
    routes.add_app_template_filter(product, "product")
    routes.context_processor(lambda: {"all_paused": paused})
    cache, jobs = Cache(redis), Jobs(redis)
    _guard(routes, admin)

    def repository_or_404(repository: int) -> Overview:
        if overview := overview_of(cache, repository):
            return overview
        raise NotFound("Evo has no overview of this repository. The next sweep may bring one.")

    @routes.get("", strict_slashes=False)
    def home() -> str:
        every = overviews(cache)
        return render_template(
            "dashboard/home.html",
            repositories=[(each, total_of(days_of([each], _period()[1]))) for each in every],
            names={each.repository: each.name for each in every},
            outage=model_outage(cache),
            queue=jobs.counts(),
            failed=jobs.failed(),
            **_figures(every),
        )

    @routes.get("/repositories/<int:repository>")
    def repository(repository: int) -> str:
        overview = repository_or_404(repository)
        return render_template(
            "dashboard/repository.html",
            repository=overview,
            **_figures([overview]),
            **_listings(cache, overview),
        )

    @routes.get("/repositories/<int:repository>/genes/<gene>")
    def gene(repository: int, gene: str) -> str:
        overview = repository_or_404(repository)
        if not (page := gene_page(cache, overview, gene)):
            raise NotFound("This repository has no such gene. It may have been joined to another.")
        return render_template(
            "dashboard/gene.html",
            repository=overview,
            page=page,
            gene=page.gene,
            history=_history(page.gene),
            replays=Counter(replays(page.gene)),
            is_lesson=is_lesson,
            urls={each.name: each.url for each in overviews(cache)},
            copies=Counter(outcome.repository for outcome in page.gene.outcomes if outcome.repository),
        )

    return routes


def _guard(routes: Blueprint, admin: Admin) -> None:
    """A stranger gets the sign-in form at whatever address they asked for, and returns there after it."""

    @routes.before_request
    def admit() -> Response | None:
        if admin.is_present() or request.endpoint in ("dashboard.session", "dashboard.reloaded"):
            return None
        return _sign_in_form(request.full_path.rstrip("?") if request.method == "GET" else "", wrong=False)

    @routes.post("/session")
    def session() -> Response:
        target = request.form.get("next", "")
        if not (target.startswith("/dashboard") and target.isprintable()):
            target = url_for(".home")
        if not admin.accepts(request.form.get("token", "")):
            return _sign_in_form(target, wrong=True)
        response = make_response(redirect(target, 303))
        admin.sign_in(response)
        return response

    @routes.get("/session")
    @routes.get("/sign-out")
    def reloaded() -> Response:
        return make_response(redirect(url_for(".home"), 303))

    @routes.post("/sign-out")
    def sign_out() -> Response:
        response = make_response(redirect(url_for(".home"), 303))
        admin.sign_out(response)
        return response

    @routes.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _sign_in_form(target: str, *, wrong: bool) -> Response:
    return make_response(
        render_template("dashboard/sign_in.html", target=target, wrong=wrong), 401, CHALLENGE
    )


def _period() -> tuple[str, date]:
    name = request.args.get("days", "")
    if name in PERIODS and name != "all":
        return name, datetime.now(UTC).date() - timedelta(days=int(name) - 1)
    return "all", date.min


def _figures(shown: list[Overview]) -> dict[str, Any]:
    period, since = _period()
    days = days_of(shown, since)
    cases = sorted(((each, case) for each in shown for case in each.open_cases), key=lambda pair: pair[1].at)
    latest = ((each, row) for each in shown for row in each.latest)
    return {
        "period": period,
        "tally": total_of(days),
        "chart": Chart.of(days, datetime.now(UTC).date()),
        "recurring": recurring(shown, since)[:MOST_RECURRING],
        "latest": nlargest(LATEST, latest, key=lambda pair: pair[1].started),
        "halted": [each for each in shown if each.stopped or each.paused is not None],
        "waiting": [pair for pair in cases if pair[1].approval]
        + [p for p in cases if p[1].result == "ready"],
        "working": [pair for pair in cases if not pair[1].approval and pair[1].result == "open"],
    }


def _listings(cache: Cache, overview: Overview) -> dict[str, Listing[Any]]:
    genes = gene_rows(cache, overview)
    genes.sort(key=lambda row: (row.state in ("revoked", "archived"), -row.successes, -row.last_used))
    return {
        "genes": Listing.of(
            "genes", genes, lambda row: row.state, lambda row: f"{row.id} {row.summary} {row.answers}"
        ),
        "failures": Listing.of(
            "failures",
            failure_rows(cache, overview),
            lambda row: row.outcome,
            lambda row: f"{row.error} {row.branch} #{row.pull or ''} {row.why}",
        ),
        "cases": Listing.of(
            "cases",
            case_rows(cache, overview),
            lambda row: row.result,
            lambda row: f"{row.id} {row.title} #{row.pull or ''} {row.reason}",
        ),
    }


def _history(gene: Gene) -> list[Transition | Outcome]:
    """Newest first. At one instant, a gene is born, then has an outcome, and then moves because of it."""
    entries: list[Transition | Outcome] = [gene.history[0], *gene.outcomes, *gene.history[1:]]
    return sorted(entries, key=lambda entry: entry.at)[::-1]
