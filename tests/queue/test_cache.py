import shutil
import time

import pytest

from bot.queue import Cache, Job, Jobs
from tests.redis_process import RedisProcess


@pytest.fixture
def cache(redis):
    return Cache(redis).of(1)


def test_values_are_json_and_expire(cache):
    cache.set("kept", {"a": [1, None]}, 60)
    cache.set("brief", 1, 0.001)
    time.sleep(0.01)
    assert (cache.get("kept"), cache.get("brief", "gone")) == ({"a": [1, None]}, "gone")


def test_only_the_first_add_wins(cache):
    assert (cache.add("k", 1, 60), cache.add("k", 2, 60), cache.get("k")) == (True, False, 1)
    cache.delete("k")
    assert cache.add("k", 3, 60)


def test_a_hash_holds_json_fields(cache):
    cache.set_fields("h", {"a": 1, "b": [2]}, 60)
    cache.set_field("h", "c", False, 60)
    cache.delete_field("h", "a")
    assert cache.fields("h") == {"b": [2], "c": False}
    assert (cache.field("h", "c", "absent"), cache.field("h", "a", "absent")) == (False, "absent")


def test_a_window_counts_recent_hits_and_a_name_once(cache):
    assert [cache.hit("w", 60), cache.hit("w", 60, "x"), cache.hit("w", 60, "x")] == [1, 2, 2]
    time.sleep(0.02)
    assert (cache.hits("w", 60), cache.hits("w", 0.01), cache.hit("w", 0.01)) == (2, 0, 1)


def test_dropping_takes_a_prefix_literally_and_spares_other_installations(cache):
    for key in ("a*:1", "ab:1"):
        cache.set(key, 1, 60)
    cache.of(11).set("ab:1", 1, 60)
    cache.drop("a*")
    assert (cache.get("a*:1"), cache.get("ab:1")) == (None, 1)
    cache.drop()
    assert (cache.get("ab:1"), cache.of(11).get("ab:1")) == (None, 1)


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("redis-server"), reason="the stand-in has no memory limit")
def test_large_values_leave_room_for_jobs_in_a_redis_that_evicts_nothing():
    with RedisProcess(True, "--maxmemory", "8mb", "--maxmemory-policy", "noeviction") as server:
        cache, jobs = Cache(server.client), Jobs(server.client)
        for number in range(60):
            cache.set(f"evidence:{number}", "x" * 200_000, 600)
            cache.set_field("checks", str(number), "x" * 20_000, 600)
        for repository in range(1, 101):
            jobs.put(Job("look", 1, repository))
        assert (jobs.counts().ready, len(cache.get("evidence:0"))) == (100, 200_000)
