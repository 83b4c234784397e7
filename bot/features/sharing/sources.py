"""Reading another repository of the installation, as it stands now."""

import hmac
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from bot.drivers.app.context import Context
from bot.drivers.app.view import RepoView
from bot.git import UnavailableError
from bot.github import RateLimited, Unavailable
from bot.kernel import sharing
from bot.kernel.errors import EvoError
from bot.kernel.sharing import Party

log = logging.getLogger(__name__)


def party(ctx: RepoView) -> Party:
    return Party(id=ctx.info.id, name=ctx.info.full_name, private=ctx.info.private, share=ctx.config.share)


def source(ctx: Context, repository: int) -> RepoView | None:
    """Open another repository, if GitHub and its configuration say that it shares with this one now."""
    with excused():
        if repository not in ctx.others:
            repo = ctx.services.app.repo(ctx.installation, repository)
            # A token outlives the repository's place in the installation, and still reads a public one.
            if ctx.services.app.installation_of(repo.info.full_name).id != ctx.installation:
                return None
            ctx.others[repository] = RepoView(ctx.services, ctx.installation, repo)
        other = ctx.others[repository]
        if other.config.enabled and not other.info.archived and not sharing.barred(party(other), party(ctx)):
            return other
    return None


def alias(ctx: RepoView, repository: int) -> str:
    """Return an opaque name for a repository, which the readers of this store may not know of."""
    pair = f"alias {ctx.info.id} {repository}"
    return hmac.new(ctx.settings.private_key.encode(), pair.encode(), "sha256").hexdigest()[:10]


@contextmanager
def excused() -> Iterator[None]:
    """Log and suppress a fault of another repository. Outages are raised, so that the job is retried."""
    try:
        yield
    except (Unavailable, UnavailableError, RateLimited):
        raise
    except EvoError as fault:
        log.info("passed over another repository: %s", fault)
