"""Rules that remove or add whole entries of a settings file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from posixpath import basename
from typing import Literal

from bot.kernel.change import lines_of
from bot.kernel.rewrite.clues import is_distinctive, is_version
from bot.kernel.rewrite.rules.outline import ITEM, Entry, Outline, subject
from bot.kernel.rewrite.rules.site import Site
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.lines import BOM, Splice, indent_of
from bot.kernel.syntax.lists import insertion, removal


@dataclass(frozen=True)
class Drop:
    """Removes the key or list item `word`. With `under`, removes each item of that list which mentions it."""

    language: str
    word: str
    under: str | None = None
    kind: Literal["drop"] = "drop"

    def __str__(self) -> str:
        if self.under is None:
            return f"the entry {self.word} is removed"
        return f"an item of {self.under} that holds {self.word} is removed"

    def sites(self, source: Source) -> Iterator[Site]:
        listed = list(self.entries(source))
        yield from listed
        if listed and self.under is None and is_version(self.word):
            yield from self._exclusions(source, listed)

    def _exclusions(self, source: Source, listed: list[Site]) -> Iterator[Site]:
        """Once a version is out of its list, an exclusion beside that list has nothing to exclude."""
        outline = Outline(source)
        lists = {
            (entry.parent, f"-{key}")
            for site in listed
            if (start := outline.at.get(site.lines.start - 1))
            for entry in start.lineage
            for key in site.owner
            if subject(entry.label) == key
        }
        for at in source.places[self.word]:
            line = source.tokens[at].line
            if (item := outline.item_at(line)) is None or (holder := item.parent) is None:
                continue
            keys = {key[1:] for key in outline.owner(line, self.word) if (holder.parent, key) in lists}
            if keys and (splice := replace(self, under=holder.label)._whole(source, outline, item)):
                yield Site(splice, range(line, line + 1), frozenset(keys))

    def entries(self, source: Source) -> Iterator[Site]:
        """The sites, less those that only go along with another."""
        outline = Outline(source)
        for at in source.places.get(self.word, ()):
            line = source.tokens[at].line
            if splice := self._inline(source, at) or self._whole(source, outline, outline.at.get(line - 1)):
                common = not (is_version(self.word) or is_distinctive(self.word) or self.under)
                yield Site(splice, range(line, line + 1), outline.owner(line, self.word), common)

    def _inline(self, source: Source, at: int) -> Splice | None:
        end = at + 1
        while not source.ends_item(end) and source.value(end) != ",":
            end = source.after(end)
        first = source.value(at - 1) in (("[", "{", ",") if source.parent[at] >= 0 else (",", "=", ":"))
        listed = "," in (source.value(at - 1), source.value(end))
        if self.under is not None or not (first and listed) or (end > at + 1 and not source.is_key(at)):
            return None
        span = source.tokens[at].start, source.tokens[end - 1].end
        return removal(source.text, *span, trailing_commas=self.language != "json")

    def _whole(self, source: Source, outline: Outline, entry: Entry | None) -> Splice | None:
        if entry is None or entry.parent is None or (self.under is None and entry.label != self.word):
            return None
        if self.under is not None:
            if not (item := entry.item) or not item.parent or item.parent.label != self.under:
                return None
            entry = item
        elif (item := entry.parent) and item.label == ITEM and item.start == entry.start:
            if len(item.children) > 1:
                return None
            entry = item
        return self._without(source, outline, entry)

    def _without(self, source: Source, outline: Outline, entry: Entry) -> Splice | None:
        """A key goes with the last of its children, but a list of versions is never left empty."""
        parent = entry.parent
        if parent and parent.parent and self._empties(source, outline, parent) and self.language == "yaml":
            if self.under is None and entry.label == ITEM:
                return None
            entry = parent
        start, lines = entry.start, outline.lines
        while start and lines[start - 1].lstrip().startswith("#") and self.word in lines[start - 1]:
            start -= 1
        padded = (
            start and not lines[start - 1].strip() and not "".join(lines[entry.end : entry.end + 1]).strip()
        )
        return Splice(_offset(source.text, start - bool(padded)), _offset(source.text, entry.end), "")

    def _empties(self, source: Source, outline: Outline, parent: Entry) -> bool:
        """Whether every child goes: there is only one, or all hold the word under the same key."""
        if self.under is None:
            return len(parent.children) == 1
        lines = {source.tokens[at].line for at in source.places[self.word]}
        spans = (range(child.start + 1, child.end + 1) for child in parent.children)
        keys = [{outline.owner(line, self.word) for line in span if line in lines} for span in spans]
        return bool(set.intersection(*keys))


@dataclass(frozen=True)
class Add:
    """Adds `lines` under the keys in `path`, unless their first key is there."""

    language: str
    file: str = field(compare=False)
    path: tuple[str, ...]
    lines: tuple[str, ...]
    label: str
    """What shows that the lines are there already: their first key, or the first line of a list item."""
    marker: str = ""
    """Text that the innermost list item on the path must hold."""
    follows: str | None = field(default=None, compare=False)
    """The entry that they came after. Empty if they came first, None if last."""
    spaced: bool = field(default=False, compare=False)
    kind: Literal["add"] = "add"

    def __str__(self) -> str:
        place = f" under {self.path[-1]}" if self.path and self.path[-1] != ITEM else ""
        text = " ".join(" ".join(self.lines).split())
        return f"{text} is added{place}" + (f" beside {self.marker}" if self.marker else "")

    @property
    def word(self) -> str:
        return self.marker or next((label for label in reversed(self.path) if label != ITEM), "")

    def suits(self, path: str) -> bool:
        """Workflows take any name, so their folder identifies them."""
        folder = self.file.removesuffix(basename(self.file))
        alike = (
            basename(path).lstrip(".").partition(".")[0] == basename(self.file).lstrip(".").partition(".")[0]
        )
        return alike or bool(self.marker) or (folder.startswith(".") and path.startswith(folder))

    def sites(self, source: Source) -> Iterator[Site]:
        outline = Outline(source)
        for parent in self._parents(outline):
            inline = parent.parent and not parent.children and parent.label[:1] != "["
            if not inline and all(name_of(outline, child) != self.label for child in parent.children):
                line = parent.start + 1
                yield Site(self._splice(source, outline, parent), range(line, parent.end + 1))

    def _parents(self, outline: Outline) -> list[Entry]:
        """The entries on the same path, or else on one that differs in one key, such as a job's name."""
        if not self.path:
            return [outline.top]
        level = [
            each
            for each in outline.entries
            if len(each.lineage) == len(self.path) and self._marked(outline, each)
        ]
        strays = {
            each: [i for i, step in enumerate(each.lineage) if step.label != self.path[i]] for each in level
        }
        near = [each for each in level if len(strays[each]) == 1 and strays[each] != [0]]
        near = [each for each in near if each.label == self.path[-1] or len(self.path) == 2]
        return [each for each in level if not strays[each]] or (near if self.marker or len(near) == 1 else [])

    def _marked(self, outline: Outline, entry: Entry) -> bool:
        holder = entry.item or entry
        return any(self.marker in line for line in outline.lines[holder.start : holder.end])

    def _splice(self, source: Source, outline: Outline, parent: Entry) -> Splice:
        text, siblings = source.text, parent.children
        if self.language in ("ini", "toml") and not self.path and not self.label.startswith("["):
            siblings = [each for each in siblings if each.column >= 0]
        names = [name_of(outline, each) for each in siblings]
        index = names.index(self.follows) + 1 if self.follows in names else len(names)
        index = 0 if self.follows == "" and parent.label != ITEM else index
        margin = " " * max(siblings[0].column, 0) if siblings else ""
        margin = indent_of(outline.lines[siblings[0].start]) if siblings and parent.label != ITEM else margin
        if siblings and (self.language == "json" or self.lines[-1].endswith(",")):
            spans = [_span(text, outline, each) for each in siblings]
            return insertion(text, spans, index, f"\n{margin}".join(self.lines).rstrip(","))
        first = siblings[0].start if siblings else parent.start + bool(self.path)
        line = siblings[index - 1].end if index else first
        block = "".join(f"{margin}{each}\n" if each else "\n" for each in self.lines)
        block = block if not self.spaced else f"\n{block}" if index else f"{block}\n"
        return Splice(_offset(text, line), _offset(text, line), block)


def name_of(outline: Outline, entry: Entry) -> str:
    """A key, or a list item's first line without its version."""
    if entry.label != ITEM:
        return entry.label
    return re.sub(r"""^[\s-]+|["']|@\S+|\s+#.*""", "", outline.lines[entry.start]).strip()


def _offset(text: str, line: int) -> int:
    return max(sum(map(len, lines_of(text)[:line])), text.startswith(BOM))


def _span(text: str, outline: Outline, entry: Entry) -> tuple[int, int]:
    last = outline.lines[entry.end - 1].rstrip().removesuffix(",")
    return _offset(text, entry.start) + entry.column, _offset(text, entry.end - 1) + len(last)
