import subprocess
import sys
import time
from pathlib import Path

import fakeredis
import pytest
from rq.serializers import JSONSerializer

from bot import logs
from bot.playground.lossy_redis import lossy_redis
from bot.queue import Job, Jobs, Later, Priority, connect
from bot.queue.jobs import BURST
from bot.queue.queues import FairQueue
from bot.worker.scheduler import Scheduler
from tests.queue.inline import drain, fail, run_next
from tests.redis_process import eventually


@pytest.fixture
def jobs(redis):
    return Jobs(redis, backoff=(0, 0))


def kinds(jobs):
    return [job.kind for job in drain(jobs)]


def boom(job):
    raise RuntimeError("boom")


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_job_comes_back_as_it_was_put(redis, in_memory):
    jobs, deliveries = Jobs(fakeredis.FakeRedis() if in_memory else redis), []
    job = Job("repair", 2**40, 2**53 + 1, {"ref": 'a:b "é"\n', "ids": [2**60], "none": None}, Priority.ISSUE)
    with logs.scope(delivery="d-1"):
        jobs.put(job)
    assert drain(jobs, lambda _: deliveries.append(logs.context()["delivery"])) == [job]
    assert deliveries == ["d-1"]


def test_rq_info_shows_the_waiting_jobs(jobs, redis_process):
    for repository in (1, 2):
        jobs.put(Job("look", 1, repository, {}, Priority.COMMAND))
    command = [Path(sys.executable).with_name("rq"), "info", "--raw", "-S", "json", "-u", redis_process.url]
    assert "queue command 2" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_function_named_in_redis_is_never_called(jobs, tmp_path):
    jobs.queues["command"].enqueue("os.mkdir", str(tmp_path / "made"))
    run_next(jobs)
    assert (jobs.queues["command"].count, list(tmp_path.iterdir())) == (0, [])


def test_waiting_twins_collapse_and_keep_the_higher_priority(jobs):
    jobs.put(Job("other", 1, 2, {}, Priority.ISSUE))
    for priority in (Priority.BACKGROUND, Priority.COMMAND, Priority.CYCLE):
        jobs.put(Job("twin", 1, 1, {"a": 1, "b": 2}, priority))
    jobs.put(Job("twin", 1, 1, {"b": 2, "a": 1}))
    assert kinds(jobs) == ["twin", "other"]


def test_a_job_put_while_its_twin_runs_runs_afterwards(jobs):
    meanwhile = []
    jobs.put(Job("look", 1, 1))
    run_next(jobs, lambda job: (jobs.put(job), meanwhile.extend(kinds(jobs))))
    assert (meanwhile, kinds(jobs)) == ([], ["look"])


def test_a_delayed_twin_neither_holds_back_nor_is_lost_to_an_immediate_one(jobs):
    jobs.put(Job("look", 1, 1), delay=600)
    jobs.put(Job("look", 1, 1))
    assert kinds(jobs) == ["look"]
    assert jobs.counts().delayed == 1


def test_delayed_twins_run_once_at_the_earlier_time_and_keep_their_priority(jobs):
    started = time.time()
    for number in (2, 1, 1):
        jobs.put(Job("background", 1, number, {"at": time.time()}))
    for delay in (600, 0.2, 900):
        jobs.put(Job("look", 1, 1, {}, Priority.COMMAND), delay)
    eventually(lambda: Scheduler(jobs).queue_due_jobs() or not jobs.counts().delayed)
    assert time.time() - started >= 0.2
    assert kinds(jobs) == ["background", "look", "background", "background"]


def test_jobs_run_by_priority_and_then_in_order(jobs):
    for number, priority in enumerate([*reversed(Priority), Priority.COMMAND]):
        jobs.put(Job(str(number), 1, number + 1, {}, priority))
    assert kinds(jobs) == ["5", "4", "6", "3", "2", "1", "0"]


def test_an_urgent_job_waits_for_one_job_at_most_in_a_repository_with_background_work(jobs):
    for repository in range(2, 10):
        jobs.put(Job("elsewhere", 1, repository))
    for kind, priority in [("admitted", 5), ("next", 5), ("issue", 3), ("red", 0)]:
        jobs.put(Job(kind, 1, 1, {}, Priority(priority)))
    assert kinds(jobs)[:3] == ["admitted", "red", "issue"]


def test_one_installations_burst_does_not_hold_up_another(jobs):
    for repository in range(1, 3 * BURST):
        jobs.put(Job("burst", 1, repository))
    jobs.put(Job("quiet", 2, 1000))
    assert kinds(jobs).index("quiet") == BURST


def test_an_endless_stream_of_urgent_jobs_does_not_starve_another_installation(jobs):
    jobs.put(Job("quiet", 2, 1000))
    ran = []
    for repository in range(1, 9):
        jobs.put(Job("busy", 1, repository, {}, Priority.RED_DEFAULT_BRANCH))
        ran.append(run_next(jobs, queue_class=FairQueue).kind)
    assert "quiet" in ran


def test_a_busy_repository_is_passed_over_also_after_a_transfer(jobs):
    for kind, installation, repository in (("a", 1, 1), ("b", 1, 1), ("moved", 2, 1), ("c", 1, 2)):
        jobs.put(Job(kind, installation, repository))
    jobs.put(Job("d", 1, 0))
    meanwhile = []
    run_next(jobs, lambda _: meanwhile.extend(kinds(jobs)))
    assert (meanwhile, kinds(jobs)) == (["c", "d"], ["b", "moved"])


def test_a_lost_reply_neither_loses_a_job_nor_locks_its_repository(jobs, redis_process):
    for kind, repository in (("first", 1), ("other", 2), ("next", 1)):
        jobs.put(Job(kind, 1, repository))
    unlost = [jobs.queues["background"].job_ids[0].encode()]
    server = Path(redis_process.url.removeprefix("unix://"))
    with lossy_redis(server, lambda reply: any(each in reply for each in unlost) and unlost.pop()) as url:
        assert kinds(Jobs(connect(url))) == ["other"]
    scheduler = Scheduler(jobs)
    scheduler.recover()
    assert kinds(jobs) == []
    scheduler.recover()
    assert kinds(jobs) == ["first", "next"]


def test_a_job_that_is_changing_hands_is_not_taken_for_lost(jobs):
    jobs.put(Job("look", 1, 1))
    queues = jobs.queues.values()
    stored, queue = FairQueue.dequeue_any(queues, None, connection=jobs.redis, serializer=JSONSerializer)
    scheduler = Scheduler(jobs)
    scheduler.recover()
    queue.push_job_id(stored.id)
    run_next(jobs, lambda _: (scheduler.recover(), scheduler.recover()))
    assert (queue.count, jobs.idle()) == (0, True)


def test_a_job_that_keeps_failing_is_listed_until_a_twin_succeeds(jobs):
    for _ in range(2):
        jobs.put(job := Job("look", 1, 1))
        assert len(drain(jobs, boom)) == 3
    assert [(each.job, each.error, each.tries) for each in jobs.failed()] == [(job, "RuntimeError: boom", 3)]
    jobs.put(job)
    assert kinds(jobs) == ["look"]
    assert jobs.failed() == []


def test_a_retry_waits_and_leaves_the_repository_free(redis):
    jobs = Jobs(redis, backoff=(60,))
    jobs.put(Job("look", 1, 1))
    jobs.put(Job("next", 1, 1))
    run_next(jobs, boom)
    assert kinds(jobs) == ["next"]
    assert (jobs.idle(soon=30), jobs.idle(soon=90)) == (True, False)


def test_postponing_is_not_failing(jobs):
    def postpone(job):
        raise Later(0)

    jobs.put(Job("look", 1, 1))
    for _ in range(5):
        assert run_next(jobs, postpone)
    assert jobs.failed() == []


def test_an_installations_failed_jobs_can_be_removed(jobs):
    for installation in (1, 12):
        fail(jobs.redis, Job("look", installation, installation), "boom")
    jobs.forget_failures(1)
    assert [each.job.installation for each in jobs.failed()] == [12]


def test_the_queue_is_idle_only_with_nothing_ready_or_running(jobs):
    jobs.put(Job("far off", 1, 1), delay=60)
    seen = [jobs.idle()]
    jobs.put(Job("look", 1, 1))
    seen.append(jobs.idle())
    run_next(jobs, lambda _: seen.append(jobs.idle()))
    assert [*seen, jobs.idle()] == [True, False, False, True]
