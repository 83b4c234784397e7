"""A relay in front of Redis that loses replies, as a connection that is reset does."""

import select
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def lossy_redis(server: Path, lose: Callable[[bytes], bool]) -> Iterator[str]:
    """Yield the URL of a relay to that Unix socket. It hangs up on each reply for which `lose` is true."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError), socket.socket(socket.AF_UNIX) as redis:
                redis.connect(str(server))
                while True:
                    source = select.select([self.request, redis], [], [])[0][0]
                    data = source.recv(1 << 16)
                    if not data or (source is redis and lose(data)):
                        return
                    (self.request if source is redis else redis).sendall(data)

    class Listener(socketserver.ThreadingUnixStreamServer):
        daemon_threads, request_queue_size = True, 128

    path = server.with_name("lossy.sock")
    with Listener(str(path), Relay) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"unix://{path}"
        finally:
            listener.shutdown()
            path.unlink()
