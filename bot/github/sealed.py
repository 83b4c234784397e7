"""Keeps tokens and GitHub's answers in a shared cache, encrypted, since Redis may have no password."""

import base64
import hashlib
import json
import zlib
from typing import Any, Protocol

from cryptography.fernet import Fernet, InvalidToken


class SharedCache(Protocol):
    """What this package needs of `bot.queue.Cache`."""

    def of(self, installation: int, /) -> "SharedCache": ...

    def get(self, key: str, /) -> Any: ...

    def set(self, key: str, value: Any, seconds: float, /) -> object: ...

    def hit(self, key: str, window: float, /) -> int: ...

    def wait(self, key: str, most: int, window: float, /) -> float: ...


class Sealed:
    """Entries that only the holder of `secret` can read, forge or move to another key."""

    def __init__(self, cache: SharedCache | None, secret: str, prefix: str = "") -> None:
        self._cache, self._secret, self._prefix = cache, secret, prefix

    def get(self, key: str) -> dict[str, Any] | None:
        sealed = self._cache.get(self._name(key)) if self._cache is not None else None
        try:
            return dict(json.loads(zlib.decompress(self._seal(key).decrypt(str(sealed))))) if sealed else None
        except (InvalidToken, ValueError, zlib.error):
            return None

    def set(self, key: str, value: dict[str, Any], seconds: float) -> None:
        if self._cache is not None and seconds >= 1:
            sealed = self._seal(key).encrypt(zlib.compress(json.dumps(value).encode(), 1))
            self._cache.set(self._name(key), sealed.decode(), seconds)

    def _name(self, key: str) -> str:
        return f"{self._prefix}github:{hashlib.sha256(key.encode()).hexdigest()[:32]}"

    def _seal(self, key: str) -> Fernet:
        digest = hashlib.sha256(f"{self._prefix}{key}\0{self._secret}".encode()).digest()
        return Fernet(base64.urlsafe_b64encode(digest))
