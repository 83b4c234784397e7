"""Real servers, and peers that only listen or answer."""

import json
import socket
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.features.peers.catalogue import Catalogue
from bot.kernel.memory.assets import Capsule, Origin, Outcome
from bot.kernel.memory.events import Learned, Validated
from bot.kernel.memory.evidence import Evidence
from bot.network.keys import Node
from bot.playground import harness, samples
from bot.playground.seed import seed, vouched
from bot.queue import Cache
from tests.e2e.story import answer, relapse
from tests.kernel.memory.fixes import clock, fix_of
from tests.network import nodes
from tests.network.nodes import OTHER, OUR_SECRET, THEIR_SECRET, THEM, US

pytestmark = pytest.mark.full

PUBLISH = "publish: true\nshare: true\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def politely(envelope):
    return (200, [nodes.answer(OTHER, envelope)]) if envelope["kind"] == "fetch" else (202, [])


class Network:
    def __init__(self, stack):
        listener, self.heard = stack.enter_context(nodes.scripted_peer(OTHER, politely))
        self.playground = stack.enter_context(harness.playground({"EVO_WORKERS": "1"}, serve=False))
        self.ours, self.theirs = self.playground.evo, self.playground.deploy("Peer", {"EVO_WORKERS": "1"})
        ports = {US: free_port(), THEM: free_port()}
        sides = ((self.ours, OUR_SECRET, US, THEM), (self.theirs, THEIR_SECRET, THEM, US))
        for deployment, secret, node, other in sides:
            peers = f"http://127.0.0.1:{ports[other]} {other.key}, {listener.url} {listener.key}"
            deployment.start(PORT=str(ports[node]), EVO_NODE_KEY=secret, EVO_PEERS=peers)

    def repository(self, deployment, config="", fixes=(), **options):
        files = samples.PROJECT | ({".github/evo.yml": config} if config else {})
        project = self.playground.project(files, install=False, **options)
        if fixes:
            seed(project, fixes)
        self.playground.install(project, evo=deployment)
        self.playground.settle()
        return project

    def told(self, kind):
        return [asset for envelope in self.heard if envelope["kind"] == kind for asset in envelope["assets"]]


@pytest.fixture
def network():
    with ExitStack() as stack:
        running = Network(stack)
        yield running
        lines = running.ours.log + running.theirs.log
        for line in lines:
            print(*(line.get(key, "") for key in ("time", "job", "message")))
        assert not [line["traceback"] for line in lines if "traceback" in line]


def promoted(fix):
    return [replace(fix, case=f"case-{number}", proof="verified") for number in range(3)]


def test_two_servers_exchange_a_gene_validate_it_and_propagate_its_revocation(network):
    playground = network.playground
    origin = network.repository(network.theirs, PUBLISH, promoted(vouched()), name="origin")
    [gene] = origin.genes
    assert [asset["gene"] for asset in network.told("publish")] == [gene["id"]]

    # With both catalogues lost, the gene has to be published again from its store, and asked for.
    network.ours.stop()
    network.theirs.redis.flushall()
    network.theirs.sweep()
    playground.settle()
    network.ours.start()
    network.ours.redis.flushall()
    shop = network.repository(network.ours, "trust: ['*/*']\n")
    red = relapse(shop, samples.differently_broken("orders"))
    playground.settle()
    [shown] = shop.bot_comments(red)
    assert "+    nested = isinstance(item, collections.abc.Mapping)" in shown
    assert (shop.bot_branches, [copy["state"] for copy in shop.genes]) == ([], ["quarantined"])

    answer(playground, shop, red, "/evo replay")
    [fix] = shop.bot_pulls
    assert (fix.draft, shop.conclusions(fix.head_sha)) == (False, {"success"})
    assert THEM.key[:12] in fix.body
    assert [copy["state"] for copy in shop.genes] == ["candidate"]
    assert origin.genes[0]["successes"] == gene["successes"] + 1

    network.theirs.start()  # It had been leaving the stopped peer alone.
    network.theirs.redis.flushall()
    answer(playground, origin, origin.open_issue("A bad gene", ""), f"/evo revoke {gene['id']}")
    assert ([copy["state"] for copy in shop.genes], fix.state) == (["revoked"], "closed")
    assert "revoked at its origin" in " ".join(shop.bot_comments(red))


def test_only_promoted_genes_of_public_repositories_that_opted_in_reach_a_peer(network):
    playground, ours = network.playground, network.ours
    private = network.repository(ours, PUBLISH, promoted(fix_of("secret")), name="hidden", private=True)
    network.repository(ours, "", promoted(fix_of("unoffered")))
    red = relapse(private)
    answer(playground, private, red, f"/evo revoke {private.genes[0]['id']}")

    # A peer's gene reaches the waiting private repository with no question asked, and no outcome told.
    network.repository(network.theirs, PUBLISH, [*promoted(vouched()), fix_of("candidate")])
    assert "collections.abc" in " ".join(private.bot_comments(red))
    answer(playground, private, red, "/evo replay")
    assert [private.conclusions(fix.head_sha) for fix in private.bot_pulls] == [{"success"}]
    assert [(each["sender"], len(each["assets"])) for each in network.heard] == [(THEM.key, 1)]
    assert "candidate" not in json.dumps(network.heard)
    assert Catalogue(Cache(network.theirs.redis), US.key).addresses() == []
    assert network.theirs.redis.keys(f"*{US.key}:nonce:*") == []

    public = network.repository(ours, PUBLISH, promoted(fix_of("open")))
    assert len(Catalogue(Cache(ours.redis)).addresses()) == 1
    public.repo.private = True
    ours.sweep()
    playground.settle()
    assert Catalogue(Cache(ours.redis)).addresses() == []


def failed_copies(node, fix):
    """Events of three genes from `node` that failed here. They rest on the evidence of `fix`."""
    evidence = Evidence.of(fix.change, fix.failure).blobs()[0]
    for name in ("first", "second", "third"):
        capsule = Capsule(
            id=name, case=name, at=clock(), evidence=evidence, patch=fix.change.digest, proof="verified"
        )
        yield Learned(gene=name, capsule=capsule, summary="", copied_from=Origin(node=node.key, gene=name))
        yield Validated(gene=name, outcome=Outcome(case="tried", at=clock(), result="failure"))


def test_a_muted_peer_is_not_asked_even_after_a_wipe_and_a_silent_one_is_not_waited_for():
    gene, over = nodes.sent_gene(vouched()), threading.Event()
    with ExitStack() as stack:
        replies = {
            OTHER: politely,
            Node("silent"): lambda _: (over.wait(), []),
            THEM: lambda question: (200, [nodes.answer(THEM, question, [gene])]),
        }
        peers = dict(stack.enter_context(nodes.scripted_peer(*each)) for each in replies.items())
        stack.callback(over.set)
        listed = ", ".join(f"{peer.url} {peer.key}" for peer in peers)
        playground = stack.enter_context(harness.playground({"EVO_PEERS": listed}))
        burnt = playground.project(samples.CODE, name="burnt", owner="acme", install=False)
        seed(burnt, [fix_of("old")], failed_copies(OTHER, fix_of("old")))
        playground.install(burnt)
        playground.settle()
        playground.evo.redis.flushall()
        playground.evo.sweep()
        playground.settle()
        shop = playground.project(owner="acme")
        red = relapse(shop)
        playground.settle()
        assert "collections.abc" in " ".join(shop.bot_comments(red))
        assert [[each["kind"] for each in heard] for heard in peers.values()] == [[], ["fetch"], ["fetch"]]
