"""A Redis for one test module: the real server where there is one, else Evo's stand-in."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

from redis import RedisError

from bot.queue import connect

STAND_IN = "import sys; from bot.worker.redis_server import _run_in_memory; _run_in_memory(sys.argv[1])"


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(RedisError, OSError):
            if found := condition():
                return found
        time.sleep(0.02)
    raise AssertionError(f"not true within {seconds} s")


class RedisProcess:
    """It keeps nothing, so a restart is also a wipe."""

    def __init__(self, real=True, *options):
        self._folder = tempfile.TemporaryDirectory(prefix="evo-")
        path = f"{self._folder.name}/r.sock"
        if program := real and shutil.which("redis-server"):
            self._command = [program, "--port", "0", "--unixsocket", path, "--save", "", *options]
        else:
            self._command = [sys.executable, "-c", STAND_IN, path]
        self.url = f"unix://{path}"
        self.client = connect(self.url)

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, cwd=self._folder.name)
        eventually(self.client.ping)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self.client.close()
        self._folder.cleanup()
