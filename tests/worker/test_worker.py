import json
import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import pytest

from bot import logs
from bot.queue import Job, Jobs, Metrics
from tests.redis_process import RedisProcess, eventually

pytestmark = pytest.mark.full


class Workers:
    def __init__(self, server, folder):
        self.server, self.jobs = server, Jobs(server.client, backoff=(1,))
        self.journal, self.log = folder / "journal", folder / "log"
        self.journal.touch()
        script = Path(__file__).with_name("recording_worker.py")
        with self.log.open("w") as log:
            self.process = subprocess.Popen([sys.executable, script, server.url, self.journal], stderr=log)

    def noted(self, *words):
        """Each entry is a word, the job's process and its worker's."""
        entries = map(str.split, self.journal.read_text().splitlines())
        return [(word, int(pid), int(worker)) for word, pid, worker in entries if word in words]

    def run(self, *jobs):
        for job in jobs:
            self.jobs.put(job)
        eventually(self.jobs.idle)

    def lines(self, **fields):
        lines = map(json.loads, self.log.read_text().splitlines())
        return [line for line in lines if fields.items() <= line.items()]


@contextmanager
def started(folder, real=True):
    with RedisProcess(real) as server:
        workers = Workers(server, folder)
        try:
            eventually(lambda: workers.jobs.counts().workers == 2 and workers.noted("tick"))
            yield workers
        finally:
            workers.process.terminate()
            workers.process.wait()


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    with started(tmp_path_factory.mktemp("workers")) as running:
        yield running


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_job_runs_in_a_process_of_its_own_and_logs_its_delivery_and_case(workers):
    with logs.scope(delivery="d-1"):
        workers.run(Job("plain", 3, 4))
    [(_, pid, _)] = workers.noted("plain")
    [line] = workers.lines(message="handled", job="plain")
    assert (line["delivery"], line["case"], line["repository"]) == ("d-1", "case-of-plain", 4)
    eventually(lambda: not alive(pid))
    assert not workers.lines(logger="rq.worker", level="info")


def test_a_crash_is_retried_then_listed_and_its_secret_goes_nowhere(workers):
    workers.run(Job("crash", 1, 1))
    [failed] = workers.jobs.failed()
    assert (failed.error, failed.tries) == ("RuntimeError: the password is [redacted]", 2)
    assert "RuntimeError" in eventually(lambda: workers.lines(level="error", job="crash"))[0]["traceback"]
    assert "hunter2" not in workers.log.read_text()


def test_later_reschedules_a_job(workers):
    workers.run(Job("wait", 1, 1))
    assert len(workers.noted("wait")) == 2
    series = ("jobs", (("kind", "wait"), ("outcome", "postponed")))
    assert eventually(lambda: Metrics(workers.server.client).read().get(series)) == {"total": 1}


def test_a_job_whose_process_is_killed_is_retried(workers):
    workers.run(Job("die", 1, 1))
    assert len(workers.noted("die")) == 2


def test_a_job_keeps_its_repository_past_one_heartbeat_and_holds_up_no_other(workers):
    workers.jobs.put(Job("slow", 1, 1, {"seconds": 4.5}))
    eventually(lambda: workers.noted("slow"))
    workers.run(Job("same", 1, 1), Job("other", 1, 2))
    order = [word for word, *_ in workers.noted("slow", "slow-ended", "same", "other")]
    assert order == ["slow", "other", "slow-ended", "same"]


def test_a_killed_workers_job_is_retried_and_the_worker_replaced(workers):
    workers.jobs.put(Job("hang", 1, 1))
    [(_, pid, worker)] = eventually(lambda: workers.noted("hang"))
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: len(workers.noted("hang")) == 2)
    assert sys.platform != "linux" or not alive(pid)
    eventually(lambda: workers.jobs.counts().workers >= 2)


def test_a_wipe_ends_the_running_job_and_the_workers_register_again(workers):
    workers.jobs.put(Job("slow", 1, 1, {"seconds": 60}))
    eventually(lambda: len(workers.noted("slow")) > len(workers.noted("slow-ended")))
    workers.server.client.flushall()
    eventually(lambda: not alive(workers.noted("slow")[-1][1]))
    eventually(lambda: workers.jobs.counts().workers == 2)


def test_the_tick_comes_back_after_a_wipe_and_after_a_restart(workers):
    eventually(workers.jobs.idle)
    ticks = len(workers.noted("tick"))
    workers.server.client.flushall()
    eventually(lambda: len(workers.noted("tick")) > ticks and workers.jobs.idle())
    ticks = len(workers.noted("tick"))
    workers.server.stop()
    eventually(lambda: "waiting for Redis" in workers.log.read_text())
    workers.server.start()
    eventually(lambda: len(workers.noted("tick")) > ticks)


def test_stopping_lets_a_running_job_finish_also_on_the_in_memory_redis(tmp_path):
    with started(tmp_path, real=False) as workers:
        workers.server.client.set("large", b"x\n" + b"x" * 2_000_000)
        assert len(workers.server.client.get("large")) == 2_000_002
        workers.jobs.put(Job("slow", 1, 1, {"seconds": 0.5}))
        [(_, _, worker)] = eventually(lambda: workers.noted("slow"))
        workers.process.terminate()
        assert workers.process.wait(20) == 0
        assert workers.noted("slow-ended")
        assert workers.jobs.idle()
        assert not alive(worker)
        assert not workers.lines(level="warning") + workers.lines(level="error")


def test_an_idle_worker_outlives_the_timeout_of_its_connection(tmp_path):
    with started(tmp_path) as workers:
        eventually(workers.jobs.idle)
        redis, waits = workers.server.client, defaultdict(set)

        def have_waited_twice():
            """A worker sends a heartbeat after each whole wait for a job."""
            for key in redis.smembers("rq:workers"):
                waits[key].add(redis.hget(key, "last_heartbeat")[:19])
            return all(len(seen) > 2 for seen in waits.values())

        eventually(lambda: have_waited_twice() or workers.lines(level="warning"))
        assert (workers.lines(level="warning") + workers.lines(level="error"), len(waits)) == ([], 2)
