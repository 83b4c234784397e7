"""What a job makes of GitHub's passing refusals."""

import time
from contextlib import closing

import pytest

from bot.drivers.app.context import Context
from bot.drivers.app.services import Services
from bot.git import UnavailableError
from bot.github import RateLimited, Unavailable, credentials
from bot.playground.faults import Faults
from bot.queue import Cache

pytestmark = pytest.mark.full


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(credentials, "SETTLING", (0.1, 0.2, 0.4))


@pytest.fixture
def open_context(server):
    services = Services.of(server.settings, server.redis)

    def open_(project):
        installation = server.github.installation(project).id
        return Context(services, installation, services.app.repo(installation, project.repo.id))

    with closing(services.app):
        yield open_


def tokens(server, project):
    return [token for token in server.hub.tokens.values() if token.repository_ids == {project.repo.id}]


@pytest.mark.parametrize("private", [True, False])
def test_a_new_tokens_lag_is_waited_out(server, private):
    shop = server.dormant(private=private)
    server.hub.faults = Faults(token_lag=0.3)
    server.run(server.job("pushed", shop))
    assert server.is_cloned()


@pytest.mark.parametrize("private", [True, False])
def test_a_longer_lag_is_tried_again_and_nothing_is_forgotten(server, private):
    shop = server.dormant(private=private)
    cache = Cache(server.redis, server.github.installation(shop).id)
    cache.set(f"{shop.repo.id}:evidence", "kept", 60)
    server.hub.faults = Faults(token_lag=60)
    with pytest.raises(Unavailable):
        server.run(server.job("pushed", shop))
    tokens(server, shop)[0].usable_from = 0
    server.run(server.job("pushed", shop))
    assert (server.is_cloned(), cache.get(f"{shop.repo.id}:evidence")) == (True, "kept")


def test_gits_refusal_of_a_new_token_opens_no_issue_and_a_lasting_one_is_closed_later(server, monkeypatch):
    shop = server.dormant(private=True)
    server.hub.faults.once("GET .*/info/refs", 404)
    with pytest.raises(UnavailableError):
        server.run(server.job("pushed", shop))
    assert shop.bot_issues == []
    monkeypatch.setattr(credentials, "YOUNG_SECONDS", 0)
    server.hub.faults.once("GET .*/info/refs", 404)
    server.run(server.job("pushed", shop))
    assert [issue.state for issue in shop.bot_issues] == ["open"]
    server.round(shop)
    assert [issue.state for issue in shop.bot_issues] == ["closed"]


def test_lost_access_removes_the_clone(server):
    shop = server.dormant(private=True)
    job = server.job("pushed", shop)
    server.run(job)
    server.hub.deselect(server.github.installation(shop), shop.repo, shop.user)
    server.run(job)
    assert not server.is_cloned()


def test_a_repository_is_found_after_another_has_taken_its_name(server, open_context, monkeypatch):
    shop = server.dormant()
    open_context(shop)
    monkeypatch.setattr(credentials, "YOUNG_SECONDS", 0)
    server.hub.rename(shop.repo, "old-shop", shop.user)
    server.github.project(owner=shop.repo.owner.login)
    with server.requests() as made:
        assert open_context(shop).info.full_name == shop.repo.full_name
    assert not any("/repositories/" in request.path for request in made)


def test_git_gets_a_fresh_token_in_a_job_that_outlasts_one(server, open_context, monkeypatch):
    shop, later = server.dormant(private=True), time.time() + 55 * 60
    with open_context(shop) as ctx:
        tip = ctx.clone.heads["main"]
        tokens(server, shop)[0].expires = 0
        monkeypatch.setattr(credentials, "time", type("Clock", (), {"time": lambda: later}))
        monkeypatch.setattr(credentials.AppKey, "token", lambda key: key._token)
        ctx.clone.push("evo/late", tip, None)
    assert shop.head("evo/late") == tip


def test_a_burst_of_comments_stops_short_of_the_secondary_limit(server, open_context):
    shop = server.dormant()
    issue, repo = shop.open_issue("Hello"), open_context(shop).repo
    with server.requests() as made, pytest.raises(RateLimited) as paused:
        for _ in range(100):
            repo.comments.add(issue.number, "Again")
    assert ({request.status for request in made}, len(made) > 60) == ({201}, True)
    assert paused.value.seconds < 60


def test_an_unchanged_answer_is_free_and_a_full_page_cannot_hide_the_next(server, open_context):
    shop = server.dormant()
    issue, repo = shop.open_issue("Hello"), open_context(shop).repo
    with server.requests() as made:
        assert repo.issues.get(issue.number) == repo.issues.get(issue.number)
    assert [request.status for request in made] == [200, 304]
    with server.hub.webhooks.held() as events:
        for count in (100, 1):
            for _ in range(count):
                shop.comment(issue, "Again")
            assert len(list(repo.comments.on(issue.number))) == len(issue.comments)
        events.clear()
