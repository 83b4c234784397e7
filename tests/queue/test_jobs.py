import time

import fakeredis
import pytest

from bot import logs
from bot.queue import Cache, Job, Jobs, Priority
from tests.redis_process import eventually


@pytest.fixture(params=["server", "in memory"])
def client(request):
    return request.getfixturevalue("redis") if request.param == "server" else fakeredis.FakeRedis()


@pytest.fixture
def jobs(client):
    return Jobs(client, backoff=(0, 0))


def drain(jobs):
    done = []
    while run := jobs.take():
        done.append(run.job)
        jobs.finish(run)
    return done


def kinds(jobs):
    return [job.kind for job in drain(jobs)]


def test_a_job_comes_back_as_it_was_put(jobs):
    job = Job("repair", 2**40, 2**53 + 1, {"ref": 'a:b "é"\n', "ids": [2**60], "none": None}, Priority.ISSUE)
    with logs.scope(delivery="d-1"):
        jobs.put(job)
    run = jobs.take()
    assert (run.job, run.delivery) == (job, "d-1")


def test_waiting_twins_collapse_and_keep_the_higher_priority(jobs):
    jobs.put(Job("other", 1, 1, {}, Priority.ISSUE))
    for priority in (Priority.BACKGROUND, Priority.COMMAND, Priority.CYCLE):
        jobs.put(Job("twin", 1, 1, {"a": 1, "b": 2}, priority))
    jobs.put(Job("twin", 1, 1, {"b": 2, "a": 1}))
    assert kinds(jobs) == ["twin", "other"]


def test_a_job_put_while_its_twin_runs_runs_afterwards(jobs):
    jobs.put(Job("look", 1, 1))
    run = jobs.take()
    jobs.put(Job("look", 1, 1))
    assert jobs.take() is None
    jobs.finish(run)
    assert kinds(jobs) == ["look"]


def test_a_delayed_twin_neither_holds_back_nor_is_lost_to_an_immediate_one(jobs):
    jobs.put(Job("look", 1, 1), delay=600)
    jobs.put(Job("look", 1, 1))
    assert kinds(jobs) == ["look"]
    assert jobs.counts().delayed == 1


def test_delayed_twins_run_once_at_the_earlier_time(jobs):
    for delay in (600, 0.01, 900):
        jobs.put(Job("look", 1, 1), delay)
    time.sleep(0.02)
    assert kinds(jobs) == ["look"]
    assert jobs.counts().delayed == 0


def test_jobs_run_by_priority_and_then_in_order(jobs):
    for number, priority in enumerate([*reversed(Priority), Priority.COMMAND]):
        jobs.put(Job(str(number), 1, number % 3, {}, priority))
    assert kinds(jobs) == ["5", "4", "6", "3", "2", "1", "0"]


def test_an_urgent_job_passes_another_installations_background_work(jobs):
    jobs.put(Job("background", 1, 1))
    jobs.put(Job("urgent", 2, 2, {}, Priority.RED_DEFAULT_BRANCH))
    assert kinds(jobs) == ["urgent", "background"]


def test_installations_take_turns(jobs):
    for installation, count in ((1, 10), (2, 2), (3, 2)):
        for number in range(count):
            jobs.put(Job("look", installation, 100 * installation + number))
    assert [job.installation for job in drain(jobs)][:7] == [1, 2, 3, 1, 2, 3, 1]


def test_an_endless_stream_of_urgent_jobs_does_not_starve_another_installation(redis):
    jobs = Jobs(redis)
    jobs.put(Job("quiet", 2, 2, {}, Priority.COMMAND))

    def quiet_ran():
        for number in (1, 2):
            jobs.put(Job("busy", 1, 1, {"n": number}, Priority.RED_DEFAULT_BRANCH))
        jobs.finish(run := jobs.take())
        return run.job.kind == "quiet"

    assert eventually(quiet_ran)


def test_a_locked_repository_is_passed_over_and_repository_zero_is_never_locked(jobs):
    for kind, installation, repository in (("a", 1, 1), ("b", 1, 1), ("moved", 2, 1), ("c", 1, 2)):
        jobs.put(Job(kind, installation, repository))
    jobs.put(Job("d", 1, 0))
    jobs.put(Job("e", 1, 0))
    runs = list(iter(jobs.take, None))
    assert [run.job.kind for run in runs] == ["a", "c", "d", "e"]
    jobs.finish(runs[0])
    assert sorted(kinds(jobs)) == ["b", "moved"]


def test_an_abandoned_job_is_run_again_and_its_first_worker_loses_the_lock(client, jobs):
    jobs.put(Job("look", 1, 1))
    first = Jobs(client, lease=0).take()
    second = jobs.take()
    assert second.job == first.job
    assert not jobs.renew(first)
    jobs.finish(first)
    jobs.put(Job("next", 1, 1))
    assert jobs.take() is None


def test_a_running_job_takes_its_lock_again_after_a_wipe(client, jobs):
    jobs.put(Job("look", 1, 1))
    run = jobs.take()
    client.flushall()
    client.script_flush()
    assert jobs.renew(run)
    jobs.put(Job("next", 1, 1))
    assert jobs.take() is None


def test_a_late_renewal_does_not_revive_a_finished_job(jobs):
    jobs.put(Job("look", 1, 1))
    jobs.finish(run := jobs.take())
    jobs.renew(run)
    assert jobs.idle()


def test_a_job_that_keeps_failing_is_listed_until_a_redelivery_succeeds(jobs):
    jobs.put(job := Job("look", 1, 1))
    assert [jobs.fail(run, "boom") for run in iter(jobs.take, None)] == [True, True, False]
    assert [(each.job, each.error, each.tries) for each in jobs.failures.newest()] == [(job, "boom", 3)]
    jobs.put(job)
    assert kinds(jobs) == ["look"]
    assert jobs.failures.newest() == []


def test_a_retry_waits(client):
    jobs = Jobs(client, backoff=(60,))
    jobs.put(Job("look", 1, 1))
    jobs.fail(jobs.take(), "boom")
    assert (jobs.idle(soon=30), jobs.idle(soon=90)) == (True, False)


def test_postponing_is_not_failing(jobs):
    jobs.put(Job("look", 1, 1))
    for _ in range(5):
        jobs.postpone(jobs.take(), 0)
    assert jobs.fail(jobs.take(), "the first failure")


def test_uninstalling_removes_an_installations_failed_jobs(client):
    jobs = Jobs(client, backoff=())
    for installation in (1, 2):
        jobs.put(Job("look", installation, installation))
        jobs.fail(jobs.take(), "boom")
    Cache(client).of(1).drop()
    assert [each.job.installation for each in jobs.failures.newest()] == [2]


def test_the_queue_is_idle_only_with_nothing_ready_or_running(jobs):
    jobs.put(Job("far off", 1, 1), delay=60)
    assert jobs.idle()
    jobs.put(Job("look", 1, 1))
    assert not jobs.idle()
    run = jobs.take()
    assert not jobs.idle()
    jobs.finish(run)
    assert jobs.idle()
