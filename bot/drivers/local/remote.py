"""Keeps a clone's `evolution` branch in step with the one on `origin`, where the App writes."""

from bot.git import BranchBackend, GitError, Repository
from bot.git.process import complaint
from bot.git.store_backend import BRANCH, FETCHED

ATTEMPTS = 5
MISSING = (
    f"this clone is shallow or has one branch, so it lacks any genes on origin's branch {BRANCH}. "
    f"Get them with: git fetch origin {BRANCH}:{FETCHED}"
)


def is_missing(repository: Repository) -> bool:
    """Whether `git fetch` would leave the branch out, and nobody has fetched it by name."""
    if repository.lookup(FETCHED):
        return False
    fetched = repository.git.run("config", "--get-all", "remote.origin.fetch", ok=(0, 1))
    is_shallow = (repository.git.directory / "shallow").exists()
    return bool(fetched) and (is_shallow or b"refs/heads/*" not in fetched)


def fetch(repository: Repository) -> None:
    """Fetch the branch, if origin has it."""
    git = repository.git
    if git.run("ls-remote", "origin", f"refs/heads/{BRANCH}"):
        git.run("fetch", "--quiet", "--no-tags", "origin", f"+refs/heads/{BRANCH}:{FETCHED}")


def sync(repository: Repository) -> bool:
    """Fetch, replay and push, again if another writer came first. Returns whether it pushed."""
    fetch(repository)
    for _ in range(ATTEMPTS):
        theirs, ours = repository.lookup(FETCHED), BranchBackend(repository).snapshot().commit
        if ours is None or ours == theirs:
            return False
        pushed = repository.git.attempt("push", "--quiet", "origin", f"{ours}:refs/heads/{BRANCH}")
        fetch(repository)
        if not pushed.returncode:
            return True
        if repository.lookup(FETCHED) == theirs:
            break
    raise GitError(f"origin refused the branch {BRANCH}: {complaint(pushed.stderr)}")
