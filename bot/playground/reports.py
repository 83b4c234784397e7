"""What CI reports on a commit: check suites, check runs and commit statuses."""

from bot.playground.shapes import checks, commits
from bot.playground.state import Account, Check, Clock, Json, Repo, Status, Suite
from bot.playground.webhooks import Webhooks

WORST_FIRST = ("action_required", "failure", "timed_out", "cancelled", "success", "neutral", "skipped")


class Reports:
    def __init__(self, webhooks: Webhooks, clock: Clock) -> None:
        self._webhooks, self._clock = webhooks, clock

    def open_check(self, suite: Suite, name: str, *, job: str = "", attempt: int = 1) -> Check:
        check = Check(suite, name, job=job, attempt=attempt, created_at=self._clock.now())
        with suite.repo.lock:
            suite.checks.append(check)
            self._announce(check, "created")
        return check

    def start_check(self, check: Check) -> None:
        with check.suite.repo.lock:
            check.status = check.suite.status = "in_progress"
            check.started_at = self._clock.now()

    def finish_check(self, check: Check, conclusion: str) -> None:
        with check.suite.repo.lock:
            check.status, check.conclusion, check.completed_at = "completed", conclusion, self._clock.now()
            self._announce(check, "completed")

    def finish_suite(self, suite: Suite) -> None:
        with suite.repo.lock:
            seen = {check.counts_as for check in suite.latest}
            suite.conclusion = next(
                (conclusion for conclusion in WORST_FIRST if conclusion in seen), "failure"
            )
            suite.status, suite.updated_at = "completed", self._clock.now()
            payload = {"action": "completed", "check_suite": checks.suite(suite)}
            self._webhooks.emit(suite.repo, "check_suite", suite.app.bot, payload)

    def set_status(
        self, repo: Repo, creator: Account, sha: str, context: str, state: str, description: str | None
    ) -> Status:
        status = Status(sha, context, state, description, creator, created_at=self._clock.now())
        repo.statuses.append(status)
        payload: Json = {
            **{key: value for key, value in checks.status(repo, status).items() if key != "creator"},
            "sha": sha,
            "name": repo.full_name,
            "commit": commits.commit(repo, repo.git.commit(sha)),
            "branches": [
                commits.short_branch(repo, name) for name, tip in repo.branches.items() if tip == sha
            ],
        }
        self._webhooks.emit(repo, "status", creator, payload)
        return status

    def _announce(self, check: Check, action: str) -> None:
        shape = checks.check_run(check) | {"check_suite": checks.simple_suite(check.suite)}
        payload = {"action": action, "check_run": shape}
        self._webhooks.emit(check.suite.repo, "check_run", check.suite.app.bot, payload)
