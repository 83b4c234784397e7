"""Two nodes, a gene to send, and a peer that behaves as a test tells it to."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.network.envelope import seal
from bot.network.keys import Node
from bot.network.packing import pack
from bot.settings import Peer
from tests.kernel.memory.fixes import fix_of, learn, store_in

OUR_SECRET, THEIR_SECRET = "ours " * 8 + "end", "theirs " * 8 + "end"
US, THEM, OTHER = Node(OUR_SECRET), Node(THEIR_SECRET), Node("a third node")


def sent_gene(fix=None, **changes):
    with TemporaryDirectory() as folder:
        store = store_in(Path(folder))
        gene = learn(store, fix or fix_of("old"))
        return pack(store.read(), gene).model_copy(update={"repository_id": 7, **changes})


def answer(node, question, genes=(), **changes):
    options = {"to": question["sender"], "nonce": question["nonce"], **changes}
    return json.dumps(seal(node, "answer", genes, datetime.now(UTC), **options)).encode()


@contextmanager
def scripted_peer(node, reply):
    """Yields the peer and the envelopes that it has had. `reply(envelope)` gives a status and some chunks."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            status, chunks = reply(heard[-1])
            self.send_response(status)
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # Evo hangs up on some replies.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Peer(url=f"http://127.0.0.1:{server.server_port}", key=node.key), heard
        finally:
            server.shutdown()
