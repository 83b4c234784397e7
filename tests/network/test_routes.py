"""/network/..., against a real Redis."""

import io
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from bot.features.peers import catalogue
from bot.features.peers.catalogue import Catalogue
from bot.features.peers.inbox import Inbox
from bot.network.assets import Query, Report, Revocation, SentGene
from bot.network.envelope import MESSAGE_BYTES, NODE_HEADER, receive, seal
from bot.queue import Cache, Jobs
from bot.settings import Peer, Settings
from bot.web import network
from bot.web.app import create_app
from tests.kernel.memory.fixes import fix_of
from tests.network.nodes import OTHER, OUR_SECRET, THEM, US, Node, sent_gene
from tests.queue.inline import run_next

KINDS = ("publish", "fetch", "report", "revoke")


def client_of(redis, *nodes):
    peers = tuple(Peer(url="http://127.0.0.1", key=node.key) for node in nodes)
    settings = Settings(evo_node_key=OUR_SECRET, evo_peers=peers)
    return create_app(settings, redis, lambda *_: [], [network.blueprint(settings, redis)]).test_client()


@pytest.fixture
def post(redis):
    client = client_of(redis, THEM, OTHER)

    def run(kind, envelope):
        return client.post(f"/network/{kind}", json=envelope, headers={NODE_HEADER: envelope["sender"]})

    return run


@pytest.fixture(scope="module")
def gene():
    return sent_gene()


def sealed(kind, *assets, by=THEM, to=US, minutes=0):
    return seal(by, kind, assets, datetime.now(UTC) + timedelta(minutes=minutes), to=to.key)


def received(redis, node=THEM):
    return Inbox(Cache(redis), node.key).genes.addresses()


@pytest.mark.parametrize("peers", [(), (THEM,)], ids=["no peers", "a peer"])
def test_nothing_answers_anyone_who_is_not_listed(redis, gene, peers):
    client, stranger = client_of(redis, *peers), Node("a stranger")
    envelope = sealed("publish", gene, by=stranger)
    statuses = {
        client.open(f"/network/{path}", method=method, json=envelope, headers=headers).status_code
        for path in ("", *KINDS, "answer")
        for method in ("GET", "HEAD", "OPTIONS", "POST", "PUT")
        for headers in ({}, {NODE_HEADER: stranger.key}, {NODE_HEADER: THEM.key})
    }
    assert statuses <= {401, 403, 404}
    assert redis.keys() == []


REFUSALS = {
    "forged": (401, lambda gene: sealed("publish", gene, by=OTHER) | {"sender": THEM.key}),
    "content hash": (401, lambda gene: sealed("publish", gene) | {"assets": []}),
    "stale": (401, lambda gene: sealed("publish", gene, minutes=-6)),
    "from this node's clock": (401, lambda gene: sealed("publish", gene, minutes=6)),
    "another node": (403, lambda gene: sealed("publish", gene, to=OTHER)),
    "another route": (403, lambda gene: sealed("export", gene)),
    "does not belong": (400, lambda gene: sealed("publish", Revocation(gene=gene.gene))),
    "upgrade Evo": (400, lambda gene: sealed("publish", gene) | {"protocol": 2}),
    "larger than 4 MB": (413, lambda gene: sealed("publish", gene) | {"padding": " " * MESSAGE_BYTES}),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_bad_envelope_is_refused_with_its_reason(post, redis, gene, reason):
    status, make = REFUSALS[reason]
    response = post("publish", make(gene))
    assert (response.status_code, reason in response.text, redis.keys()) == (status, True, [])


def test_an_oversized_body_with_no_length_is_refused(redis):
    response = client_of(redis, THEM).post(
        "/network/publish",
        input_stream=io.BytesIO(b" " * 2 * MESSAGE_BYTES),
        headers={NODE_HEADER: THEM.key, "Transfer-Encoding": "chunked"},
        environ_overrides={"wsgi.input_terminated": True},
    )
    assert (response.status_code, "larger than" in response.text) == (413, True)


def test_an_envelope_is_taken_once(post, redis, gene):
    envelope = sealed("publish", gene)
    first, second = post("publish", envelope), post("publish", envelope)
    assert (first.status_code, second.status_code, "replayed" in second.text) == (202, 409, True)
    assert received(redis) == [gene.address]


def test_a_fetch_gets_our_genes_for_its_signals_and_no_other_peers(post, redis, gene):
    Catalogue(Cache(redis)).add([gene, sent_gene(fix_of("unrelated"))])
    post("publish", sealed("publish", sent_gene(repository_id=8), by=OTHER))
    question = sealed("fetch", Query(signals=gene.signals))
    body = post("fetch", question).data
    answer = receive(body, "answer", sender=US.key, recipient=THEM.key, now=datetime.now(UTC))
    assert (answer.holding(SentGene), answer.nonce) == ([gene], question["nonce"])


def test_only_its_origin_revokes_a_gene_and_then_for_good(post, redis, gene):
    post("publish", sealed("publish", gene))
    Inbox(Cache(redis), THEM.key).hold(1, 2, [gene])
    revocation = Revocation(gene=gene.gene, repository_id=gene.repository_id)
    post("revoke", sealed("revoke", revocation, by=OTHER))
    post("revoke", sealed("revoke", revocation.model_copy(update={"repository_id": 8})))
    assert (received(redis), run_next(Jobs(redis))) == ([gene.address], None)
    post("revoke", sealed("revoke", revocation))
    post("publish", sealed("publish", gene))
    assert (received(redis), run_next(Jobs(redis)).repository) == ([], 2)


def test_a_report_is_kept_only_for_a_gene_that_is_published(post, redis, gene):
    Catalogue(Cache(redis)).add([gene])
    reports = (Report(gene=name, repository_id=7, result="failure") for name in (gene.gene, "unpublished"))
    assert post("report", sealed("report", *reports)).status_code == 202
    assert Inbox(Cache(redis), THEM.key).reports(7) == {gene.gene: "failure"}


def test_a_peer_has_a_quota_and_a_pace(post, redis, gene, monkeypatch):
    monkeypatch.setattr(catalogue, "PEER_GENES", 1)
    monkeypatch.setattr(network, "REQUESTS_A_MINUTE", 3)
    genes = (gene, gene, gene.model_copy(update={"gene": "second"}), gene)
    assert [post("publish", sealed("publish", each)).status_code for each in genes] == [202, 202, 413, 429]
    assert received(redis) == [gene.address]


def test_the_routes_load_none_of_the_workers_machinery():
    script = "import json, sys, bot.web.network; print(json.dumps(list(sys.modules)))"
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", script])))
    assert not loaded & {
        "httpx",
        "githubkit",
        "openai",
        "bot.git",
        "bot.kernel.signals",
        "bot.kernel.rewrite",
    }
