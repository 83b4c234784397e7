"""Applies every hint that fits a failure's reports, as one change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from bot.kernel.change import Change, Edited, FileChange, Tree
from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.rewrite.places import Surveyed, is_ours
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.signals.failure import Report
from bot.kernel.syntax import still_parses
from bot.kernel.syntax.lines import Splice, spliced

_LISTED = 5


@dataclass
class Followed:
    change: Change = field(default_factory=Change)
    titles: list[str] = field(default_factory=list)
    """What was done, each thing once."""
    aims: set[str] = field(default_factory=set)
    doubts: list[str] = field(default_factory=list)
    """Why a hint that matched was not followed."""

    @property
    def summary(self) -> str:
        more = f" And {len(self.titles) - _LISTED} more." if len(self.titles) > _LISTED else ""
        return " ".join(f"{title}." for title in self.titles[:_LISTED]) + more

    def title(self, general: str) -> str:
        """The one thing that was done, or else the general title."""
        return self.titles[0] if len(self.titles) == 1 else general

    def note(self, report: Report, remedy: Remedy) -> None:
        self.aims.add(report.cause)
        if remedy.title not in self.titles:
            self.titles.append(remedy.title)


def follow(
    hints: Sequence[Hint], reports: Iterable[Report], tree: Tree, packages: Tree | None = None
) -> Followed:
    tree, followed = Surveyed(tree), Followed()
    by_file: dict[str, list[tuple[Report, Remedy]]] = defaultdict(list)
    # Many tests may fail at one place.
    for report in {(r.cause, r.message, r.file, r.line, r.column): r for r in reports}.values():
        try:
            for path, remedy in _remedy(hints, report, tree, packages):
                by_file[path].append((report, remedy))
        except Unsure as doubt:
            followed.doubts.append(str(doubt))
    for path, remedies in by_file.items():
        _splice(followed, path, tree.read(path) or "", [each for each in remedies if each[1].splices])
    for report, remedy in (each for remedies in by_file.values() for each in remedies):
        _finish(followed, report, remedy, tree)
    return followed


def _remedy(
    hints: Sequence[Hint], report: Report, tree: Tree, packages: Tree | None
) -> Iterator[tuple[str, Remedy]]:
    """The first remedy that a hint gives, if any does."""
    heading = f"{report.tool} {report.code or ''}: {report.message}"
    for hint in hints:
        if not (said := re.search(hint.pattern, heading)):
            continue
        for path, number in hint.places(report, said, tree):
            site = Site(report, said, path, tree.read(path) or "", number, tree, packages)
            if is_ours(path) and site.is_current and (remedy := hint.remedy(site)):
                yield path, remedy
                return


def _splice(followed: Followed, path: str, before: str, remedies: Sequence[tuple[Report, Remedy]]) -> None:
    """A remedy that overlaps an earlier one waits for the next round."""
    splices: set[Splice] = set()
    taken = []
    for report, remedy in remedies:
        if not any(_overlap(new, old) for new in remedy.splices for old in splices):
            splices.update(remedy.splices)
            taken.append((report, remedy))
    after = spliced(before, splices)
    if after != before and still_parses(path, before, after):
        followed.change = followed.change.then(Change((FileChange(path, before, after),)))
        for report, remedy in taken:
            followed.note(report, remedy)


def _overlap(one: Splice, other: Splice) -> bool:
    return one != other and (one[:2] == other[:2] or (one.start < other.end and other.start < one.end))


def _finish(followed: Followed, report: Report, remedy: Remedy, tree: Tree) -> None:
    if remedy.then is None:
        return
    try:
        change = remedy.then(Edited(tree, followed.change))
    except Unsure as doubt:
        followed.doubts.append(str(doubt))
        return
    if change and all(still_parses(file.path, file.before or "", file.after or "") for file in change):
        followed.change = followed.change.then(change)
        followed.note(report, remedy)
