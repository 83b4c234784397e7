"""The nesting of a settings file: by indentation, and by section in INI and TOML."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.lines import bare

ITEM, ANY_KEY = "-", "*"
_LEAD = re.compile(r"""(?P<indent>[ \t]*)(?P<dash>-(?:[ \t]+|$))?["']?(?P<label>[\w@$][\w./-]*)?""")
_SECTION = re.compile(r"\[\[?[\w\"'][^=]*\](?=\s*(?:[#;]|$))")


def subject(key: str) -> str:
    """What a key gives the version of: `python` for `PYTHON_VERSION`. A plain `version` could be anything."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", key)]
    return "_".join(word for word in words if word not in ("version", "versions")) or ANY_KEY


def are_alike(one: str, other: str) -> bool:
    """Whether one subject is the other, or its beginning: `py` is like `python`, and `ruby` unlike `rust`."""
    shorter, longer = sorted((one, other), key=len)
    return shorter == longer or (len(shorter) > 1 and longer.startswith(shorter))


@dataclass(eq=False)
class Entry:
    label: str
    """Its key or first word, a section's header, or `ITEM`."""
    column: int
    start: int
    end: int
    """Lines count from 0, and `end` is past its last child."""
    parent: "Entry | None" = None
    children: list["Entry"] = field(default_factory=list)

    @cached_property
    def lineage(self) -> list["Entry"]:
        """From the top level down to this entry."""
        return [*self.parent.lineage, self] if self.parent else []

    @property
    def item(self) -> "Entry | None":
        """The innermost list item that holds this entry, or is it."""
        return next((each for each in reversed(self.lineage) if each.label == ITEM), None)


class Outline:
    def __init__(self, source: Source) -> None:
        self.lines = bare(source.text)
        self.top = Entry("", -2, 0, 0)
        self.entries: list[Entry] = []
        self.at: dict[int, Entry] = {}
        """The innermost entry that starts on each line."""
        self._open = self.top
        for number, line in enumerate(self.lines):
            if line.strip() and not line.lstrip().startswith(("#", ";", "//")):
                self._read(number, line, source.language.name in ("ini", "toml"))

    def _read(self, number: int, line: str, sectioned: bool) -> None:
        lead = _LEAD.match(line)
        assert lead
        column = len(lead["indent"])
        if sectioned and (section := _SECTION.match(line)):
            self._enter(section[0], -1, number)
        elif line.lstrip()[0] in "]}":
            self._leave(column + 1)
        elif lead["dash"]:
            self._enter(ITEM, column, number)
            self._enter(lead["label"] or "", lead.end("dash"), number)
        elif line.strip() != "{" or column:
            self._enter(lead["label"] or "", column, number)
        if column or line.strip() != "}":
            for entry in (self.top, *self._open.lineage):
                entry.end = number + 1

    def _leave(self, column: int, item: bool = False) -> None:
        """YAML lets a list's items stand level with their key."""
        while self._open.parent and self._open.column >= column + (item and self._open.label != ITEM):
            self._open = self._open.parent

    def _enter(self, label: str, column: int, number: int) -> None:
        self._leave(column, label == ITEM)
        self.at[number] = entry = Entry(label, column, number, number + 1, self._open)
        self._open.children.append(entry)
        self.entries.append(entry)
        self._open = entry

    def item_at(self, line: int) -> Entry | None:
        """The innermost list item that holds this line."""
        entry = self.at.get(line - 1)
        return entry.item if entry else None

    def owner(self, line: int, value: str) -> frozenset[str]:
        """The subject of the key above `value`. Among exclusions it means the opposite, and gets a minus."""
        entry = self.at.get(line - 1)
        labels = [each.label for each in entry.lineage] if entry else []
        keys = [label for label in labels if label not in (ITEM, "", value)]
        inline = re.findall(rf"""([\w-]+)["']? *[:=] *\[?["']?{re.escape(value)}""", self.lines[line - 1])
        sense = "-" if any(key.startswith(("exclude", "ignore", "skip")) for key in keys) else ""
        return frozenset(sense + subject(key) for key in inline or keys[-1:])
