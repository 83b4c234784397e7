"""Reads a repository's history with a personal token, with no App and no Redis."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.drivers.app.failures import read_failure
from bot.features.history.sources import Sources
from bot.features.history.timeline import rest_needed
from bot.git import Clone
from bot.github import NotFound, Person, Repo
from bot.kernel.config import find, load_config

Tell = Callable[[str], None]


@contextmanager
def visit(person: Person, name: str) -> Iterator[Sources]:
    """Open a repository's history in a temporary clone, so that no private code stays behind."""
    repo = person.repo(name)
    with (
        TemporaryDirectory(prefix="evo-") as folder,
        Clone(Path(folder, "clone"), repo.info.clone_url, repo.token) as clone,
    ):
        tip, shared = clone.sync().get(repo.info.default_branch), None
        with suppress(NotFound):
            shared = find(person.repo(f"{repo.info.owner}/.github").file)
        config = load_config(find(partial(clone.read, tip)) if tip else None, shared)
        yield Sources(repo, clone, config, partial(read_failure, repo, secrets=(), matchers=config.matchers))


def rest(repo: Repo, tell: Tell) -> None:
    if seconds := rest_needed(repo):
        tell(f"Waiting {seconds / 60:.0f} minutes, to leave half of the token's rate limit to other work.")
        time.sleep(seconds)
