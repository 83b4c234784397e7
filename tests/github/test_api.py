import io
import time
import zipfile
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import jwt
import pytest

from bot import github
from bot.github import App, Check, Person, State, actions, credentials
from bot.github.api import Connection, web_url
from bot.kernel.errors import EvoError
from bot.queue import Cache

INFO = {"id": 7, "full_name": "acme/api", "private": False, "default_branch": "main"}
INFO |= {"clone_url": "", "html_url": ""}
COMMENT = {"id": 1, "issue_url": "/issues/3", "user": None, "body": None, "html_url": ""}
COMMENT |= {"created_at": "2026-01-01T00:00:00Z", "updated_at": "2026-01-01T00:00:00Z"}
JOB = Check("ci / test", State.RED, id=5, has_log=True)


@pytest.fixture
def repo(script):
    repo = Person("secret-token\n", f"{script.says(INFO).url}/api/v3/").repo(" acme/api ")
    script.heard.clear()
    return repo


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(actions, "LOG_PAUSES", (0, 0, 0))
    monkeypatch.setattr(credentials, "SETTLING", (0, 0, 0))


def grant(token, minutes=60):
    expires = datetime.now(UTC) + timedelta(minutes=minutes)
    return {
        "token": token,
        "expires_at": expires.isoformat(),
        "permissions": {"contents": "write"},
        "repositories": [INFO],
    }


@pytest.mark.parametrize(
    ("api", "web", "graphql"),
    [
        ("https://api.github.com/", "https://github.com", "https://api.github.com/graphql"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ("https://api.example.com/api/v3", "https://api.example.com", "https://api.example.com/api/graphql"),
    ],
)
def test_the_other_addresses_follow_from_the_apis(api, web, graphql):
    assert (web_url(api), Connection(api).graphql_url) == (web, graphql)


def test_requests_pin_the_version_and_share_one_connection(script, repo):
    script.says(COMMENT, x_ratelimit_remaining=41, x_ratelimit_limit=5000, x_ratelimit_reset=9).says(COMMENT)
    repo.comments.get(1), repo.comments.get(1)
    assert script.heard[0].path == "/api/v3/repos/acme/api/issues/comments/1"
    assert script.heard[0].headers["X-GitHub-Api-Version"] == "2022-11-28"
    assert (script.connections, repo.rate_limit.remaining) == (1, 41)


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (401, github.Unauthorized),
        (403, github.Forbidden),
        (404, github.NotFound),
        (410, github.Gone),
        (422, github.Rejected),
        (502, github.Unavailable),
        (None, github.Unavailable),
    ],
)
def test_a_failed_write_is_sent_once_and_named(script, repo, status, error):
    script.says({"message": "No\nluck"}, status)
    with pytest.raises(error) as raised:
        repo.comments.add(3, "Hello")
    assert len(script.heard) == 1
    assert "\n" not in str(raised.value) and "secret-token" not in str(raised.value)


def test_a_missing_permission_is_named(script, repo):
    script.says({"message": "Resource not accessible"}, 403, x_accepted_github_permissions="actions=write")
    with pytest.raises(github.Forbidden, match="needs actions=write"):
        repo.actions.rerun_failed(1)


@pytest.mark.parametrize("status", [200, 503])
def test_a_proxys_page_is_an_outage(script, repo, status):
    script.says(b"<html>", status)
    with pytest.raises(github.Unavailable):
        repo.comments.get(1)


@pytest.mark.parametrize("status", [403, 429])
def test_a_rate_limit_says_how_long_to_wait(script, repo, status):
    script.says({}, status, retry_after=7)
    script.says({}, status, x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 900)
    script.says({"message": "You have exceeded a secondary rate limit"}, status)
    script.says({}, status, retry_after=formatdate(time.time() + 60, usegmt=True))
    for seconds in (7, 900, 60, 60):
        with pytest.raises(github.RateLimited) as raised:
            repo.comments.get(1)
        assert raised.value.seconds == pytest.approx(seconds, rel=0.2)


@pytest.mark.parametrize("kind", ["RATE_LIMITED", "RATE_LIMIT"])
def test_graphql_reports_its_rate_limit_inside_a_200(script, repo, kind):
    script.says({"errors": [{"type": kind}]})
    with pytest.raises(github.RateLimited):
        repo.pulls.force_pushes(1)


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirected_write_keeps_its_method_and_body(script, repo, status):
    script.says({}, status, location="/api/v3/repositories/7/issues/3/comments").says(COMMENT, 201)
    repo.comments.add(3, "Hello")
    assert [(heard.method, heard.body) for heard in script.heard] == [("POST", {"body": "Hello"})] * 2


def test_pages_are_fetched_as_needed_and_a_late_failure_counts(script, repo):
    script.says([COMMENT], link=f'<{script.url}/api/v3/next?page=2>; rel="next"').says({}, 500)
    comments = repo.comments.on(3)
    assert (next(comments).body, len(script.heard)) == ("", 1)
    with pytest.raises(github.Unavailable):
        next(comments)


def test_pages_and_redirects_never_leave_the_api(script, storage, repo):
    script.says([], link=f'<{storage.url}/api/v3/x>; rel="next"').says(
        {}, 301, location=f"{storage.url}/api/v3/x"
    )
    for _ in range(2):
        with pytest.raises(github.GitHubError, match="GITHUB_API_URL"):
            list(repo.comments.on(3))
    assert not storage.heard


def test_a_log_comes_from_its_storage_without_credentials(script, storage, repo):
    storage.says(b"\xef\xbb\xbfcaf\xc3\xa9 \xff")
    script.says(b"", 302, location=f"{storage.url}/log")
    assert repo.actions.log(JOB) == "café \ufffd"
    assert "Authorization" not in storage.heard[0].headers


def test_a_long_log_keeps_its_last_whole_lines(script, repo):
    script.says(b"noise noise\n" * 100_000 + b"the error\n")
    assert repo.actions.log(JOB, limit=25) == "noise noise\nthe error\n"


def test_only_the_log_of_a_job_that_just_ended_is_waited_for(script, repo):
    fresh = Check("ci / test", State.RED, id=5, has_log=True, completed_at=datetime.now(UTC))
    script.says({}, 404).says({"message": "Server Error"}, 410).says({}, 404).says({}).says(b"here")
    assert [repo.actions.log(job) for job in (JOB, fresh, fresh)] == [None, None, "here"]
    for _ in range(3):
        script.says({}, 404).says({})
    with pytest.raises(github.Unavailable):
        repo.actions.log(fresh)


def test_a_test_report_that_passes_for_a_job_is_not_waited_for(script, repo):
    script.says({}, 404).says({}, 404)
    report = Check("ci / JUnit", State.RED, id=5, has_log=True, completed_at=datetime.now(UTC))
    assert repo.actions.log(report) is None


def test_an_artifact_is_bounded_packed_and_unpacked(script, repo):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("fix.patch", "x" * 5000)

    def download(data, limit):
        script.says({"artifacts": [{"id": 1, "name": "fix", "expired": False}]}).says(data)
        return repo.actions.artifact(1, "fix", limit)

    assert download(packed.getvalue(), 5000) == {"fix.patch": b"x" * 5000}
    for data, limit, reason in [
        (packed.getvalue(), 4999, "unpacks"),
        (b"junk", 9, "zip"),
        (b"junk", 3, "larger"),
    ]:
        with pytest.raises(github.GitHubError, match=reason):
            download(data, limit)


def test_runs_go_on_past_the_thousand_that_one_listing_holds(script, repo):
    def runs(ids):
        same = {"path": "ci.yml", "status": "queued", "event": "push", "head_sha": "a", "html_url": ""}
        made = [same | {"id": i, "created_at": datetime.fromtimestamp(i, UTC).isoformat()} for i in ids]
        return {"workflow_runs": made}

    script.says(runs(range(1002, 2, -1))).says(runs([3, 2, 1]))
    assert [run.id for run in repo.actions.runs(branch="main")] == list(range(1002, 0, -1))
    assert script.heard[1].query["created"] == "<=1970-01-01T00:00:03Z"


@pytest.mark.parametrize("name", ["acme", "acme/..", "acme/api/pulls", "acme/api?x", ""])
def test_a_malformed_name_is_refused_before_any_request(script, name):
    with pytest.raises(EvoError, match="OWNER/NAME"):
        Person("token", script.url).repo(name)


def test_processes_share_a_token_that_the_cache_cannot_read(script, private_key, redis):
    cache = Cache(redis)
    script.says(grant("ghs_first"), 201).says(INFO).says(INFO)
    tokens = [App(1, private_key, script.url, cache).repo(2, 7).token for _ in range(2)]
    assert (tokens, script.heard[0].body) == (["ghs_first"] * 2, {"repository_ids": [7]})
    assert redis.keys() and b"ghs_first" not in b"".join(redis.mget(redis.keys()))


def test_a_cache_entry_moved_to_another_repository_is_ignored(script, private_key, redis):
    app = App(1, private_key, script.url, Cache(redis))
    for token, number in (("ghs_first", 7), ("ghs_second", 8), ("ghs_third", 8)):
        script.says(grant(token), 201).says(INFO | {"id": number})
    app.repo(2, 7)
    [first] = redis.keys()
    app.repo(2, 8)
    [second] = set(redis.keys()) - {first}
    redis.set(second, redis.get(first))
    assert app.repo(2, 8).token == "ghs_third"


def test_a_new_token_gets_a_moment_and_a_revoked_one_is_replaced(script, private_key, redis):
    app = App(1, private_key, script.url, Cache(redis))
    script.says(grant("ghs_first"), 201).says({}, 401).says(INFO)
    assert app.repo(2, 7).token == "ghs_first"
    script.says({}, 401).says(grant("ghs_second"), 201).says(INFO)
    assert app.repo(2, 7).token == "ghs_second"


def test_a_long_job_renews_its_token(script, private_key, monkeypatch):
    script.says(grant("ghs_first"), 201).says(INFO).says(grant("ghs_second", 120), 201)
    repo, later = App(1, private_key, script.url).repo(2, 7), time.time() + 55 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert repo.token == "ghs_second"


def test_a_wrong_clock_is_corrected_from_githubs(script, private_key):
    script.says({}, 401, date=formatdate(time.time() + 3600, usegmt=True)).says([])
    assert list(App(1, private_key, script.url).installations()) == []
    first, second = (
        jwt.decode(heard.headers["Authorization"].split()[1], options={"verify_signature": False})
        for heard in script.heard
    )
    assert (first["iss"], second["iat"] - first["iat"]) == ("1", pytest.approx(3600, abs=30))


def resent(script, private_key, history, since=None):
    """`history` is newest first: a delivery's GUID, the status that it got, and its age in hours."""
    now = datetime.now(UTC)
    script.says(
        [
            {"id": i, "guid": guid, "event": "push", "status": "", "status_code": code}
            | {"delivered_at": (now - timedelta(hours=hours)).isoformat()}
            for i, (guid, code, hours) in enumerate(history)
        ]
    )
    script.answers += [(202, {}, {})] * len(history)
    App(1, private_key, script.url).resend_missed(
        lambda event, action: True, since and now - timedelta(hours=since)
    )
    return [history[int(heard.path.split("/")[-2])][0] for heard in script.heard[1:]]


def test_only_deliveries_that_never_arrived_are_resent(script, private_key):
    history = [("late", 0, 1), ("mended", 202, 2), ("mended", 503, 3), ("refused", 400, 4)]
    history += [("early", 503, 5), ("early", 0, 6), ("ancient", 0, 24 * 4)]
    assert resent(script, private_key, history) == ["early", "late"]


def test_an_outage_that_began_before_the_last_sweep_is_resent_whole(script, private_key):
    outage = [(f"missed {number}", 0, 3) for number in range(120)]
    history = [("back", 202, 1), *outage, ("fine", 202, 4), ("swept before", 0, 5)]
    assert resent(script, private_key, history, since=2) == [guid for guid, _, _ in reversed(outage)]


def test_rules_that_the_app_may_bypass_do_not_bind_it(script, repo):
    script.says([{"ruleset_id": 1, "type": "creation"}, {"ruleset_id": 2, "type": "update"}]).says({}, 404)
    script.says({"current_user_can_bypass": "always"}).says({"current_user_can_bypass": "pull_requests_only"})
    assert repo.branches.binding(repo.branches.rules("evolution")) == {"update"}


def test_rules_that_a_free_plan_hides_are_unknown(script, repo):
    script.says({"message": "Upgrade to GitHub Pro"}, 403).says({}, 404)
    assert not repo.branches.rules("main").known
