"""Calls to peers. None outlasts its deadline, however slowly a peer answers."""

import json
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from http import HTTPStatus

import httpx

from bot.kernel.memory.assets import Record
from bot.network.assets import SentGene
from bot.network.envelope import MESSAGE_BYTES, NODE_HEADER, Kind, Refused, receive, seal
from bot.network.keys import Node
from bot.settings import Peer


class Call:
    """A request to a peer, started at once in a thread that is abandoned at the deadline."""

    def __init__(self, node: Node, peer: Peer, kind: Kind, assets: Sequence[Record], seconds: float) -> None:
        self.peer, self._node, self._kind = peer, node, kind
        self._sealed = seal(node, kind, assets, datetime.now(UTC), to=peer.key)
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._body: Future[bytes] = Future()
        threading.Thread(target=self._run, daemon=True).start()

    def wait(self) -> bytes:
        """Return the answer's body. Raise `Refused` with the peer's reason, or 503 if it is late or down."""
        try:
            return self._body.result(max(self._deadline - time.monotonic(), 0))
        except TimeoutError:
            reason = f"it did not answer within {self._seconds:g} s"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = f"it cannot be reached: {error}"
        raise Refused(reason, HTTPStatus.SERVICE_UNAVAILABLE)

    def genes(self) -> list[SentGene]:
        """Verify the answer to a fetch, and return its genes."""
        body, now = self.wait(), datetime.now(UTC)
        answer = receive(body, "answer", sender=self.peer.key, recipient=self._node.key, now=now)
        if answer.nonce != self._sealed["nonce"]:
            raise Refused("it is replayed: it answers another question")
        return answer.holding(SentGene)

    def _run(self) -> None:
        try:
            self._body.set_result(self._post())
        except Exception as error:
            self._body.set_exception(error)

    def _post(self) -> bytes:
        url, body = f"{self.peer.url}/network/{self._kind}", bytearray()
        content = json.dumps(self._sealed, ensure_ascii=False).encode()
        # Raw bytes are counted, so nothing may be compressed.
        headers = {
            NODE_HEADER: self._node.key,
            "Content-Type": "application/json",
            "Accept-Encoding": "identity",
        }
        with httpx.stream("POST", url, content=content, headers=headers, timeout=self._seconds) as response:
            for chunk in response.iter_raw():
                body += chunk
                if len(body) > MESSAGE_BYTES:
                    raise Refused(f"its answer is larger than {MESSAGE_BYTES // 10**6} MB")
                if time.monotonic() > self._deadline:
                    raise TimeoutError
        if not response.is_success:
            said = " ".join(body[:300].decode(errors="replace").split())
            raise Refused(f"it answered {response.status_code}: {said}", response.status_code)
        return bytes(body)
