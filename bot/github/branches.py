"""The rules on a repository's branches, and commits that GitHub signs for those that demand it."""

import base64
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from urllib.parse import quote

from bot.github.api import Api, Json
from bot.github.errors import Forbidden, NotFound, Rejected
from bot.github.values import RepoInfo
from bot.kernel.change import REGULAR, Change, FileChange, encode

NO_COMMIT = "0" * 40
LONGEST_INLINE = 100_000
MOVE = """
mutation($repository: ID!, $updates: [RefUpdate!]!) {
  updateRefs(input: {repositoryId: $repository, refUpdates: $updates}) { clientMutationId }
}
"""


@dataclass(frozen=True)
class Rules:
    rules: frozenset[tuple[int, str]]
    """Each rule's ruleset and kind, such as `creation` or `pull_request`."""
    required_checks: frozenset[str]
    protected: bool
    """Whether classic protection is on. Reading its details would take the administration permission."""
    known: bool
    """False where GitHub would not show the rulesets."""

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(kind for _, kind in self.rules)

    @property
    def signatures(self) -> bool:
        return "required_signatures" in self.kinds


class Branches:
    def __init__(self, api: Api, info: RepoInfo) -> None:
        self._api = api
        self._path = f"/repos/{info.full_name}"
        self._node = info.node_id

    def head(self, branch: str) -> str | None:
        found = self._branch(branch)
        return found["commit"]["sha"] if found else None

    def starting_with(self, prefix: str) -> list[str]:
        try:
            refs = self._api.get(f"{self._path}/git/matching-refs/heads/{quote(prefix)}")
        except Rejected:  # The repository is empty.
            return []
        return [ref["ref"].removeprefix("refs/heads/") for ref in refs]

    def rules(self, branch: str) -> Rules:
        """The union of rulesets and classic protection. The branch need not exist yet."""
        rules = None
        with suppress(Forbidden, NotFound):
            rules = list(self._api.pages(f"{self._path}/rules/branches/{quote(branch, safe='')}"))
        protection = (self._branch(branch) or {}).get("protection") or {}
        classic = protection.get("required_status_checks") or {}
        required = [
            check["context"]
            for rule in rules or ()
            if rule["type"] == "required_status_checks"
            for check in rule.get("parameters", {}).get("required_status_checks", ())
        ]
        return Rules(
            rules=frozenset((rule.get("ruleset_id", 0), rule["type"]) for rule in rules or ()),
            required_checks=frozenset([*required, *classic.get("contexts", ())]),
            protected=bool(protection.get("enabled")),
            known=rules is not None,
        )

    def binding(self, rules: Rules) -> frozenset[str]:
        """The kinds of rule that this token cannot bypass. A branch lists its rules either way."""
        bypassed = set()
        for ruleset in sorted({ruleset for ruleset, _ in rules.rules}):
            with suppress(Forbidden, NotFound):
                found = self._api.get(f"{self._path}/rulesets/{ruleset}")
                if found.get("current_user_can_bypass") in ("always", "exempt"):
                    bypassed.add(ruleset)
        return frozenset(kind for ruleset, kind in rules.rules if ruleset not in bypassed)

    def may_require_signatures(self, branches: Collection[str]) -> bool:
        """Whether a merge into one of them may need signed commits. Classic protection does not say."""
        listed = [
            data["name"] for data in islice(self._api.pages(f"{self._path}/branches", protected="true"), 100)
        ]
        rules = (self.rules(branch) for branch in branches if branch in listed or len(listed) == 100)
        return any(each.signatures or each.protected for each in rules)

    def signed_commit(self, parent: str | None, tree: str | None, change: Change, message: str) -> str:
        """A commit on no branch yet. GitHub signs it because it names no author.

        `tree` is the parent's. A file that is not a regular one must have its mode in `change`.
        """
        git = f"{self._path}/git"
        tree = self._api.post(f"{git}/trees", base_tree=tree, tree=list(map(self._entry, change)))["sha"]
        parents = [parent] if parent else []
        return str(self._api.post(f"{git}/commits", message=message, tree=tree, parents=parents)["sha"])

    def move(self, branch: str, sha: str, *, expected: str | None) -> None:
        """Like a push with a lease: `Rejected` unless the branch is at `expected`, or absent for `None`."""
        update = {
            "name": f"refs/heads/{branch}",
            "beforeOid": expected or NO_COMMIT,
            "afterOid": sha,
            "force": True,
        }
        self._api.graphql(MOVE, repository=self._node, updates=[update])

    def _entry(self, file: FileChange) -> Json:
        """Short ASCII text goes along with the tree. Anything else takes a request, to arrive unchanged."""
        entry = {"path": file.path, "mode": file.mode or REGULAR, "type": "blob"}
        if file.after is None:
            return entry | {"sha": None}
        if 0 < len(file.after) <= LONGEST_INLINE and file.after.isascii() and "\0" not in file.after:
            return entry | {"content": file.after}
        content = base64.b64encode(encode(file.after)).decode()
        return entry | {
            "sha": self._api.post(f"{self._path}/git/blobs", content=content, encoding="base64")["sha"]
        }

    def _branch(self, branch: str) -> Json | None:
        try:
            found: Json = self._api.get(f"{self._path}/branches/{quote(branch, safe='')}")
        except NotFound:
            return None
        # A renamed branch redirects to its new name.
        return found if found["name"] == branch else None
