"""An App's two credentials: the JWT that it signs, and the installation tokens that the JWT buys."""

import base64
import hashlib
import json
import time
from collections.abc import Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, Protocol

import httpx
import jwt
from cryptography.fernet import Fernet, InvalidToken

from bot.github.api import Api, Credentials, Json
from bot.kernel.errors import EvoError

MARGIN = 600
"""A token is renewed this many seconds early, so that one handed to git outlasts the command."""
SETTLING = (0.5, 1.5, 3.0)
"""Pauses before a token that GitHub has only just issued is believed to be bad."""


class TokenCache(Protocol):
    def get(self, key: str, /) -> Any: ...

    def set(self, key: str, value: Any, seconds: int, /) -> object: ...


class Sealed:
    """A cache whose entries only the holder of `secret` can read or forge: Redis may have no password."""

    def __init__(self, cache: TokenCache | None, secret: str) -> None:
        self._cache = cache
        self._secret = secret

    def get(self, key: str) -> Json | None:
        sealed = self._cache.get(f"github:{key}") if self._cache is not None else None
        try:
            return dict(json.loads(self._seal(key).decrypt(str(sealed)))) if sealed else None
        except (InvalidToken, ValueError):
            return None

    def set(self, key: str, value: Json, seconds: float) -> None:
        if self._cache is not None and seconds >= 1:
            sealed = self._seal(key).encrypt(json.dumps(value).encode()).decode()
            self._cache.set(f"github:{key}", sealed, int(seconds))

    def _seal(self, key: str) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"{key}\0{self._secret}".encode()).digest()))


class AppKey(Credentials):
    def __init__(self, app_id: str, private_key: str) -> None:
        super().__init__()
        self._app_id = app_id
        self._private_key = private_key
        self._skew = 0.0
        self._renew_at = 0.0

    def token(self) -> str:
        if time.time() >= self._renew_at:
            now = int(time.time() + self._skew)
            claims = {"iat": now - 60, "exp": now + 540, "iss": self._app_id}
            try:
                self._token = jwt.encode(claims, self._private_key, "RS256")
            except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
                raise EvoError("The App's private key is not an unencrypted RSA key in PEM form") from None
            self._renew_at = time.time() + 300
        return self._token

    def recover(self, refusal: httpx.Response, attempt: int) -> bool:
        """Signs again by GitHub's clock, if ours is off."""
        if attempt or "date" not in refusal.headers:
            return False
        skew = parsedate_to_datetime(refusal.headers["date"]).timestamp() - time.time()
        if abs(skew - self._skew) < 30:
            return False
        self._skew, self._renew_at = skew, 0
        return True


class InstallationToken(Credentials):
    """A token for one repository, or else one that can only list the installation's repositories."""

    def __init__(self, app: Api, cache: Sealed, installation: int, repository: int | None) -> None:
        self._app = app
        self._cache = cache
        self._installation = installation
        self._repository = repository
        self._key = f"token:{installation}:{repository or 'list'}"
        self._grant = cache.get(self._key) or self._buy()

    @property
    def permissions(self) -> Mapping[str, str]:
        return dict(self._grant["permissions"])

    def token(self) -> str:
        if time.time() >= self._grant["renew_at"]:
            self._grant = self._buy()
        return str(self._grant["token"])

    def recover(self, refusal: httpx.Response, attempt: int) -> bool:
        if attempt >= len(SETTLING):
            return False
        if attempt == 0 and not self._grant.get("new"):
            self._grant = self._buy()
        else:
            time.sleep(SETTLING[attempt])
        return True

    def _buy(self) -> Json:
        scope: Json = {"permissions": {"metadata": "read"}}
        if self._repository:
            scope = {"repository_ids": [self._repository]}
        answer = self._app.post(f"/app/installations/{self._installation}/access_tokens", **scope)
        life = datetime.fromisoformat(answer["expires_at"]).timestamp() - time.time()
        life = min(life, 3600) - MARGIN
        grant = {
            "token": answer["token"],
            "permissions": answer.get("permissions", {}),
            "renew_at": time.time() + max(life, 60),
        }
        self._cache.set(self._key, grant, life)
        return grant | {"new": True}
