import time
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from bot.git import evict
from bot.github import Unavailable
from bot.jobs import rounds
from bot.playground import samples
from bot.queue import Cache, Job, Later

pytestmark = pytest.mark.full


def test_an_idle_repository_is_neither_cloned_nor_asked_about_again(server):
    shop = server.dormant()
    assert server.round(shop) == ["round", "sweep"]
    quota = server.github.installation(shop).quota
    used = quota.used
    with server.requests() as made:
        assert server.round(shop) == ["round"]
    assert ([request.repository for request in made], quota.used) == ([None] * 3, used)
    assert not server.is_cloned()


def test_the_daily_sweep_does_not_fetch_an_evicted_clone_again(server):
    shop = server.dormant()
    server.work(server.job("pushed", shop))
    server.round(shop)
    assert evict(server.settings.evo_home, 0)
    server.next_day(shop)
    assert (server.round(shop), server.is_cloned()) == (["round", "sweep"], False)


def test_a_pull_request_that_no_ci_tests_is_looked_at_once(server):
    shop = server.github.project(samples.CODE)
    server.hub.clock.set(datetime.now(UTC) - timedelta(hours=5))
    shop.commit({"NOTES.md": "More work\n"}, branch="notes")
    shop.open_pull("notes")
    server.hub.clock.set(None)
    assert "subject" in server.round(shop)
    server.next_day(shop)
    assert "subject" not in server.round(shop)


def test_a_repository_where_evo_is_turned_off_is_never_cloned(server):
    shop = server.github.project(samples.CODE | {".github/evo.yml": "enabled: false\n"})
    server.work(server.job("backfill", shop), server.job("branch", shop, name="main"))
    server.round(shop)
    assert (server.round(shop), server.is_cloned(), server.jobs.idle(600)) == (["round"], False, True)


def test_a_push_and_a_comment_are_found_with_no_delivery(server):
    shop = server.dormant(private=True)
    issue = shop.open_issue("Hello")
    server.round(shop)
    shop.comment(issue, "/evo genes")
    assert "comment" in server.round(shop)
    server.round(shop)
    assert server.round(shop) == ["round"]
    shop.commit({"new.py": "\n"})
    assert "branch" in server.round(shop)


def test_unfinished_work_is_looked_at_ever_less_often_but_within_the_hour(server, monkeypatch):
    shop = server.dormant(samples.CODE | {".github/evo.yml": "mode: observe\ncycle: {enabled: true}\n"})
    server.round(shop)
    started, swept = time.time(), []
    for minute in range(5, 360, 5):
        monkeypatch.setattr(rounds, "time", type("Clock", (), {"time": lambda m=minute: started + 60 * m}))
        server.run(Job("round", server.github.installation(shop).id, 0))
        if server.jobs.counts().ready:
            swept.append(minute)
            for queue in server.jobs.queues.values():
                for stored in queue.jobs:
                    stored.cancel()
    gaps = [later - earlier for earlier, later in pairwise(swept)]
    assert (gaps[0], gaps) == (5, sorted(gaps))
    assert 45 <= gaps[-1] <= 55


def test_no_sweep_is_queued_on_the_last_fifth_of_the_limit(server):
    shop = server.dormant()
    quota = server.github.installation(shop).quota
    quota.used, quota.reset = int(quota.limit * 0.85), int(time.time()) + 600
    assert server.round(shop) == ["round"]
    quota.used = 0
    assert server.round(shop) == ["round", "sweep"]


def test_a_failing_list_of_deliveries_repeats_no_round(server):
    server.hub.faults.once("GET .*/hook/deliveries")
    server.run(Job("tick", 0, 0))
    with pytest.raises(Unavailable):
        server.run(Job("redeliver", 0, 0))
    assert server.jobs.counts().ready == len(server.hub.installations) + 1


def test_redelivery_keeps_under_the_secondary_limit_and_skips_what_evo_ignores(server):
    shop = server.github.project({})
    server.github.settle()
    installation, webhooks = server.github.installation(shop), server.hub.webhooks
    webhooks.deliveries.clear()
    for name, action in [("workflow_run", "requested")] * 5 + [("workflow_run", "completed")] * 200:
        webhooks.emit_to(installation, name, shop.user, {"action": action})
    webhooks.emit_to(installation, "ping", shop.user, {})
    server.github.settle()
    webhooks.deliveries[-1].status_code = 200
    with server.requests() as made, pytest.raises(Later) as paused:
        server.run(Job("redeliver", 0, 0))
    server.github.settle()
    assert ({request.status for request in made}, paused.value.seconds < 60) == ({200, 202}, True)
    assert {each.event.action for each in webhooks.deliveries if each.redelivery} == {"completed"}
    server.hub.app_quotas.clear()


def test_kept_answers_are_encrypted_and_go_with_their_repository(server):
    shop = server.dormant(name="secret-plans")
    server.round(shop)
    cache = Cache(server.redis, server.github.installation(shop).id)
    kept = server.redis.keys(f"*:{shop.repo.id}:github:*")
    assert kept and b"secret-plans" not in b"".join(server.redis.mget(kept))
    server.work(server.job("forget", shop))
    assert not server.redis.exists(*kept)
    assert (str(shop.repo.id) in cache.fields(rounds.SEEN), server.round(shop)) == (False, ["round", "sweep"])
