"""Who may see the dashboard and the metrics: whoever has EVO_ADMIN_TOKEN."""

import hmac
import logging
import secrets

from flask import Response, request
from redis import Redis
from werkzeug.exceptions import Forbidden, TooManyRequests

from bot.settings import Settings

COOKIE = "evo_session"
SESSION_SECONDS = 7 * 24 * 3600
CHALLENGE = {"WWW-Authenticate": 'Bearer realm="Evo"'}
GUESSES, GUESS_SECONDS = 10, 60
"""After this many wrong tokens from one address, it waits for the rest of this time."""

log = logging.getLogger(__name__)


class Admin:
    def __init__(self, settings: Settings, redis: Redis) -> None:
        self._token = settings.evo_admin_token
        self._redis = redis
        self._https = (settings.evo_public_url or "").startswith("https:")

    def accepts(self, token: str) -> bool:
        """An address that must wait is refused the right token too, or waiting would slow no guess."""
        guesses = f"evo:admin:guesses:{request.remote_addr}"
        # Counted before it is compared, so that guesses made at the same time cannot pass the limit.
        count, wait = self._count(guesses, 1)
        if count > GUESSES:
            raise TooManyRequests("Too many wrong tokens. Try again in a minute.", retry_after=max(wait, 1))
        if not (self._token and hmac.compare_digest(token.strip().encode(), self._token.encode())):
            log.warning(
                "Wrong admin token from %s (%d of %d in a minute)", request.remote_addr, count, GUESSES
            )
            return False
        self._count(guesses, -1)
        return True

    def is_present(self) -> bool:
        """Whether this request is the admin's. With no token set, there is no admin and no way in."""
        if not self._token:
            raise Forbidden("This page is closed. Set `EVO_ADMIN_TOKEN` and restart Evo to open it.")
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.accepts(token)
        return COOKIE in request.cookies and bool(self._redis.exists(self._session(request.cookies[COOKIE])))

    def sign_in(self, response: Response) -> None:
        cookie = secrets.token_urlsafe()
        self._redis.set(self._session(cookie), 1, ex=SESSION_SECONDS)
        # A proxy may hide both the scheme and the host, but it passes the browser's Origin on.
        is_local = request.host.partition(":")[0] in ("localhost", "127.0.0.1")
        is_https = request.is_secure or (request.origin or "").startswith("https:")
        response.set_cookie(
            COOKIE,
            cookie,
            max_age=SESSION_SECONDS,
            secure=is_https or (self._https and not is_local),
            httponly=True,
            samesite="Lax",
        )

    def sign_out(self, response: Response) -> None:
        self._redis.delete(self._session(request.cookies.get(COOKIE, "")))
        response.delete_cookie(COOKIE)

    def _count(self, key: str, step: int) -> tuple[int, int]:
        """The new count, and the seconds until it starts afresh."""
        with self._redis.pipeline() as counting:
            counting.set(key, 0, ex=GUESS_SECONDS, nx=True)
            counting.incrby(key, step)
            counting.ttl(key)
            _, count, wait = counting.execute()
        return count, wait

    def _session(self, cookie: str) -> str:
        """Keyed by the token, so a session ends when the token changes, and Redis holds no usable cookie."""
        return f"evo:admin:session:{hmac.digest(self._token.encode(), cookie.encode(), 'sha256').hex()}"
