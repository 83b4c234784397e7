"""A repository's CI: results, logs, reruns and dispatched workflows."""

import io
import time
import zipfile
import zlib
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import Any
from urllib.parse import quote

from bot.github.api import Api, Json
from bot.github.checks import NIGHTLY_EVENTS, TEST_EVENTS, Check, Checks, Run
from bot.github.errors import Forbidden, GitHubError, Gone, NotFound, TooLarge, Unavailable
from bot.github.values import Annotation, RepoInfo, stamp

MB = 1024 * 1024
MAX_DOWNLOAD = 256 * MB
PAGE, MAX_LISTED = 100, 1000
LOG_DELAY = timedelta(minutes=2)
"""How long after a job ends its log may still be on its way."""
LOG_PAUSES = (0, 0.5, 1.5)


class Actions:
    def __init__(self, api: Api, info: RepoInfo) -> None:
        self._api = api
        self._path = f"/repos/{info.full_name}"

    def checks(self, sha: str, runs: Sequence[Run] | None = None, *, statuses: bool = True) -> Checks:
        """Three requests, and one more for each run that was rerun. `runs` saves one, if they are known."""
        commit = f"{self._path}/commits/{sha}"
        # Runs come first: one that is seen to have finished has all its checks in the next answer.
        runs = list(self.runs_of(sha) if runs is None else runs)
        if len(runs) >= PAGE:
            runs = self._tests_among_many(sha, runs)
            check_runs = self._check_runs(runs, self._by_suite(commit, runs))
        else:
            check_runs = self._check_runs(runs, self._listed(commit))
            suites = {run.suite for run in runs}
            if any(_is_actions(data) and data["check_suite"]["id"] not in suites for data in check_runs):
                runs += [run for run in self.runs(sha=sha) if run.suite not in suites]
        attempts = {
            int(job["check_run_url"].rpartition("/")[2]): job["run_attempt"]
            for run in runs
            if run.attempt > 1
            for job in self._jobs(run)
        }
        reported = self._api.pages(f"{commit}/status", "statuses") if statuses else ()
        return Checks.read(sha, check_runs, reported, runs, attempts)

    def runs_of(self, sha: str) -> list[Run]:
        """The newest page of a commit's runs."""
        return list(islice(self.runs(sha=sha), PAGE))

    def _tests_among_many(self, sha: str, newest: Sequence[Run]) -> list[Run]:
        """Scheduled and comment runs pile up on a quiet branch. Keep each nightly workflow's last two."""
        tests = [run for event in sorted(TEST_EVENTS) for run in self.runs(sha=sha, event=event)]
        nightly: dict[str, list[Run]] = defaultdict(list)
        for event in sorted(NIGHTLY_EVENTS):
            crowded_out = any(run.event != event for run in newest)
            for run in islice(self.runs(sha=sha, event=event), PAGE) if crowded_out else newest:
                nightly[run.workflow].append(run)
        latest = (sorted(runs, key=lambda run: run.id)[-2:] for runs in nightly.values())
        return [*tests, *chain.from_iterable(latest)]

    def _by_suite(self, commit: str, runs: Sequence[Run]) -> Iterator[Json]:
        """A commit's own listing holds only its newest 1,000 suites, and CI's are the oldest."""
        first = islice(self._api.pages(f"{commit}/check-suites", "check_suites"), PAGE)
        outside = [data["id"] for data in first if data["latest_check_runs_count"] and not _is_actions(data)]
        for suite in (*(run.suite for run in runs), *outside):
            yield from self._listed(f"{self._path}/check-suites/{suite}")

    def _listed(self, parent: str) -> Iterator[Json]:
        return self._api.pages(f"{parent}/check-runs", "check_runs", filter="all")

    def _check_runs(self, runs: Sequence[Run], listed: Iterator[Json]) -> list[Json]:
        """A fine-grained token cannot read a private repository's checks. Actions' jobs say the same."""
        try:
            return list(listed)
        except Forbidden as error:
            if "personal access token" not in str(error):
                raise
        app = {"slug": "github-actions"}
        return [
            {**job, "app": app, "check_suite": {"id": run.suite}} for run in runs for job in self._jobs(run)
        ]

    def _jobs(self, run: Run) -> Iterator[Json]:
        return self._api.pages(f"{self._path}/actions/runs/{run.id}/jobs", "jobs", filter="all")

    def run(self, run: int) -> Run:
        return Run.read(self._api.get(f"{self._path}/actions/runs/{run}"))

    def runs(
        self,
        *,
        workflow: str | None = None,
        sha: str | None = None,
        branch: str | None = None,
        event: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Iterator[Run]:
        """Newest first. A filtered listing stops at 1,000 runs, so a longer one goes on from its oldest."""
        folder = f"actions/workflows/{quote(workflow, safe='')}" if workflow else "actions"
        seen: set[int] = set()
        while True:
            query = {"head_sha": sha, "branch": branch, "event": event, "created": _between(since, until)}
            listed, known = 0, len(seen)
            for run in map(
                Run.read, self._api.pages(f"{self._path}/{folder}/runs", "workflow_runs", **query)
            ):
                listed, until = listed + 1, run.created_at
                if run.id not in seen:
                    seen.add(run.id)
                    yield run
            if listed < MAX_LISTED or len(seen) == known:
                return

    def log(self, check: Check, limit: int = 8 * MB) -> str | None:
        """The last `limit` bytes of a job's log, or `None` if it has none or it has expired."""
        if not check.has_log:
            return None
        recent = check.completed_at and datetime.now(UTC) - check.completed_at < LOG_DELAY
        for pause in LOG_PAUSES:
            time.sleep(pause)
            try:
                chunks = self._api.download(f"{self._path}/actions/jobs/{check.id}/logs")
                return _tail(chunks, limit).decode("utf-8-sig", "replace")
            except Gone:
                return None
            except NotFound:
                if not recent or not self._is_job(check):
                    return None
        raise Unavailable(f"GitHub does not have the log of job {check.id} yet")

    def annotations(self, check: Check) -> list[Annotation]:
        """The first hundred."""
        if not check.annotations:
            return []
        found = self._api.pages(f"{self._path}/check-runs/{check.id}/annotations")
        return list(map(Annotation.read, islice(found, 100)))

    def rerun_failed(self, run: int) -> None:
        """Also reruns the jobs that depend on them. Forbidden until the run has finished."""
        self._api.post(f"{self._path}/actions/runs/{run}/rerun-failed-jobs")

    def dispatch(self, workflow: str, ref: str, inputs: Mapping[str, str]) -> None:
        """`workflow` is the name of its file."""
        path = f"{self._path}/actions/workflows/{quote(workflow, safe='')}/dispatches"
        self._api.post(path, ref=ref, inputs=dict(inputs))

    def artifact_names(self, run: int) -> list[str]:
        """The artifacts of a run that have not expired, newest first."""
        return [data["name"] for data in sorted(self._artifacts(run), key=lambda data: -data["id"])]

    def artifact(self, run: int, name: str, limit: int = 5 * MB) -> dict[str, bytes] | None:
        """The files of a run's artifact, in memory. `limit` bounds it both packed and unpacked."""
        found = next((data for data in self._artifacts(run) if data["name"] == name), None)
        if not found:
            return None
        packed = io.BytesIO()
        for chunk in self._api.download(f"{self._path}/actions/artifacts/{found['id']}/zip"):
            if packed.tell() + len(chunk) > limit:
                raise TooLarge(f"The artifact {name} is larger than {limit:,} bytes")
            packed.write(chunk)
        return _unpack(packed, name, limit)

    def _artifacts(self, run: int) -> Iterator[Any]:
        listed = self._api.pages(f"{self._path}/actions/runs/{run}/artifacts", "artifacts")
        return (data for data in listed if not data["expired"])

    def _is_job(self, check: Check) -> bool:
        """A check that a step made, such as a test report, passes for a job but will never have a log."""
        try:
            self._api.get(f"{self._path}/actions/jobs/{check.id}")
        except NotFound:
            return False
        return True


def _is_actions(data: Json) -> bool:
    return (data.get("app") or {}).get("slug") == "github-actions"


def _between(since: datetime | None, until: datetime | None) -> str | None:
    if since and until:
        return f"{stamp(since)}..{stamp(until)}"
    if since or until:
        return f">={stamp(since)}" if since else f"<={stamp(until)}"
    return None


def _tail(chunks: Iterator[bytes], limit: int) -> bytes:
    kept: deque[bytes] = deque()
    size = total = 0
    for chunk in chunks:
        kept.append(chunk)
        size, total = size + len(chunk), total + len(chunk)
        while size - len(kept[0]) >= limit:
            size -= len(kept.popleft())
        if total >= MAX_DOWNLOAD:
            break
    data = b"".join(kept)
    # A cut line could start in the middle of a secret, where redaction would not know it.
    return data if total <= limit else data[-limit:].partition(b"\n")[2]


def _unpack(packed: io.BytesIO, name: str, limit: int) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(packed) as archive:
            files = [file for file in archive.infolist() if not file.is_dir()]
            if sum(file.file_size for file in files) > limit:
                raise TooLarge(f"The artifact {name} unpacks to more than {limit:,} bytes")
            # A bounded read, since the size that an archive declares may be a lie.
            return {file.filename: archive.open(file).read(file.file_size + 1) for file in files}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise GitHubError(f"The artifact {name} is not a readable zip archive") from error
