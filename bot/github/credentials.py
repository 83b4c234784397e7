"""An App's two credentials: the JWT that it signs, and the installation tokens that the JWT buys."""

import time
from collections.abc import Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime

import httpx
import jwt

from bot.github.api import Api, Credentials, Json
from bot.github.sealed import Sealed
from bot.kernel.errors import EvoError

MARGIN = 600
"""A token is renewed this many seconds early, so that one handed to git outlasts the command."""
SETTLING = (0.5, 1.5, 3.0)
"""Pauses before a token that GitHub has only just issued is believed to be bad."""
YOUNG_SECONDS = 45
"""For this long, a token for one repository may draw 401, 403 or 404 although it is good."""
LISTING = {"metadata": "read"}
SEARCHING = {"metadata": "read", "issues": "read", "pull_requests": "read"}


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
        if attempt or refusal.status_code != 401 or "date" not in refusal.headers:
            return False
        skew = parsedate_to_datetime(refusal.headers["date"]).timestamp() - time.time()
        if abs(skew - self._skew) < 30:
            return False
        self._skew, self._renew_at = skew, 0
        return True


class InstallationToken(Credentials):
    """A token that is narrowed to `scope`: some repositories, or some permissions."""

    def __init__(self, app: Api, cache: Sealed, installation: int, scope: Json) -> None:
        self._app, self._cache, self._installation, self._scope = app, cache, installation, scope
        self._key = f"token {installation} {scope}"
        self._grant = cache.get(self._key) or self._buy()

    @property
    def permissions(self) -> Mapping[str, str]:
        return dict(self._grant["permissions"])

    @property
    def repository(self) -> str:
        """The full name that the token's repository had when it was issued."""
        return str(self._grant["repository"])

    @property
    def is_young(self) -> bool:
        return self._age < YOUNG_SECONDS

    def token(self) -> str:
        if time.time() >= self._grant["renew_at"]:
            self.renew()
        return str(self._grant["token"])

    def renew(self) -> None:
        self._grant = self._buy()

    def recover(self, refusal: httpx.Response, attempt: int) -> bool:
        if attempt >= len(SETTLING):
            return False
        if refusal.status_code != 401:
            # A 404 is an ordinary answer, except for the token's own repository.
            unknown = refusal.status_code == 403 or refusal.url.path.endswith(f"/repos/{self.repository}")
            if not (unknown and self._age < sum(SETTLING)):
                return False
        elif attempt == 0 and not self._grant.get("new"):
            self.renew()
            return True
        time.sleep(SETTLING[attempt])
        return True

    @property
    def _age(self) -> float:
        return time.time() - float(self._grant["issued_at"])

    def _buy(self) -> Json:
        answer = self._app.post(f"/app/installations/{self._installation}/access_tokens", **self._scope)
        life = datetime.fromisoformat(answer["expires_at"]).timestamp() - time.time()
        life = min(life, 3600) - MARGIN
        grant = {
            "token": answer["token"],
            "permissions": answer.get("permissions", {}),
            "repository": next((each["full_name"] for each in answer.get("repositories", ())), ""),
            "issued_at": time.time(),
            "renew_at": time.time() + max(life, 60),
        }
        self._cache.set(self._key, grant, life)
        return grant | {"new": True}
