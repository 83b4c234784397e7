"""Who is asking, and whether they may."""

import time

import jwt
from flask import request

from bot.playground.hub import Hub
from bot.playground.state import App, Quota, Refused, Repo, Token, not_found

ROLES = ("none", "read", "triage", "write", "maintain", "admin")
LEVELS = (None, "read", "write", "admin")
MAX_JWT_SECONDS = 600
WRITES_A_MINUTE, CREATIONS_A_MINUTE, CREATIONS_AN_HOUR = 180, 80, 500


def _presented() -> str | None:
    given = request.authorization
    return given.token or given.password or given.username if given else None


def signing_app(hub: Hub) -> App:
    """The App whose JWT came with the request."""
    if not request.authorization or request.authorization.type != "bearer":
        raise Refused(401, "A JSON web token could not be decoded")
    token = request.authorization.token or ""
    try:
        issuer = jwt.decode(token, options={"verify_signature": False}).get("iss")
        app = next((app for app in hub.apps if app.pem and str(issuer) in (str(app.id), app.client_id)), None)
        if not app:
            raise Refused(404, "Integration not found")
        claims = jwt.decode(token, app.public_key, ["RS256"], options={"require": ["iat", "exp"]})
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError) as error:
        raise Refused(401, "'Expiration time' claim ('exp') or 'Issued at' claim ('iat') is wrong") from error
    except jwt.InvalidTokenError as error:
        raise Refused(401, "A JSON web token could not be decoded") from error
    if claims["exp"] > time.time() + MAX_JWT_SECONDS:
        raise Refused(401, "'Expiration time' claim ('exp') is too far in the future")
    return app


def bearer(hub: Hub) -> Token | None:
    """The request's token; None for a request without one."""
    presented = _presented()
    if not presented:
        return None
    token = hub.tokens.get(presented)
    if not token or token.expires < time.time():
        raise Refused(401, "Bad credentials")
    if token.installation and token.installation.id not in hub.installations:
        raise Refused(401, "Bad credentials")
    if token.installation and token.installation.suspended_at:
        raise Refused(403, "This installation has been suspended")
    return token


def spend(quota: Quota) -> None:
    if quota.reset <= time.time():
        quota.used, quota.reset = 0, int(time.time()) + 3600
    if quota.used >= quota.limit:
        raise Refused(403, "API rate limit exceeded")
    quota.used += 1


def pace(quota: Quota) -> None:
    """Apply the secondary limits to a write."""
    if request.method == "GET" or request.path.endswith("/access_tokens"):
        return
    now, creates = time.time(), request.method == "POST" and "/repos/" in request.path
    minute = [created for at, created in quota.writes if at > now - 60]
    hour = sum(created for at, created in quota.writes if at > now - 3600)
    too_much_content = creates and (sum(minute) >= CREATIONS_A_MINUTE or hour >= CREATIONS_AN_HOUR)
    if too_much_content or len(minute) >= WRITES_A_MINUTE:
        raise Refused(403, "You have exceeded a secondary rate limit. Please wait before you try again.")
    quota.writes.append((now, creates))


def sees(token: Token | None, repo: Repo) -> bool:
    return not repo.private or (
        token is not None and (token.covers(repo) or repo.role(token.account) != "none")
    )


def has_role(token: Token, repo: Repo, role: str) -> bool:
    """An App has no role: its permissions decide."""
    return bool(token.installation) or ROLES.index(repo.role(token.account)) >= ROLES.index(role)


def authorise(token: Token | None, repo: Repo, permission: str, role: str | None = None) -> None:
    """`permission` is an App's, as `name:level` with `|` between alternatives; `role` is a person's."""
    names, _, level = permission.partition(":")
    role = role or ("write" if level == "write" else None)
    if not sees(token, repo):
        raise not_found()
    if token and token.usable_from > time.time():
        raise not_found() if repo.private else Refused(403, "Resource not accessible by integration")
    if role and not token:
        raise Refused(401, "Requires authentication")
    if token and token.installation and (role or token.covers(repo)):
        granted = max(LEVELS.index(token.permissions.get(name)) for name in names.split("|"))
        if not token.covers(repo) or granted < LEVELS.index(level):
            accepted = "; ".join(f"{name}={level}" for name in names.split("|"))
            headers = {"X-Accepted-GitHub-Permissions": accepted}
            raise Refused(403, "Resource not accessible by integration", headers=headers)
    if token and token.fine_grained and repo.private and names == "checks":
        raise Refused(403, "Resource not accessible by personal access token")
    if token and role and not has_role(token, repo, role):
        raise Refused(403, f"Must have {role} access to this repository.")
    if level == "write" and repo.archived:
        raise Refused(403, "Repository was archived so is read-only.")
