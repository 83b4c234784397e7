"""Calling a peer that is well, slow, dead or dishonest."""

import itertools
import time

import pytest

from bot.drivers.app.services import Services
from bot.features.peers import outbox
from bot.features.peers.catalogue import Catalogue
from bot.network.assets import Query, Revocation
from bot.network.client import Call
from bot.network.envelope import Refused
from bot.queue import Later
from bot.settings import Settings
from tests.network.nodes import OTHER, OUR_SECRET, THEM, US, answer, scripted_peer, sent_gene


def fetched(peer, seconds=30):
    return Call(US, peer, "fetch", [Query(signals=("abc",))], seconds).genes()


def dripping():
    while True:
        time.sleep(0.02)
        yield b" "


def test_a_signed_answer_gives_its_genes():
    gene = sent_gene()
    with scripted_peer(THEM, lambda question: (200, [answer(THEM, question, [gene])])) as (peer, _):
        assert fetched(peer) == [gene]


REPLIES = {
    "another node": lambda question: (200, [answer(OTHER, question)]),
    "replayed": lambda question: (200, [answer(THEM, question, nonce="earlier")]),
    "larger than 4 MB": lambda _: (200, itertools.repeat(b" " * 100_000)),
    "not JSON": lambda _: (200, [b"<html>"]),
    "403: not listed": lambda _: (403, [b"not listed\n"]),
}


@pytest.mark.parametrize("reason", REPLIES)
def test_a_bad_answer_is_refused_with_its_reason(reason):
    with scripted_peer(THEM, REPLIES[reason]) as (peer, _), pytest.raises(Refused, match=reason):
        fetched(peer)


def test_an_answer_that_never_ends_is_given_up():
    with (
        scripted_peer(THEM, lambda _: (200, dripping())) as (peer, _),
        pytest.raises(Refused, match="within"),
    ):
        fetched(peer, 0.3)


def test_what_a_peer_missed_is_sent_later_but_not_what_was_withdrawn_since(redis):
    statuses = iter([503, 202, 202])
    with scripted_peer(THEM, lambda _: (next(statuses), [])) as (peer, heard):
        services = Services.of(Settings(evo_node_key=OUR_SECRET, evo_peers=(peer,)), redis)
        kept, withdrawn = sent_gene(gene="kept"), sent_gene(gene="withdrawn")
        Catalogue(services.cache).add([kept, withdrawn])
        outbox.put(services, peer, "publish", [kept, withdrawn])
        outbox.put(services, peer, "revoke", [Revocation(gene="revoked")])
        for _ in ("it fails", "it is left alone"):
            with pytest.raises(Later):
                outbox.send(services, peer.key)
        Catalogue(services.cache).remove([withdrawn.address])
        services.cache.delete(outbox.down(peer))
        for _ in ("it is told", "nothing is left"):
            outbox.send(services, peer.key)
    assert [[asset["gene"] for asset in each["assets"]] for each in heard] == [
        ["revoked"],
        ["revoked"],
        ["kept"],
    ]
