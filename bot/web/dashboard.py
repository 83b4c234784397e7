"""The pages under /dashboard."""

import math
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from typing import Any

from flask import Blueprint, Response, make_response, redirect, render_template, request, url_for
from redis import Redis
from werkzeug.exceptions import NotFound

from bot.features.dashboard.published import GeneRow, Overview, gene_page, gene_rows, overview_of, overviews
from bot.kernel.memory.assets import Gene, Outcome, Transition
from bot.queue import Cache, Jobs
from bot.web.admin import CHALLENGE, Admin
from bot.web.figures import Chart, Totals, days_of
from bot.web.wording import FILTERS

PERIODS = {"30": "30 days", "90": "90 days", "365": "12 months", "all": "All time"}
GENES_PER_PAGE = 50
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
    routes.record_once(lambda state: state.app.jinja_env.filters.update(FILTERS))
    routes.context_processor(lambda: {"all_paused": paused, "periods": PERIODS})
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
            repositories=[(each, Totals.of(days_of([each], *_period()[1:]))) for each in every],
            names={each.repository: each.name for each in every},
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
            latest_cases=[(overview, case) for case in overview.latest_cases],
            **_figures([overview]),
            **_catalogue(gene_rows(cache, overview)),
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
            copies=Counter(outcome.repository for outcome in page.gene.outcomes if outcome.repository),
        )

    @routes.errorhandler(NotFound)
    def missing(error: NotFound) -> tuple[str, int]:
        return render_template("dashboard/missing.html", reason=error.description), 404

    return routes


def _guard(routes: Blueprint, admin: Admin) -> None:
    """A stranger gets the sign-in form at whatever address they asked for, and returns there after it."""

    @routes.before_request
    def admit() -> Response | None:
        if admin.is_present() or request.endpoint == "dashboard.session":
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


def _period() -> tuple[str, date, date]:
    name, today = request.args.get("days", ""), datetime.now(UTC).date()
    if name in PERIODS and name != "all":
        return name, today - timedelta(days=int(name) - 1), today
    return "all", date.min, today


def _figures(shown: list[Overview]) -> dict[str, Any]:
    period, since, today = _period()
    days = days_of(shown, since, today)
    open_cases = [(each, case) for each in shown for case in each.open_cases]
    return {
        "period": period,
        "totals": Totals.of(days),
        "chart": Chart.of(days, today),
        "open_cases": sorted(open_cases, key=lambda pair: pair[1].opened, reverse=True),
    }


def _catalogue(rows: list[GeneRow]) -> dict[str, Any]:
    query, state = request.args.get("q", "").strip(), request.args.get("state", "")
    found = [
        row
        for row in rows
        if state in ("", row.state) and query.casefold() in f"{row.id} {row.summary}".casefold()
    ]
    found.sort(key=lambda row: (row.state in ("revoked", "archived"), -row.successes, -row.last_used))
    pages = max(1, math.ceil(len(found) / GENES_PER_PAGE))
    page = min(max(1, request.args.get("page", 1, type=int)), pages)
    return {
        "genes": found[(page - 1) * GENES_PER_PAGE : page * GENES_PER_PAGE],
        "states": Counter(row.state for row in rows),
        "query": query,
        "state": state,
        "page": page,
        "pages": pages,
    }


def _history(gene: Gene) -> list[Transition | Outcome]:
    """Newest first. At one instant, a gene is born, then has an outcome, and then moves because of it."""
    entries: list[Transition | Outcome] = [gene.history[0], *gene.outcomes, *gene.history[1:]]
    return sorted(entries, key=lambda entry: entry.at)[::-1]
