"""What can go wrong at GitHub, told apart by what the caller should do next."""

from bot.kernel.errors import EvoError


class GitHubError(EvoError):
    """GitHub did not do what was asked."""


class RateLimited(GitHubError):
    """Come back after `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit is spent: try again in {seconds:.0f} seconds")
        self.seconds = seconds


class Unavailable(GitHubError):
    """A server error or a timeout. A write may have landed: look it up before repeating it."""


class Unauthorized(GitHubError):
    """401: the key or the token is wrong."""


class Forbidden(GitHubError):
    """403: a permission is missing, or the repository is archived or suspended."""


class NotFound(GitHubError):
    """404: absent, or hidden from this token. It does not mean deleted."""


class Gone(GitHubError):
    """410: expired or switched off."""


class Rejected(GitHubError):
    """409, 422 and the like. Most are final, but GitHub also answers so just after a push or in a burst."""


class DraftsUnavailable(Rejected):
    """This repository cannot have draft pull requests."""


class TooLarge(GitHubError):
    """The answer is past the size that Evo reads."""
