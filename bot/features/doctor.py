"""Examines an installation of Evo, changing nothing. Whatever it finds wrong comes with how to mend it."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, cast

from redis import RedisError, ResponseError

from bot.agent import Model
from bot.agent.budget import Spent
from bot.agent.faults import ModelFault, ServerFault
from bot.agent.probe import BUDGET, probe
from bot.git import GitError
from bot.git.process import Git
from bot.git.store_backend import BRANCH
from bot.github import App, GitHubError, Installation, NotFound, Repo, Unauthorized, manifest
from bot.github.repo import grants
from bot.github.values import Registration
from bot.kernel import config
from bot.kernel.errors import EvoError
from bot.kernel.memory.log import LOG
from bot.queue import Cache, connect
from bot.settings import Settings
from bot.tools import workflow

OLDEST_GIT = (2, 38)
SAMPLE = 20
"""Repositories examined in each installation when none is named, and deliveries examined."""
ADD_FIXER = "To run the others, commit the workflow at"
FIX_PREFIX = "evo"
PUSH_BLOCKERS = frozenset(
    {"creation", "update", "pull_request", "required_status_checks", "required_deployments", "merge_queue"}
    | {"workflows", "code_scanning"}
)
FIX_BLOCKERS = PUSH_BLOCKERS | {"deletion", "non_fast_forward"}
CONDITIONAL = re.compile(r".*_pattern|file_.*_restriction|max_file_.*")


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    mend: str | None = None


def ok(check: str, detail: str) -> Finding:
    return Finding(check, "ok", detail)


def warning(check: str, detail: str, mend: str) -> Finding:
    return Finding(check, "warning", detail, mend)


def fault(check: str, detail: str, mend: str) -> Finding:
    return Finding(check, "fault", detail, mend)


def examine(settings: Settings, repositories: Sequence[str] = ()) -> Iterator[Finding]:
    yield _git()
    yield _home(settings.evo_home)
    yield _redis(settings)
    yield _model(settings)
    if settings.evo_paused:
        yield warning("pause", "EVO_PAUSED stops every write", "Unset EVO_PAUSED and restart Evo.")
    if not settings.app_id:
        mend = (
            "Run `evo serve` and open the link that it prints, or set APP_ID, PRIVATE_KEY and WEBHOOK_SECRET."
        )
        yield fault("key", "no GitHub App is configured", mend)
        return
    if not settings.webhook_secret:
        yield fault("secret", "WEBHOOK_SECRET is not set", "Set it to the secret in the App's settings.")
    with closing(App(settings.app_id, settings.private_key, settings.github_api_url)) as app:
        yield from _github(app, settings, repositories)


def _git() -> Finding:
    mend = "Install git {}.{} or newer, and put it on PATH.".format(*OLDEST_GIT)
    try:
        version = Git(Path("/"), isolated=True).run("--version").decode().strip()
    except GitError as error:
        return fault("git", str(error), mend)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return fault("git", f"{version} cannot merge without a work tree", mend)
    parts = Path(Git(Path("/"), isolated=True).run("--exec-path").decode().strip())
    if not (parts / "git-remote-https").exists():
        detail = f"git cannot fetch over HTTPS, as {parts} has no git-remote-https"
        return fault("git", detail, "Set GIT_EXEC_PATH to the folder that has it.")
    return ok("git", version)


def _home(home: Path) -> Finding:
    nearest = next(path for path in (home, *home.parents) if os.access(path, os.F_OK))
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return ok("home", f"{home} is writable")
    return fault("home", f"{home} is not a writable folder", "Set EVO_HOME to one.")


def _redis(settings: Settings) -> Finding:
    if not settings.redis_address:
        if program := shutil.which("redis-server") or shutil.which("valkey-server"):
            return ok("redis", f"`evo serve` runs its own {program}")
        detail = "the queue is kept in memory, and lost on each restart"
        return warning("redis", detail, "Install redis-server or valkey-server, or set REDIS_URL.")
    try:
        with connect(settings.redis_address) as redis:
            redis.ping()
            info: dict[str, Any] = {}
            with suppress(ResponseError):  # Hosted servers may forbid INFO.
                info = cast(dict[str, Any], redis.info())
            if info.get("cluster_enabled"):
                return fault("redis", "REDIS_URL is a cluster, which RQ cannot use", "Use a single server.")
            Cache(redis).set("doctor", True, 1)
    except ResponseError as error:
        mend = "If it is full, raise its maxmemory or set its maxmemory-policy to volatile-lru."
        return fault("redis", f"Redis refuses to store a job: {error}", mend)
    except (RedisError, ValueError) as error:
        mend = "Start Redis, or correct REDIS_URL."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            mend = "Add ?ssl_ca_certs=FILE to REDIS_URL, or set EVO_REDIS_VERIFY=false."
        return fault("redis", f"REDIS_URL does not answer: {error}", mend)
    if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
        detail = f"Redis may evict queued jobs ({policy})"
        return warning("redis", detail, "Set its maxmemory-policy to volatile-lru.")
    return ok("redis", "REDIS_URL answers")


def _model(settings: Settings) -> Finding:
    """Check the model with a real tool call, which costs about 5,000 tokens."""
    mend = "Set OPENAI_MODEL and OPENAI_API_KEY, or OPENAI_BASE_URL."
    if not (model := Model.configured(settings)):
        if settings.openai_model or settings.openai_api_key:
            return warning("model", "the model's settings are incomplete, so it is not used", mend)
        return ok("model", "none is configured, so Evo makes only the fixes that need none")
    try:
        found = probe(model, settings.secrets)
    except ServerFault as error:
        mend = "Check OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API, and the account's credit."
        return fault("model", str(error), f"Try again later. If it lasts: {mend}" if error.passing else mend)
    except ModelFault as error:
        return fault(
            "model", str(error), "Set OPENAI_MODEL to one that calls tools. llama-server needs --jinja."
        )
    except Spent:
        detail = f"the model could not call a tool and read one page in {BUDGET.minutes:.0f} minutes"
        return fault("model", detail, "Use a faster model or machine, as an attempt needs many such calls.")
    detail = f"{model.name} calls tools over the {model.api} API"
    detail += "".join(f"; for this server Evo {adaptation}" for adaptation in found.adaptations)
    if not found.has_room:
        mend = "Give it 32,000 tokens or more: OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama-server."
        return warning("model", f"{detail}, but one page of a file overflows its context", mend)
    return ok("model", detail)


def _github(app: App, settings: Settings, repositories: Sequence[str]) -> Iterator[Finding]:
    new_key = "Generate a private key in the App's settings, and set PRIVATE_KEY_PATH to the file."
    try:
        registration = app.registration()
    except (Unauthorized, NotFound) as error:
        yield fault("key", str(error), f"Check APP_ID and GITHUB_API_URL. If they are right: {new_key}")
        return
    except GitHubError as error:
        yield _unanswered("key", error)
        return
    except EvoError as error:
        yield fault("key", str(error) if settings.private_key else "no private key is set", new_key)
        return
    yield ok("key", f"GitHub accepts it for the App {registration.name}")
    yield from _permissions(registration)
    yield from _asking("deliveries", partial(_deliveries, app))
    yield from _asking("installations", partial(_installations, app, registration, sample=not repositories))
    for name in repositories:
        yield from _asking(name, partial(_named, app, registration, name))


def _asking(check: str, ask: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    try:
        yield from ask()
    except GitHubError as error:
        yield _unanswered(check, error)


def _unanswered(check: str, error: GitHubError) -> Finding:
    return fault(
        check, str(error), "Mend any fault above, check GITHUB_API_URL and the network, and try again."
    )


def _permissions(app: Registration) -> Iterator[Finding]:
    wanted = manifest.template()
    where = "in the App's settings on GitHub, under Permissions & events"
    needed = wanted["default_permissions"].items()
    if missing := [f"{name}: {level}" for name, level in needed if not grants(app.permissions, name, level)]:
        yield fault("permissions", f"missing {', '.join(missing)}", f"Add them {where}.")
    else:
        off = [
            option for option in manifest.OPTIONS if not grants(app.permissions, option.permission, "write")
        ]
        notes = [f"; without {option.permission}: write, Evo cannot {option.allows}" for option in off]
        yield ok("permissions", "all that are required" + "".join(notes))
    if missing := sorted({*wanted["default_events"]} - {*app.events}):
        yield fault("events", f"not subscribed to {', '.join(missing)}", f"Subscribe to them {where}.")
    else:
        yield ok("events", "all that are required")


def _deliveries(app: App) -> Iterator[Finding]:
    try:
        url = app.webhook_url()
    except NotFound:
        url = ""
    if not url:
        mend = "In the App's settings, make the webhook active and set its URL to this server's /webhook."
        yield fault("deliveries", "the App has no webhook", mend)
        return
    recent = list(islice(app.deliveries(), SAMPLE))
    failed = [delivery for delivery in recent if not delivery.succeeded]
    if not recent:
        mend = "Comment on an issue in an installed repository, then run this again."
        yield warning("deliveries", f"GitHub has sent nothing to {url} lately", mend)
    elif not failed:
        yield ok("deliveries", f"the last {len(recent)} reached {url}")
    else:
        detail = f"{len(failed)} of the last {len(recent)} to {url} failed: {failed[0].status}"
        mend = {
            401: "Make WEBHOOK_SECRET the same as the secret in the App's settings.",
            404: "Make the webhook's URL in the App's settings end in /webhook.",
            503: "Check that Evo is running and can reach Redis.",
        }.get(failed[0].status_code, "Check that Evo is running, and that GitHub can reach that URL.")
        yield (warning if recent[0].succeeded else fault)("deliveries", detail, mend)


def _installations(app: App, registration: Registration, *, sample: bool) -> Iterator[Finding]:
    installations = list(app.installations())
    if not installations:
        mend = f"Install it at {registration.url}/installations/new."
        yield fault("installations", "the App is not installed anywhere", mend)
    for installation in installations:
        yield _installation(installation, registration)
        if sample and not installation.suspended:
            yield from _asking(installation.account, partial(_sample, app, installation))


def _installation(installation: Installation, app: Registration) -> Finding:
    account, held = installation.account, installation.permissions
    if installation.suspended:
        return fault(account, "the installation is suspended", f"Unsuspend it at {installation.url}.")
    if unaccepted := [name for name, level in app.permissions.items() if not grants(held, name, level)]:
        needed = manifest.template()["default_permissions"]
        optional = all(grants(held, name, needed[name]) for name in unaccepted if name in needed)
        detail = f"has not accepted new permissions: {', '.join(sorted(unaccepted))}"
        return (warning if optional else fault)(account, detail, f"Accept them at {installation.url}.")
    return ok(account, "installed")


def _sample(app: App, installation: Installation) -> Iterator[Finding]:
    """Examine an installation's first repositories. The long link to the fixer workflow is given once."""
    active = (info for info in app.repositories(installation.id) if not info.archived)
    linked = False
    for count, info in enumerate(active):
        if count == SAMPLE:
            detail = f"only its first {SAMPLE} repositories were examined"
            yield warning(installation.account, detail, "Name the others: evo doctor OWNER/NAME ...")
            return
        for finding in _asking(info.full_name, partial(_repository, app, installation.id, info.id)):
            links = (finding.mend or "").startswith(ADD_FIXER)
            yield (
                replace(finding, mend=f"For a link: evo doctor {info.full_name}")
                if links and linked
                else finding
            )
            linked |= links


def _named(app: App, registration: Registration, name: str) -> Iterator[Finding]:
    try:
        installation = app.installation_of(name).id
        repo = app.repo_named(installation, name)
    except NotFound:
        repo = None
    if repo:
        yield from _repository(app, installation, repo.info.id)
    else:
        yield fault(
            name, "the App is not installed there", f"Add it at {registration.url}/installations/new."
        )


def _repository(app: App, installation: int, repository: int) -> Iterator[Finding]:
    repo = app.repo(installation, repository)
    name = repo.info.full_name
    if repo.info.archived:
        yield warning(name, "it is archived, so Evo leaves it alone", "Unarchive it in its settings.")
        return
    findings = [
        *_configuration(app, installation, repo),
        *_clashes(repo),
        *_rules(repo, BRANCH, BRANCH, PUSH_BLOCKERS),
        *_rules(repo, f"{FIX_PREFIX}/case", f"{FIX_PREFIX}/*", FIX_BLOCKERS),
    ]
    yield from findings or [ok(name, "the configuration is valid, and nothing blocks Evo's branches")]
    if gap := workflow.gap(repo.file(workflow.PATH)):
        detail = f"{gap}, so no built-in tool but ruff can run"
        how = workflow.link(repo.info.url, repo.info.default_branch)
        yield Finding(name, "ok", detail, f"{ADD_FIXER} {how}")


def _configuration(app: App, installation: int, repo: Repo) -> Iterator[Finding]:
    own, owner = config.find(repo.file), repo.info.owner
    try:
        fixers = config.load_config(own, app.organisation_file(installation, owner, config.PATH)).fixers
        inherited = sorted(fixers.keys() - config.load_config(own).fixers.keys())
    except config.ConfigError as error:
        mend = "Correct that file on the default branch. Until then Evo writes nothing here."
        yield fault(repo.info.full_name, str(error), mend)
        return
    if inherited and (shared := app.organisation_repo(installation, owner)) and shared.info.private:
        detail = f"the fixer workflow cannot read {', '.join(inherited)} from the private {owner}/.github"
        yield warning(repo.info.full_name, detail, f"Repeat those fixers in this repository's {config.PATH}.")


def _clashes(repo: Repo) -> Iterator[Finding]:
    """Report branches whose names block Evo's, since git cannot hold both `a` and `a/b`."""
    branches = repo.branches.starting_with(FIX_PREFIX)
    clashes = [name for name in branches if name == FIX_PREFIX or name.startswith(f"{BRANCH}/")]
    if BRANCH in branches and repo.file(LOG, BRANCH) is None:
        clashes.append(BRANCH)
    for branch in clashes:
        yield fault(repo.info.full_name, f"the branch {branch} is in the way of Evo's own", "Rename it.")


def _rules(repo: Repo, branch: str, shown: str, blockers: frozenset[str]) -> Iterator[Finding]:
    name, rules = repo.info.full_name, repo.branches.rules(branch)
    kinds = repo.branches.binding(rules)
    mend = f"In {repo.info.url}/settings/rules, exclude {shown} or add the App to the bypass list."
    if blocking := sorted(kinds & blockers):
        yield fault(name, f"a ruleset blocks {shown}: {', '.join(blocking)}", mend)
    if conditional := sorted(filter(CONDITIONAL.fullmatch, kinds)):
        yield warning(name, f"a ruleset may refuse commits to {shown}: {', '.join(conditional)}", mend)
    if rules.protected:
        mend = f"In {repo.info.url}/settings/branches, let the App push to {shown} without a pull request."
        yield warning(name, f"{shown} has classic branch protection", mend)
