"""Compares two runs of one check, and names the change most likely to have broken it."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from bot.kernel.change import Tree
from bot.kernel.rewrite.places import PROSE
from bot.kernel.signals.failure import Failure, Part, Versioned
from bot.kernel.since_green.locks import locked

_LISTED = 8
_NAMED, _RAISED_IN, _MAJOR = 6, 3, 2
"""What each sign against a release weighs. Any other release weighs 1."""
_IMPORTED_AS = {
    "pillow": "PIL",
    "beautifulsoup4": "bs4",
    "scikit-learn": "sklearn",
    "scikit-image": "skimage",
    "opencv-python": "cv2",
    "setuptools": "pkg_resources",
    "attrs": "attr",
    "djangorestframework": "rest_framework",
}


@dataclass(frozen=True)
class GreenRun:
    commit: str
    tree: Tree
    versions: Sequence[Versioned]


@dataclass(frozen=True)
class Difference:
    part: Part
    name: str
    was: str
    now: str

    def __str__(self) -> str:
        return f"{self.name} went from {self.was} to {self.now}"

    @property
    def is_package(self) -> bool:
        return self.part in ("pypi", "npm")

    @property
    def is_major(self) -> bool:
        """Whether the numbers allow a break: the first, or the second for 0.x and for languages."""
        was, now = (re.findall(r"\d+", version) for version in (self.was, self.now))
        places = 2 if was[:1] == ["0"] or self.name in ("python", "go", "rust", "ruby") else 1
        return was[:places] != now[:places]


@dataclass(frozen=True)
class SinceGreen:
    commit: str
    """Of the last green run."""
    differences: tuple[Difference, ...] = ()
    """The likeliest cause first."""
    culprit: Difference | None = None
    why: str = ""
    """What singles the culprit out."""
    own_change: bool = False
    """Whether the repository has changed since, in more than its documents."""

    def __str__(self) -> str:
        if not self.differences:
            return (
                f"The logs show no version that has changed since the last green run, at {self.commit[:7]}."
            )
        others = [str(each) for each in self.differences if each != self.culprit]
        listed = "; ".join(others[:_LISTED]) + (
            f"; and {len(others) - _LISTED} more" if others[_LISTED:] else ""
        )
        start = f"Since the last green run, at {self.commit[:7]},"
        if not self.culprit:
            return f"{start} {listed}. Nothing singles one out as the cause."
        rest = f" Also changed: {listed}." if others else ""
        return f"{start} {self.culprit}. That is the likely cause: {self.why}.{rest}"


def compare(red: Failure, tree: Tree, green: GreenRun, paths: Sequence[str]) -> SinceGreen:
    """`tree` is the red commit's, and `paths` are the files in which it differs from the green one."""
    before = [each for path in paths for each in locked(path, green.tree)]
    after = [each for path in paths for each in locked(path, tree)]
    was = {(each.part, each.name): each.version for each in (*before, *green.versions)}
    now = {(each.part, each.name): each.version for each in (*after, *red.versions)}
    changed = [Difference(*key, was[key], new) for key, new in now.items() if was.get(key, new) != new]
    own_change = any(not PROSE.search(path) for path in paths)
    weighed = sorted(((*_suspicion(each, red), each) for each in changed), key=lambda entry: -entry[0])
    differences = tuple(each for *_, each in weighed)
    culprit, why = _culprit(weighed, own_change=own_change)
    return SinceGreen(green.commit, differences, culprit, why, own_change)


def _culprit(
    weighed: Sequence[tuple[int, str, Difference]], *, own_change: bool
) -> tuple[Difference | None, str]:
    if not weighed or (weighed[1:] and weighed[1][0] == weighed[0][0]):
        return None, ""
    weight, why, first = weighed[0]
    # New code fails inside its libraries every day, so beside it a release needs more against it.
    if weight < (_RAISED_IN + _MAJOR if own_change else 1):
        return None, ""
    if why:
        return first, why
    if sum(each[0] > 0 for each in weighed) == 1:
        return first, "the code has not changed, and nothing else of note has"
    return first, "the code has not changed, and it is the only major release"


def _suspicion(difference: Difference, red: Failure) -> tuple[int, str]:
    """A weight, and any reason that the log gives. Images change every week, so they weigh nothing."""
    size = _MAJOR if difference.is_major else int(difference.is_package or difference.part == "language")
    names = "|".join(map(re.escape, _names(difference)))
    messages = " ".join(signal.message for signal in red.signals)
    if difference.part == "language":
        lost = re.findall(r"(?:from|module|named) '(\w+)", messages) if difference.name == "python" else []
        is_standard = difference.is_major and any(name in sys.stdlib_module_names for name in lost)
        return (_NAMED + size, "the error is about its standard library") if is_standard else (size, "")
    if re.search(rf"(?i)(?<![\w.-])(?:{names})(?![\w-])", messages):
        return _NAMED + size, "the error names it"
    if re.search(
        rf"(?i)(?:-packages|node_modules|_actions|Run)[/\\ ](?:{names})[/\\.@]", red.evidence + red.excerpt
    ):
        return _RAISED_IN + size, "the error was raised in it"
    return size, ""


def _names(difference: Difference) -> set[str]:
    """What a log may call it. This only ranks suspects, so a near miss does no harm."""
    name = difference.name
    if difference.part != "pypi":
        return {name}
    short = re.sub(r"^python-|^py(?=\w{3})", "", name) if name != "pytest" else name
    return {name, name.replace("-", "_"), short.replace("-", "_"), _IMPORTED_AS.get(name, name)}
