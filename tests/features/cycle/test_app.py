"""The App's cycle with no queue and no lock, on machines that share nothing but GitHub."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest
from fakeredis import FakeRedis

from bot.drivers.app.services import now
from bot.features.cycle import app
from bot.git import Clone
from bot.jobs import dispatch
from bot.playground import samples
from bot.playground.model import call
from bot.queue import Job
from bot.settings import Settings
from tests.agent.shop import decide, write
from tests.e2e.story import approval

pytestmark = pytest.mark.full

ON = "cycle: {enabled: true}\n"


class Killed(BaseException):
    pass


@pytest.fixture
def shop(github, server):
    def answer(request):
        deciding = any(tool["function"]["name"] == "decide" for tool in request["tools"])
        return decide("Write a guide", "GUIDE.md") if deciding else write("GUIDE.md", "Run it.\n")

    server.otherwise = answer
    project = github.project(samples.PROJECT | {".github/evo.yml": f"{ON}allow_unreviewed_model: true\n"})
    github.settle()
    return project


@pytest.fixture
def on_a_new_machine(github, shop, server, tmp_path):
    machines = count()

    def run(kind, **args):
        settings = Settings(
            app_id=github.evo.app.id,
            private_key=github.evo.app.pem,
            github_api_url=github.hub.api_url,
            evo_home=tmp_path / str(next(machines)),
            evo_quiet_seconds=0,
            openai_base_url=server.url,
            openai_model="scripted",
        )
        job = Job(kind, github.installation(shop).id, shop.repo.id, args)
        dispatch.run(job, settings, FakeRedis(host=str(settings.evo_home)))

    return run


def cycles(shop):
    return {event["entry"]["id"] for event in shop.events if event["type"] == "journaled"}


def test_two_schedulers_start_one_cycle(shop, server, on_a_new_machine):
    both_are_deciding = threading.Barrier(2, timeout=30)

    def decide_together(request):
        both_are_deciding.wait()
        return server.otherwise(request)

    server.script(decide_together, decide_together)
    with ThreadPoolExecutor() as pool:
        list(pool.map(on_a_new_machine, ["cycle", "cycle"]))
    on_a_new_machine("cycle")
    assert (len(cycles(shop)), len(shop.bot_pulls), len(server.requests)) == (1, 1, 3)
    assert sum(event["tokens"] for event in shop.events if event["type"] == "spent") == 360


@pytest.mark.parametrize("pushes", [1, *(pytest.param(n, marks=pytest.mark.full) for n in (0, 2, 3, 4))])
def test_a_cycle_killed_after_any_push_resumes(github, shop, on_a_new_machine, monkeypatch, pushes):
    push, done = Clone.push, []

    def push_until_killed(*arguments):
        if len(done) < pushes:
            done.append(push(*arguments))
        if len(done) == pushes:
            raise Killed

    with monkeypatch.context() as patched, pytest.raises(Killed):
        patched.setattr(Clone, "push", push_until_killed)
        on_a_new_machine("cycle")
    on_a_new_machine("cycle")
    for _ in range(2):
        github.settle()
        on_a_new_machine("subject", key="cycle")
    assert (len(cycles(shop)), [pull.draft for pull in shop.bot_pulls]) == (1, [False])


def test_a_change_that_a_maintainer_closed_is_not_chosen_again(github, shop, server, on_a_new_machine):
    on_a_new_machine("cycle")
    [pull] = shop.bot_pulls
    shop.close(pull)
    on_a_new_machine("pull", number=pull.number)
    order = shop.comment(pull, "/evo cycle")
    server.script(server.otherwise, call("give_up", reason="Unexpected."))
    on_a_new_machine("comment", comment=order.id)
    assert "too like cycle-0000001 (rejected)" in shop.bot_comments(pull)[-1]
    assert shop.bot_pulls == [pull]


def test_heavy_spending_doubles_the_time_between_cycles(github, shop, server, on_a_new_machine, monkeypatch):
    shop.commit({".github/evo.yml": "cycle: {enabled: true}\nbudget: {tokens_per_day: 100000}\n"})
    github.settle()
    monkeypatch.setattr("bot.playground.model.INPUT_TOKENS", 85_000)
    server.otherwise = decide("", mode="nothing")
    on_a_new_machine("cycle")
    start, seen = now(), []
    for hours in (15, 17):
        monkeypatch.setattr(app, "now", lambda hours=hours: start + timedelta(hours=hours))
        on_a_new_machine("cycle")
        seen.append(len(cycles(shop)))
    assert seen == [1, 2]


@pytest.fixture
def wary(github, shop):
    shop.commit({".github/evo.yml": ON})
    github.settle()
    return shop


def test_a_scheduled_cycle_pushes_nothing_until_a_writer_has_read_its_diff(
    github, wary, server, on_a_new_machine
):
    on_a_new_machine("cycle")
    [shown] = wary.bot_issues
    assert ("+Run it." in shown.body, wary.bot_branches) == (True, [])

    wary.commit({"OTHER.md": "Meanwhile.\n"})
    on_a_new_machine("comment", comment=wary.comment(shown, approval(shown.body)).id)
    github.settle()
    on_a_new_machine("subject", key="cycle")
    [pull] = wary.bot_pulls
    assert (pull.draft, wary.read("GUIDE.md", pull.head), shown.state) == (False, "Run it.\n", "closed")
    assert len(server.requests) == 2


def test_the_next_cycle_waits_until_a_shown_diff_is_declined(wary, on_a_new_machine, monkeypatch):
    on_a_new_machine("cycle")
    later = now() + timedelta(days=2)
    monkeypatch.setattr(app, "now", lambda: later)
    on_a_new_machine("cycle")
    assert len(cycles(wary)) == 1
    wary.close(wary.bot_issues[0])
    on_a_new_machine("cycle")
    assert (len(cycles(wary)), wary.bot_branches) == (2, [])


@pytest.mark.parametrize(("author", "role", "pulls"), [("colleague", "write", 1), ("stranger", None, 0)])
def test_a_cycle_that_a_writer_asked_for_waits_only_if_it_read_an_outsider(
    wary, server, on_a_new_machine, author, role, pulls
):
    issue = wary.by(author, role).open_issue("Write a guide")
    server.script(call("give_up", reason="Not today."))
    on_a_new_machine("comment", comment=wary.comment(issue, "/evo fix").id)
    on_a_new_machine("comment", comment=wary.comment(issue, "/evo cycle").id)
    assert (len(wary.bot_pulls), len(wary.bot_branches)) == (pulls, pulls)
    assert ("must approve" in wary.bot_comments(issue)[-1]) == (not pulls)
