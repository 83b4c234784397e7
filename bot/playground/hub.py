"""The playground's GitHub: its accounts, Apps, installations and repositories."""

import re
import secrets
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.playground.actions.scheduler import Actions
from bot.playground.bare import Bare
from bot.playground.faults import Faults
from bot.playground.reports import Reports
from bot.playground.shapes import accounts
from bot.playground.state import Account, App, Clock, Installation, Json, Quota, Refused, Repo, Token, new_id
from bot.playground.webhooks import PERMISSION_BEHIND, Webhooks

MAX_APP_NAME = 34


@dataclass(frozen=True)
class Request:
    """One line of the request log."""

    method: str
    path: str
    status: int
    login: str | None
    repository: str | None
    git: bool


class Hub:
    def __init__(self, home: Path, url: str, storage_url: str) -> None:
        self.home, self.url, self.api_url, self.storage_url = home, url, f"{url}/api/v3", storage_url
        self.clock = Clock()
        self.accounts: dict[str, Account] = {}
        self.apps: list[App] = []
        self.installations: dict[int, Installation] = {}
        self.app_quotas: dict[int, Quota] = defaultdict(Quota)
        self.tokens: dict[str, Token] = {}
        self.repos: dict[int, Repo] = {}
        self.names: dict[str, Repo] = {}  # lower case; former names stay
        self.manifest_codes: dict[str, App] = {}
        self.downloads: dict[str, tuple[float, bytes]] = {}
        self.requests: list[Request] = []
        self.webhooks = Webhooks(self.installations, self.clock)
        self.reports = Reports(self.webhooks, self.clock)
        self.actions = Actions(
            self.ci_app("github-actions"), home / "tools", self.webhooks, self.clock, self._run_access
        )

    @property
    def faults(self) -> Faults:
        return self.webhooks.faults

    @faults.setter
    def faults(self, faults: Faults) -> None:
        self.webhooks.faults = faults

    @property
    def idle(self) -> bool:
        return self.actions.idle and self.webhooks.idle

    @property
    def ci_runs(self) -> int:
        return sum(run.attempt for repo in self.repos.values() for run in repo.runs)

    def account(self, login: str, kind: str = "User") -> Account:
        """The account of that name, created at its first mention."""
        kind = "Bot" if login.endswith("[bot]") else kind
        return self.accounts.setdefault(login, Account(self.url, login, kind, created_at=self.clock.now()))

    def personal_token(self, login: str, *, fine_grained: bool = False) -> str:
        token = f"ghp_{secrets.token_hex(18)}"
        self.tokens[token] = Token(self.account(login), fine_grained=fine_grained)
        return token

    def _run_access(self, repo: Repo) -> dict[str, str]:
        token = f"ghs_{secrets.token_hex(18)}"
        self.tokens[token] = Token(self.account("github-actions[bot]"), runs_in=repo)
        return {"api_url": self.api_url, "token": token}

    def ci_app(self, slug: str) -> App:
        """An App that only reports checks."""
        known = next((app for app in self.apps if app.slug == slug), None)
        return known or self._add_app(slug, self.account("github", "Organization"), {"checks": "write"}, [])

    def register(self, manifest: Json, owner: Account) -> App:
        permissions = {"metadata": "read", **manifest.get("default_permissions", {})}
        events, name = manifest.get("default_events", []), manifest.get("name", "App")
        slug = re.sub(r"\W+", "-", name.lower()).strip("-")
        hook_url = manifest.get("hook_attributes", {}).get("url")
        if not manifest.get("url") or not hook_url:
            raise Refused(422, 'Invalid GitHub App configuration: "url" wasn\'t supplied.')
        if unsupported := [event for event in events if PERMISSION_BEHIND.get(event) not in permissions]:
            raise Refused(422, f"Default events are not supported by permissions: {', '.join(unsupported)}")
        if len(name) > MAX_APP_NAME or any(app.slug == slug for app in self.apps):
            raise Refused(422, "Name is already taken, or longer than 34 characters")
        app = self._add_app(slug, owner, permissions, events)
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        app.hook_url, app.secret, app.public_key = hook_url, secrets.token_hex(20), key.public_key()
        app.pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        ).decode()
        return app

    def _add_app(self, slug: str, owner: Account, permissions: dict[str, str], events: list[str]) -> App:
        app = App(slug, owner, self.account(f"{slug}[bot]"), permissions, events, created_at=self.clock.now())
        self.apps.append(app)
        return app

    def create_repo(
        self,
        owner: Account,
        name: str,
        *,
        private: bool = False,
        default_branch: str = "main",
        parent: Repo | None = None,
    ) -> Repo:
        number, now = new_id(), self.clock.now()
        git = Bare(
            self.home / "repositories" / f"{number}.git", default_branch, parent.git if parent else None
        )
        repo = Repo(owner, name, git, default_branch, private, now, parent=parent, id=number, created_at=now)
        self.repos[repo.id] = self.names[repo.full_name.lower()] = repo
        return repo

    def rename(self, repo: Repo, name: str, sender: Account) -> None:
        changes = {"repository": {"name": {"from": repo.name}}}
        repo.name = name
        self.names[repo.full_name.lower()] = repo
        self.webhooks.emit(repo, "repository", sender, {"action": "renamed", "changes": changes})

    def transfer(self, repo: Repo, owner: Account, sender: Account) -> None:
        """Only the new owner's installations hear of it."""
        changes = {"owner": {"from": {"user": accounts.user(repo.owner)}}}
        repo.owner = owner
        self.names[repo.full_name.lower()] = repo
        for installation in self.installations.values():
            if repo in installation.repositories:
                installation.repositories.remove(repo)
            if installation.account is owner:
                installation.repositories.append(repo)
        self.webhooks.emit(repo, "repository", sender, {"action": "transferred", "changes": changes})

    def installation(self, app: App, account: Account) -> Installation | None:
        mine = (each for each in list(self.installations.values()) if each.app is app)
        return next((each for each in mine if each.account is account), None)

    def install(self, app: App, repo: Repo, sender: Account, permissions: dict[str, str]) -> Installation:
        """Install the App on the repository's owner, or add the repository to that installation."""
        installation = self.installation(app, repo.owner)
        if installation:
            installation.repositories.append(repo)
            self._selection_changed(installation, sender, "added", repo)
            return installation
        installation = Installation(app, repo.owner, permissions, [repo], created_at=self.clock.now())
        self.installations[installation.id] = installation
        self.announce(installation, "created", sender)
        return installation

    def deselect(self, installation: Installation, repo: Repo, sender: Account) -> None:
        installation.repositories.remove(repo)
        self._selection_changed(installation, sender, "removed", repo)

    def uninstall(self, installation: Installation, sender: Account) -> None:
        del self.installations[installation.id]
        self.announce(installation, "deleted", sender)

    def announce(self, installation: Installation, action: str, sender: Account) -> None:
        payload = {
            "action": action,
            "installation": accounts.installation(installation),
            "repositories": [accounts.repository_stub(repo) for repo in installation.repositories],
        }
        self.webhooks.emit_to(installation, "installation", sender, payload)

    def _selection_changed(
        self, installation: Installation, sender: Account, action: str, repo: Repo
    ) -> None:
        payload: Json = {
            "action": action,
            "installation": accounts.installation(installation),
            "repository_selection": "selected",
            "requester": None,
            "repositories_added": [],
            "repositories_removed": [],
        }
        payload[f"repositories_{action}"] = [accounts.repository_stub(repo)]
        self.webhooks.emit_to(installation, "installation_repositories", sender, payload)
