"""Registers an App from `app.yml`, through GitHub's manifest flow."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlencode

import yaml

from bot.github.api import Api, Connection, Credentials, Json, web_url

MAX_NAME = 34


@dataclass(frozen=True)
class Option:
    """A permission that Evo can do without. Each is asked for at the level `write`."""

    permission: str
    allows: str
    risk: str


OPTIONS = (
    Option(
        "actions",
        allows="rerun flaky jobs and run a repository's tools and fixers",
        risk="Whoever holds the App's key could start, rerun or cancel any workflow, deployments too.",
    ),
    Option(
        "workflows",
        allows="push fixes that edit .github/workflows/",
        risk="Whoever holds the App's key could write a workflow that reads a repository's secrets.",
    ),
)


@dataclass(frozen=True)
class NewApp:
    id: int
    name: str
    url: str
    private_key: str = field(repr=False)
    webhook_secret: str | None = field(repr=False)


def template() -> Json:
    """A wheel holds `app.yml` beside this module, and a checkout at its root."""
    here = Path(__file__).parent
    path = here / "app.yml" if (here / "app.yml").exists() else here.parent.parent / "app.yml"
    return dict(yaml.safe_load(path.read_bytes()))


def manifest(name: str, *, home: str, webhook: str, redirect: str, options: Collection[str] = ()) -> Json:
    base = template()
    chosen = {option.permission: "write" for option in OPTIONS if option.permission in options}
    return base | {
        "name": name,
        "url": home,
        "hook_attributes": {"url": webhook, "active": True},
        "redirect_url": redirect,
        "default_permissions": base["default_permissions"] | chosen,
    }


def registration_url(api_url: str, organisation: str, state: str) -> str:
    """Where the browser posts the manifest. With no organisation, the signed-in user will own the App."""
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{web_url(api_url)}{owner}/settings/apps/new?{urlencode({'state': state})}"


def redeem(api_url: str, code: str) -> NewApp:
    """Trades the code that the browser brought back for the App's credentials. It works once."""
    with closing(Connection(api_url)) as connection:
        app = Api(connection, Credentials()).post(f"/app-manifests/{quote(code, safe='')}/conversions")
    return NewApp(app["id"], app["name"], app["html_url"], app["pem"], app.get("webhook_secret"))
