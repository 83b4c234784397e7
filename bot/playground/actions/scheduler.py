"""Starts the workflows that an event asks for, and takes each run through its jobs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from bot.playground.actions import workflow
from bot.playground.actions.expressions import Unsupported, expand, holds
from bot.playground.actions.runner import Runner, install_python
from bot.playground.actions.workflow import Trigger
from bot.playground.reports import Reports
from bot.playground.shapes import checks, threads
from bot.playground.state import Account, App, Check, Clock, Json, Pull, Refused, Repo, Run, Suite, new_id
from bot.playground.webhooks import Webhooks

RUNNERS = 2
_BROKEN = ("failure", "cancelled")


class Actions:
    """Runs go side by side; the jobs of one run go one after another."""

    def __init__(
        self, app: App, tools: Path, webhooks: Webhooks, clock: Clock, access: Callable[[Repo], Json]
    ) -> None:
        """`access` gives the part of the `github` context with which a run reads the API."""
        self._access = access
        self._app, self._tools, self._webhooks, self._clock = app, tools, webhooks, clock
        self._reports = Reports(webhooks, clock)
        self._pool = ThreadPoolExecutor(RUNNERS)
        self._active: list[Future[None]] = []
        self._held: dict[Repo, list[Run]] = {}
        self._stopping = threading.Event()
        install_python(tools)

    @property
    def idle(self) -> bool:
        """Held runs do not count. A fault of the playground's own surfaces here."""
        for future in [future for future in self._active if future.done()]:
            self._active.remove(future)
            future.result()
        return not self._active

    def hold(self, repo: Repo) -> None:
        self._held.setdefault(repo, [])

    def release(self, repo: Repo) -> None:
        with repo.lock:
            for run in self._held.pop(repo, []):
                self._active.append(self._pool.submit(self._execute, run))

    def stop(self) -> None:
        self._stopping.set()
        self._pool.shutdown(cancel_futures=True)

    def pushed(self, repo: Repo, sender: Account, branch: str, before: str | None, sha: str) -> None:
        if repo.parent or workflow.skips_ci(repo.git.commit(sha).message):  # forks start with Actions off
            return

        def paths() -> list[str]:
            start = before or repo.git.merge_base(repo.default_branch, sha)
            if start and start != sha:
                return repo.git.changed(start, sha)
            return [entry.path for entry in repo.git.entries(sha, "-r")]

        for path, definition in workflow.read_all(repo.git, sha).items():
            if workflow.starts(definition, Trigger("push", branch, paths)):
                self._start(self._suite(repo, repo, branch, sha), path, definition, "push", sender, {})

    def pull_changed(self, pull: Pull, sender: Account, action: str) -> None:
        repo, merge = pull.repo, pull.merge_commit_sha
        if not merge or workflow.skips_ci(repo.git.commit(pull.head_sha).message):  # no merge: a conflict
            return
        trigger = Trigger("pull_request", pull.base, lambda: [path for _, _, path in pull.lines], action)
        for path, definition in workflow.read_all(repo.git, merge).items():
            if workflow.starts(definition, trigger):
                suite = self._suite(repo, pull.head_repo, pull.head, pull.head_sha)
                event = {"action": action, "number": pull.number, "pull_request": threads.pull(pull)}
                self._start(suite, path, definition, "pull_request", sender, event, pull)

    def night_falls(self, repo: Repo, sender: Account) -> None:
        """Start each scheduled workflow of the default branch, whatever its cron line says."""
        branch = repo.default_branch
        for path, definition in workflow.read_all(repo.git, repo.branches[branch]).items():
            if "schedule" in definition.get("on", ()):
                suite = self._suite(repo, repo, branch, repo.branches[branch])
                self._start(suite, path, definition, "schedule", sender, {})

    def dispatch(self, repo: Repo, sender: Account, path: str, branch: str, inputs: Json) -> Run:
        sha = repo.branches.get(branch)
        if not sha:
            raise Refused(422, f"No ref found for: {branch}")
        definition = workflow.read_all(repo.git, sha).get(path)
        if not definition or "workflow_dispatch" not in definition["on"]:
            raise Refused(422, "Workflow does not have 'workflow_dispatch' trigger")
        declared = {
            name: spec or {} for name, spec in definition["on"]["workflow_dispatch"].get("inputs", {}).items()
        }
        if unexpected := sorted(inputs.keys() - declared.keys()):
            raise Refused(422, f"Unexpected inputs provided: {unexpected}")
        values = {name: inputs.get(name, spec.get("default")) for name, spec in declared.items()}
        for name, spec in declared.items():
            if spec.get("required") and values[name] is None:
                raise Refused(422, f"Required input '{name}' not provided")
        suite = self._suite(repo, repo, branch, sha)
        return self._start(suite, path, definition, "workflow_dispatch", sender, {"inputs": values})

    def rerun_failed(self, run: Run) -> None:
        """The failed jobs and those that need them run again; the rest carry over into the new attempt."""
        suite = run.suite
        if suite.status != "completed":
            raise Refused(403, "This workflow is already running")
        if not any(check.conclusion in _BROKEN for check in suite.latest):
            raise Refused(403, "This workflow run cannot be retried")
        again: set[str] = set()
        run.attempt, run.started_at = run.attempt + 1, self._clock.now()
        for key in workflow.job_order(run.definition):
            follows = again.intersection(workflow.listed(run.definition["jobs"][key].get("needs")))
            for check in [check for check in suite.latest if check.job == key]:
                if follows or check.conclusion in _BROKEN:
                    again.add(key)
                else:
                    suite.checks.append(replace(check, id=new_id(), attempt=run.attempt))
        suite.status, suite.conclusion = "queued", None
        self._queue(run)

    def _suite(self, repo: Repo, head_repo: Repo, branch: str, sha: str) -> Suite:
        now = self._clock.now()
        return Suite(self._app, repo, head_repo, branch, sha, now, created_at=now)

    def _start(
        self,
        suite: Suite,
        path: str,
        definition: Json,
        event: str,
        actor: Account,
        payload: Json,
        pull: Pull | None = None,
    ) -> Run:
        repo = suite.repo
        ref = f"refs/pull/{pull.number}/merge" if pull else f"refs/heads/{suite.branch}"
        checkout = (pull.merge_commit_sha if pull else None) or suite.sha
        github = {
            "event_name": event,
            "event": payload,
            "actor": actor.login,
            "repository": repo.full_name,
            "ref": ref,
            "ref_name": ref.split("/", 2)[2],
            "sha": checkout,
            "head_ref": pull.head if pull else "",
            "base_ref": pull.base if pull else "",
        }
        context = {"github": github | self._access(repo), "inputs": payload.get("inputs", {})}
        name = str(definition.get("name", path))
        subject = pull.title if pull else repo.git.commit(suite.sha).message.partition("\n")[0]
        title = expand(definition.get("run-name"), context) or (
            name if event == "workflow_dispatch" else subject
        )
        number = 1 + sum(run.path == path for run in repo.runs)
        now = suite.created_at
        run = Run(
            suite, path, definition, event, actor, number, checkout, context, name, title, now, created_at=now
        )
        repo.workflow_ids.setdefault(path, new_id())
        repo.suites.append(suite)
        repo.runs.append(run)
        self._queue(run)
        return run

    def _queue(self, run: Run) -> None:
        self._announce(run, "requested")
        for key, job in run.definition.get("jobs", {}).items():
            if not job.get("needs"):  # the others have no check run until their turn comes
                self._checks(run, key)
        if run.suite.repo in self._held:
            self._held[run.suite.repo].append(run)
        else:
            self._active.append(self._pool.submit(self._execute, run))

    def _checks(self, run: Run, key: str) -> list[tuple[Check, Json]]:
        """This attempt's check runs of one job, opened if need be, each with its matrix values."""
        present = {check.name: check for check in run.suite.checks if check.attempt == run.attempt}
        return [
            (
                present.get(name) or self._reports.open_check(run.suite, name, job=key, attempt=run.attempt),
                values,
            )
            for name, values in workflow.variants(key, run.definition["jobs"][key]).items()
        ]

    def _execute(self, run: Run) -> None:
        results: dict[str, str] = {}
        for key in workflow.job_order(run.definition):
            needs = {
                need: results[need] for need in workflow.listed(run.definition["jobs"][key].get("needs"))
            }
            results[key] = self._execute_job(run, key, needs)
        with run.suite.repo.lock:
            self._reports.finish_suite(run.suite)
            self._announce(run, "completed")

    def _execute_job(self, run: Run, key: str, needs: dict[str, str]) -> str:
        job = run.definition["jobs"][key]
        context = run.context | {
            "github": run.context["github"] | {"run_id": run.id, "run_attempt": run.attempt, "job": key},
            "needs": {need: {"result": result} for need, result in needs.items()},
        }
        seen: set[str | None] = set()
        for check, values in self._checks(run, key):
            if not check.conclusion:
                gave_up = "failure" in seen and job.get("strategy", {}).get("fail-fast", True)
                conclusion = (
                    "cancelled" if gave_up else self._conclude(run, check, context | {"matrix": values})
                )
                may_fail = expand(job.get("continue-on-error"), context | {"matrix": values})
                check.may_fail = may_fail.lower() == "true"
                self._reports.finish_check(check, conclusion)
            seen.add(check.counts_as)
        return next(result for result in (*_BROKEN, "success", "skipped") if result in seen)

    def _conclude(self, run: Run, check: Check, context: Json) -> str:
        results = {need["result"] for need in context["needs"].values()}
        condition = run.definition["jobs"][check.job].get("if")
        try:
            if not holds(
                condition, context, failed="failure" in results, skipped=bool(results - {"success"})
            ):
                return "skipped"
        except Unsupported as error:
            check.output = {"title": "Unsupported condition", "summary": str(error)}
            return "failure"
        self._reports.start_check(check)
        return Runner(run, check, self._tools, self._clock, self._stopping).execute(context)

    def _announce(self, run: Run, action: str) -> None:
        repo = run.suite.repo
        about = {"workflow": checks.workflow(repo, run.path, run.name), "workflow_run": checks.run(run)}
        self._webhooks.emit(repo, "workflow_run", run.actor, {"action": action, **about})
