"""One App, and the real `evo serve` behind it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from redis import Redis, RedisError

from bot.github.manifest import manifest
from bot.kernel.errors import EvoError
from bot.playground.hub import Hub
from bot.playground.state import Json
from bot.queue import Job, Jobs, connect
from bot.settings import Settings

T = TypeVar("T")

START_SECONDS, STOP_SECONDS = 60, 30
BORROWED = (
    "openai_api",
    "openai_api_key",
    "openai_base_url",
    "openai_model",
    "evo_admin_token",
    "evo_builtin_genes",
    "evo_deadline_seconds",
    "evo_paused",
    "evo_quiet_seconds",
    "evo_sweep_seconds",
    "evo_workers",
)


def borrowed(settings: Settings) -> dict[str, str]:
    """What the playground takes from its user's settings. Their App, Redis, state and peers stay out."""
    given = settings.model_fields_set.intersection(BORROWED)
    return {name.upper(): str(getattr(settings, name)) for name in given}


class Deployment:
    def __init__(self, hub: Hub, name: str, environment: Mapping[str, str]) -> None:
        described = manifest(
            name, home=hub.url, webhook=hub.url, redirect=hub.url, options=("actions", "workflows")
        )
        self.app = hub.register(described, hub.account("maintainer"))
        self.app.hook_url = self.url = ""
        self.home = hub.home / self.app.slug
        self.home.mkdir()
        self.log_path: Path = self.home / "serve.log"
        self.log_path.touch()
        self.environment = {
            **{key: value for key, value in os.environ.items() if key.lower() not in Settings.model_fields},
            "APP_ID": str(self.app.id),
            "PRIVATE_KEY": self.app.pem,
            "WEBHOOK_SECRET": self.app.secret,
            "GITHUB_API_URL": hub.api_url,
            "EVO_HOME": str(self.home / "state"),
            "EVO_QUIET_SECONDS": "0",  # the playground opens a push's runs at once
            "EVO_BUILTIN_GENES": "false",  # or Evo would know the samples' fix before it is taught
            "PORT": "0",
            "no_proxy": ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")])),
            **environment,
        }
        self.process: subprocess.Popen[bytes] | None = None
        self._redis: Redis | None = None

    def start(self, **environment: str) -> None:
        """Start `evo serve`, or start it anew with these variables changed."""
        self.stop()
        self.environment |= environment
        earlier = len(self.log)
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "bot", "serve"],
                cwd=self.home,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.url = self._await(
            lambda: next((line["url"] for line in self.log[earlier:] if "url" in line), "")
        )
        self.app.hook_url = f"{self.url}/webhook"
        private = Path(self.environment["EVO_HOME"], "redis", "url")
        self._redis = connect(self.environment.get("REDIS_URL") or private.read_text())
        self._await(self._has_workers)

    def _has_workers(self) -> bool:
        with suppress(RedisError):
            return Jobs(self.redis).counts().workers > 0
        return False

    def _await(self, condition: Callable[[], T]) -> T:
        deadline = time.monotonic() + START_SECONDS
        while not (value := condition()):
            self.require_running()
            if time.monotonic() > deadline:
                raise EvoError(f"`evo serve` did not start within {START_SECONDS} s")
            time.sleep(0.05)
        return value

    def stop(self) -> None:
        if self._redis:
            self._redis.close()
        if self.process:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(STOP_SECONDS)
            self.process.kill()
            self.process.wait()
        self.process = self._redis = None

    @property
    def redis(self) -> Redis:
        if not self._redis:
            raise EvoError("`evo serve` is not running")
        return self._redis

    def idle(self, soon: float) -> bool:
        if not self.process:
            return True
        self.require_running()
        with suppress(RedisError):  # it may be restarting
            return Jobs(self.redis).idle(soon)
        return False

    def sweep(self) -> None:
        """Bring the next periodic sweep forward to now."""
        Jobs(self.redis).put(Job("tick", 0, 0))

    @property
    def log(self) -> list[Json]:
        lines = self.log_path.read_text(errors="replace").split("\n")[:-1]
        return [json.loads(line) if line.startswith('{"') else {"message": line} for line in lines]

    def require_running(self) -> None:
        if self.process and self.process.poll() is not None:
            last = self.log[-1]["message"] if self.log else "it said nothing"
            raise EvoError(f"`evo serve` ended: {last}")
