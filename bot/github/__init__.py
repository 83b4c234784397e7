"""The only code that calls GitHub."""

from bot.github.api import RateLimit, certificates
from bot.github.app import App
from bot.github.branches import Rules
from bot.github.checks import Check, Checks, Run, State
from bot.github.errors import (
    DraftsUnavailable,
    Forbidden,
    GitHubError,
    Gone,
    NotFound,
    RateLimited,
    Rejected,
    TooLarge,
    Unauthorized,
    Unavailable,
)
from bot.github.repo import Person, Repo
from bot.github.values import (
    Annotation,
    Comment,
    ForcePush,
    Identity,
    Installation,
    Issue,
    IssueEvent,
    Pull,
    RepoInfo,
    Review,
    ReviewComment,
    User,
)
from bot.github.verdict import Verdict, verdict

__all__ = [
    "Annotation",
    "App",
    "Check",
    "Checks",
    "Comment",
    "DraftsUnavailable",
    "Forbidden",
    "ForcePush",
    "GitHubError",
    "Gone",
    "Identity",
    "Installation",
    "Issue",
    "IssueEvent",
    "NotFound",
    "Person",
    "Pull",
    "RateLimit",
    "RateLimited",
    "Rejected",
    "Repo",
    "RepoInfo",
    "Review",
    "ReviewComment",
    "Rules",
    "Run",
    "State",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "User",
    "Verdict",
    "certificates",
    "verdict",
]
