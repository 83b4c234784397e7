import hmac
import json
from urllib.parse import urlencode

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot import logs
from bot.queue import Job, Jobs, Metrics, connect
from bot.settings import Settings
from bot.web.app import create_app
from tests.queue.inline import drain, run_next
from tests.redis_process import eventually

SECRET = "It's a Secret to Everybody"
ADMIN = {"Authorization": "Bearer a-long-admin-token"}
LIMIT = 25 * 1024 * 1024


def hints(event, payload):
    return [Job("look", 1, 2, {"title": payload["title"]})] if event == "issues" else []


def serve(redis, secret=SECRET):
    return create_app(
        Settings(webhook_secret=secret, evo_admin_token="a-long-admin-token"), redis, hints
    ).test_client()


def sign(body, secret=SECRET):
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


def deliver(client, body, event="issues", signature=None, **options):
    headers = {"X-GitHub-Event": event, "X-GitHub-Delivery": "d-1"}
    headers["X-Hub-Signature-256"] = sign(body) if signature is None else signature
    return client.post("/webhook", data=body, headers=headers, **options).status_code


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics", headers=ADMIN).text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


@pytest.fixture
def client(redis):
    return serve(redis)


def test_a_signed_event_is_queued_once_with_its_delivery(client, redis):
    assert [deliver(client, b'{"title": "a"}') for _ in range(2)] == [202, 202]
    deliveries = []
    [job] = drain(Jobs(redis), lambda _: deliveries.append(logs.context()["delivery"]))
    assert (job.args, deliveries) == ({"title": "a"}, ["d-1"])


@pytest.mark.parametrize("form", [True, False])
def test_a_body_labelled_as_a_form_may_be_one_or_plain_json(client, redis, form):
    text = json.dumps({"title": "a+b & é=%"}, ensure_ascii=False)
    body = (urlencode({"payload": text}) if form else text).encode()
    assert deliver(client, body, content_type="application/x-www-form-urlencoded") == 202
    assert run_next(Jobs(redis)).args == {"title": "a+b & é=%"}


def test_githubs_example_signature_is_accepted_and_its_body_is_not_json(client):
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert deliver(client, b"Hello, World!", signature=f"sha256={digest}") == 400


@pytest.mark.parametrize("signature", ["", "sha256=", "sha256=é", sign(b"{", "other"), sign(b"{")[7:]])
def test_the_signature_is_checked_before_the_body(client, signature):
    assert deliver(client, b"{", signature=signature) == 401


def test_with_no_secret_nothing_is_accepted(redis):
    assert deliver(serve(redis, secret=""), b"{}", signature=sign(b"{}", "")) == 401


@pytest.mark.parametrize(
    "body", [b"", b"{", b"\xff\xfe\xfd", b"payload=", b"payload=\xff", b"[" * 5000], ids=len
)
def test_a_signed_body_that_is_not_json_is_refused(client, body):
    assert deliver(client, body) == 400


@pytest.mark.parametrize(
    ("event", "body"),
    [("novel", b"{}"), ("", b"{}"), ("issues", b"{}"), ("issues", b"[]"), ("novel", rb'{"cut": "\ud83d"}')],
)
def test_any_other_signed_event_is_acknowledged_and_dropped(client, redis, event, body):
    assert deliver(client, body, event) == 200
    assert Jobs(redis).idle()


def test_a_body_may_hold_25_megabytes_and_no_more(client):
    assert deliver(client, b"{}".ljust(LIMIT), "push") == 200
    assert deliver(client, b"{}".ljust(LIMIT + 1), "push") == 413


def test_with_redis_down_an_event_gets_503_and_health_says_why(tmp_path):
    client = serve(connect(f"unix://{tmp_path}/none"))
    assert deliver(client, b'{"title": "a"}') == 503
    assert client.get("/metrics", headers=ADMIN).status_code == 503
    assert client.get("/dashboard", headers=ADMIN).status_code == 503
    health = client.get("/healthz")
    assert (health.status_code, health.json["redis"]) == (200, False)


def test_metrics_add_up_what_every_process_counted(redis):
    one, another = serve(redis), serve(redis)
    for client in (one, another):
        deliver(client, b'{"title": "a"}')
        Metrics(redis).count("mutations", 2, source='a "b"')
    Metrics(redis).observe("job", 0.2)
    Metrics(redis).observe("job", 5000)
    eventually(lambda: samples(one).get(("evo_deliveries_total", "queued"), 0) >= 2)
    found = samples(another)
    assert found["evo_mutations_total", 'a "b"'] == 4
    assert found["evo_queue_jobs", "ready"] == 1
    assert [found["evo_job_seconds_bucket", le] for le in ("0.05", "0.25", "3600.0", "+Inf")] == [0, 1, 1, 2]
    assert (found["evo_job_seconds_count",], found["evo_job_seconds_sum",]) == (2, pytest.approx(5000.2))
