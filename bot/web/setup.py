"""/setup: registers the GitHub App, for whoever holds the link that `evo serve` printed."""

import hmac
import ipaddress
import json
import re
import secrets
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from bot.github import App, GitHubError, NotFound, manifest
from bot.github.api import web_url
from bot.github.repo import OWNER
from bot.settings import CREDENTIALS, Settings, save_credentials

TOKEN_FILE, TOKEN_SECONDS = "setup-token", 24 * 3600


def link_token(home: Path) -> str:
    """The setup link's token. It outlives a restart, or the key that GitHub hands back would be lost."""
    path = home / TOKEN_FILE
    with suppress(OSError):
        if time.time() - path.stat().st_mtime < TOKEN_SECONDS and (kept := path.read_text().strip()):
            return kept
    token = secrets.token_urlsafe(32)
    with suppress(OSError):  # The review step reports a folder that cannot be written.
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=home, delete=False) as draft:
            draft.write(token)
        Path(draft.name).replace(path)
    return token


@dataclass(frozen=True)
class Form:
    name: str
    webhook: str
    organisation: str = ""
    options: tuple[str, ...] = ()

    @classmethod
    def submitted(cls) -> "Form":
        name, webhook, organisation = (
            " ".join(request.form.get(key, "").split()) for key in ("name", "webhook", "organisation")
        )
        with suppress(ValueError):
            if (parts := urlsplit(webhook)).hostname and parts.path in ("", "/"):
                webhook = parts._replace(path="/webhook").geturl()
        return cls(name, webhook, organisation.removeprefix("@"), tuple(request.form.getlist("options")))

    def faults(self, api_url: str) -> dict[str, str]:
        """By field. GitHub would refuse these too, but only after the form is gone."""
        faults = {}
        if not 0 < len(self.name) <= manifest.MAX_NAME:
            faults["name"] = f"Give a name of at most {manifest.MAX_NAME} characters."
        if self.organisation and not OWNER.fullmatch(self.organisation):
            faults["organisation"] = "Give the organisation's login, as it appears in its address on GitHub."
        if not (host := _host(self.webhook)):
            faults["webhook"] = "Give a whole address, such as https://evo.example.com/webhook."
        elif _is_local(host) and not _is_local(_host(api_url)):
            faults["webhook"] = (
                "GitHub cannot reach this machine by that name: use a public address or a relay."
            )
        return faults


class Setup:
    def __init__(self, settings: Settings, token: str) -> None:
        self._settings = settings
        self._token = token
        # It passes through GitHub, so it is not the token; and every web process must arrive at the same one.
        self._state = hmac.new(token.encode(), b"state", "sha256").hexdigest()

    def refuse_once_done(self) -> None:
        if not self._token or self._settings.has_app or (self._settings.evo_home / CREDENTIALS).exists():
            abort(404)

    def ask(self) -> ResponseReturnValue:
        _require(request.args.get("token", ""), self._token)
        return self._form(Form(manifest.template()["name"], f"{self._address()}/webhook"), {})

    def confirm(self) -> ResponseReturnValue:
        _require(request.form.get("token", ""), self._token)
        form, api_url = Form.submitted(), self._settings.github_api_url
        if "back" in request.form:
            return self._form(form, {})
        if faults := form.faults(api_url):
            return self._form(form, faults), 400
        try:
            self._settings.evo_home.mkdir(mode=0o700, parents=True, exist_ok=True)
            TemporaryFile(dir=self._settings.evo_home).close()
        except OSError as error:  # Better now than after GitHub has handed over the only copy of the key.
            return _failed(
                f"Evo cannot save the credentials: {error}. Set EVO_HOME to a writable folder.", 500
            )
        home = self._address(form.webhook)
        document = manifest.manifest(
            form.name, home=home, webhook=form.webhook, redirect=f"{home}/setup/done", options=form.options
        )
        return render_template(
            "setup/confirm.html",
            form=form,
            token=self._token,
            permissions=document["default_permissions"],
            manifest=json.dumps(document),
            action=manifest.registration_url(api_url, form.organisation, self._state),
        )

    def finish(self) -> ResponseReturnValue:
        _require(request.args.get("state", ""), self._state)
        api_url, code = self._settings.github_api_url, request.args.get("code", "")
        if not re.fullmatch(r"[\w-]+", code):
            return _failed("GitHub sent no code. Open the setup link again.", 400)
        try:
            new = manifest.redeem(api_url, code)
        except NotFound:
            return _failed("The code is used up or over an hour old. Open the setup link again.", 400)
        except GitHubError as error:
            return _failed(f"{error}. Reload this page to try again.", 502)
        secret, fault = new.webhook_secret or secrets.token_hex(32), None
        path = save_credentials(self._settings.evo_home, new.id, new.private_key, secret)
        (self._settings.evo_home / TOKEN_FILE).unlink(missing_ok=True)
        if not new.webhook_secret:
            try:
                with closing(App(new.id, new.private_key, api_url)) as app:
                    app.set_webhook_secret(secret)
            except GitHubError as error:
                fault = str(error)
        has_token = bool(self._settings.evo_admin_token)
        return render_template(
            "setup/done.html", name=new.name, url=new.url, path=path, fault=fault, has_token=has_token
        )

    def protect(self, response: Response) -> Response:
        """These addresses hold the token or the code, and only this form may post to GitHub."""
        github = urlsplit(web_url(self._settings.github_api_url))
        response.headers["Cache-Control"] = "no-store"
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["Content-Security-Policy"] = (
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
            f"frame-ancestors 'none'; form-action 'self' {github.scheme}://{github.netloc}"
        )
        return response

    def _form(self, form: Form, faults: dict[str, str]) -> str:
        return render_template(
            "setup/form.html", form=form, faults=faults, options=manifest.OPTIONS, token=self._token
        )

    def _address(self, webhook: str = "") -> str:
        """Where the browser reaches this server. Behind a proxy, only the webhook's URL shows the scheme."""
        public = urlsplit(webhook)
        scheme = public.scheme if public.netloc == request.host else request.scheme
        return self._settings.evo_public_url or f"{scheme}://{request.host}{request.script_root}"


def blueprint(settings: Settings, token: str) -> Blueprint:
    setup, pages = Setup(settings, token), Blueprint("setup", __name__, url_prefix="/setup")
    pages.before_request(setup.refuse_once_done)
    pages.after_request(setup.protect)
    pages.get("")(setup.ask)
    pages.post("")(setup.confirm)
    pages.get("/done")(setup.finish)
    return pages


def _require(given: str, expected: str) -> None:
    if not hmac.compare_digest(given.strip().encode(), expected.encode()):
        abort(403, "Evo has no GitHub App yet. Open the setup link that `evo serve` printed last.")


def _failed(reason: str, status: int) -> ResponseReturnValue:
    return render_template("setup/failed.html", reason=reason), status


def _host(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and " " not in url and parts.port != 0:
            return parts.hostname or ""
    return ""


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
