import json
import math
import re
import time
import uuid
from collections.abc import Mapping
from itertools import islice
from typing import Any, cast

from redis import Redis, ResponseError

LARGE_BYTES = 4000


class Cache:
    """Expiring JSON values, hashes and counters. Whatever is kept here may vanish at any moment."""

    def __init__(self, redis: Redis, installation: int = 0) -> None:
        self.redis = redis
        self._prefix = f"evo:scratch:{installation}:"

    def of(self, installation: int) -> "Cache":
        """The keys of one installation, which `drop()` removes together. 0 is the App as a whole."""
        return Cache(self.redis, installation)

    def get(self, key: str, default: Any = None) -> Any:
        return _decode(self.redis.get(self._prefix + key), default)

    def set(self, key: str, value: Any, seconds: float) -> None:
        if self._has_room(len(text := json.dumps(value))):
            self.redis.set(self._prefix + key, text, px=_milliseconds(seconds))
        else:
            self.delete(key)

    def add(self, key: str, value: Any, seconds: float) -> bool:
        """Sets the key if it is absent, and tells whether it was."""
        return bool(self.redis.set(self._prefix + key, json.dumps(value), px=_milliseconds(seconds), nx=True))

    def delete(self, key: str) -> None:
        self.redis.delete(self._prefix + key)

    def drop(self, prefix: str = "") -> None:
        """Deletes every key that starts with `prefix`."""
        pattern = re.sub(r"[\\*?\[\]]", r"\\\g<0>", self._prefix + prefix) + "*"
        keys = self.redis.scan_iter(pattern, count=1000)
        while batch := list(islice(keys, 500)):
            self.redis.delete(*batch)

    def set_field(self, key: str, field: str, value: Any, seconds: float) -> None:
        self.set_fields(key, {field: value}, seconds)

    def set_fields(self, key: str, values: Mapping[str, Any], seconds: float) -> None:
        """Sets some fields of a hash, and renews the expiry of the whole."""
        name = self._prefix + key
        pipeline = self.redis.pipeline()
        texts = {field: json.dumps(value) for field, value in values.items()}
        if not self._has_room(sum(map(len, texts.values()))):
            pipeline.hdel(name, *texts)
        elif texts:
            pipeline.hset(name, mapping=dict(texts.items()))
        pipeline.pexpire(name, _milliseconds(seconds))
        pipeline.execute()

    def field(self, key: str, field: str, default: Any = None) -> Any:
        return _decode(self.redis.hget(self._prefix + key, field), default)

    def fields(self, key: str) -> dict[str, Any]:
        found = cast(dict[bytes, bytes], self.redis.hgetall(self._prefix + key))
        return {field.decode(): json.loads(value) for field, value in found.items()}

    def delete_field(self, key: str, field: str) -> None:
        self.redis.hdel(self._prefix + key, field)

    def hit(self, key: str, window: float, name: str = "") -> int:
        """Records one occurrence and counts those of the last `window` seconds. A `name` counts once."""
        counter, now = self._prefix + key, time.time()
        pipeline = self.redis.pipeline()
        pipeline.zremrangebyscore(counter, 0, now - window)
        pipeline.zadd(counter, {name or uuid.uuid4().hex: now}, nx=True)
        pipeline.pexpire(counter, _milliseconds(window))
        pipeline.zcard(counter)
        return int(pipeline.execute()[-1])

    def hits(self, key: str, window: float) -> int:
        return self.redis.zcount(self._prefix + key, time.time() - window, math.inf)

    def wait(self, key: str, most: int, window: float) -> float:
        """The seconds until fewer than `most` hits lie in the window."""
        found = self.redis.zrevrange(self._prefix + key, most - 1, most - 1, withscores=True)
        return max([0, *(at + window - time.time() for _, at in cast(list[tuple[bytes, float]], found))])

    def _has_room(self, size: int) -> bool:
        """A full Redis would refuse jobs too, so large values leave a quarter of it free."""
        if size < LARGE_BYTES:
            return True
        try:
            memory = cast(dict[str, int], self.redis.info("memory"))
        except ResponseError:  # Some hosted servers forbid INFO.
            return True
        return not memory.get("maxmemory") or memory["used_memory"] + size < 0.75 * memory["maxmemory"]


def _decode(text: bytes | str | None, default: Any) -> Any:
    return default if text is None else json.loads(text)


def _milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))
