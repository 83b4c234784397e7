"""How a repository writes its titles and commit messages, so that Evo's pass its checks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bot.kernel import workflows
from bot.kernel.change import Tree
from bot.kernel.config import Config

LONGEST_SUBJECT = 72
TYPES = ("fix", "chore", "ci", "build")
"""The types of Conventional Commits that suit a repair, best first."""
CONVENTIONAL = re.compile(
    r"(feat|fix|chore|ci|build|docs|test|refactor|perf|style|revert)(?:\(([\w./ -]{1,30})\))?!?: (\S)", re.I
)
FIX_TAG = re.compile(r"(?:(?:BUG|FIX|MAINT|MNT):?|\[(?i:fix|bugfix|bug)\]|:bug:|🐛) ")
ANY_TAG = re.compile(r"(?:[A-Z]{3,5}:|\[\w{2,12}\]|:\w{2,30}:|[\u2600-\U0001faff]\ufe0f?) ")
TITLE_CHECK = re.compile(
    r"semantic-pull-request|conventional-(?:pr|commit)|commitlint|\bcz check|\b(?:feat\|\w|\w\|feat\b)", re.I
)
TITLE_SETTINGS = (".github/semantic.yml", ".commitlintrc", ".commitlintrc.json", ".commitlintrc.yml")
TITLE_SCRIPTS = tuple(f"commitlint.config.{suffix}" for suffix in ("js", "cjs", "mjs", "ts"))
SIGN_OFF_CHECK = re.compile(r"\bdco\b|signed-off-by", re.I)


@dataclass(frozen=True)
class Convention:
    prefix: str = ""
    lower_case: bool = False
    """Whether the words after the prefix start in lower case."""
    sign_off: bool = False

    def subject(self, title: str) -> str:
        """Put the repository's prefix on a title, in place of any that the model wrote."""
        if not self.prefix:
            return title
        written = CONVENTIONAL.match(title)
        words = title[written.start(3) :] if written else title.removeprefix(self.prefix)
        if "fix" in self.prefix.lower():
            words = re.sub(r"^Fix (?=\S)", "Resolve ", words)
        if self.lower_case:
            words = words[:1].lower() + words[1:]
        line = f"{self.prefix}{words.rstrip('.')}"
        return line if len(line) <= LONGEST_SUBJECT else f"{line[: LONGEST_SUBJECT - 1]}…"


def convention(config: Config, messages: Sequence[str], tree: Tree) -> Convention:
    """Infer the style of titles from the configuration, else the checks, else most recent `messages`."""
    subjects = [message.partition("\n")[0] for message in messages]
    checks = "\n".join(workflows.texts(tree))
    signed = _most([("\nSigned-off-by: " in message) for message in messages])
    requires_sign_off = bool(SIGN_OFF_CHECK.search(checks)) or tree.read(".github/dco.yml") is not None
    prefix = _prefix(subjects, checks, tree) if config.commit_prefix is None else config.commit_prefix.strip()
    starts = [found[3] for found in map(CONVENTIONAL.match, subjects) if found]
    return Convention(
        prefix=f"{prefix} " if prefix else "",
        lower_case=bool(CONVENTIONAL.match(f"{prefix} x")) and not _most([s.isupper() for s in starts]),
        sign_off=signed or requires_sign_off if config.sign_off is None else config.sign_off,
    )


def _prefix(subjects: Sequence[str], checks: str, tree: Tree) -> str:
    found = list(map(CONVENTIONAL.match, subjects))
    has_settings = any(tree.read(path) is not None for path in (*TITLE_SETTINGS, *TITLE_SCRIPTS))
    if TITLE_CHECK.search(checks) or has_settings or _most(found):
        scopes = Counter(each[2] for each in found if each and each[2])
        scope = next(iter([*_listed(checks, "scopes"), *(name for name, _ in scopes.most_common(1)), "ci"]))
        needs_scope = re.search(r"requireScope: *['\"]?true", checks) or 3 <= len(subjects) == scopes.total()
        allowed = _listed(checks, "types")
        kind = next((kind for kind in TYPES if kind in allowed), "fix")
        return f"{kind}({scope}):" if needs_scope else f"{kind}:"
    if _most(list(map(ANY_TAG.match, subjects))):
        tags = Counter(tag[0].strip() for tag in map(FIX_TAG.match, subjects) if tag)
        return next((tag for tag, _ in tags.most_common(1)), "")
    return ""


def _listed(checks: str, key: str) -> list[str]:
    """The words under `key: |`, as the semantic-pull-request action takes its lists."""
    block = re.search(rf"^( *){key}: *\|\n((?:\1 +[\w-]+ *\n)+)", f"{checks}\n", re.MULTILINE)
    return block[2].split() if block else []


def _most(marks: Sequence[object]) -> bool:
    return 2 * sum(map(bool, marks)) > len(marks)
