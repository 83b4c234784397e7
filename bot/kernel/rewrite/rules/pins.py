"""A rule about the version of a dependency."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from posixpath import basename
from typing import Literal

from bot.kernel.rewrite.rules import versions
from bot.kernel.rewrite.rules.dependencies import LIST, PACKAGING, REQUIREMENTS, Stated, holds, stated
from bot.kernel.rewrite.rules.site import Site, Unsure
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.languages import language_of
from bot.kernel.syntax.lines import Splice, line_around
from bot.kernel.syntax.lists import insertion


@dataclass(frozen=True)
class Pin:
    language: str
    name: str
    spec: str
    was: str | None = field(default=None, compare=False)
    """None if the teacher added the dependency."""
    blamed: bool = False
    """Whether the failure names the old version, so that other versions are not at fault."""
    file: str = field(default="", compare=False)
    commit: str = ""
    """The hash that goes with the version, as for an action."""
    old_commit: str = field(default="", compare=False)
    marker: str = ""
    """The condition that the teacher put on the requirement."""
    environment: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """The marker variables of the run that is being repaired."""
    kind: Literal["pin"] = "pin"

    def __str__(self) -> str:
        if self._raises or self._lifts:
            return f"{self.name} is raised to {self.spec or 'any version'}"
        held = self.spec or self.commit
        return f"{self.name} is held to {held}" if held else f"{self.name} is required"

    @property
    def word(self) -> str:
        return max(re.split(r"[-/]", self.name), key=len)

    @property
    def may_append(self) -> bool:
        """A limit matters even where the package only comes in through another."""
        return self.language == REQUIREMENTS and (self.was is None or bool(self._new_limits))

    @property
    def _raises(self) -> bool:
        return bool(self.was) and versions.floor(self.was or "") < versions.floor(self.spec)

    @property
    def _lifts(self) -> bool:
        old, new = versions.ceiling(self.was or ""), versions.ceiling(self.spec)
        return bool(old and versions.caps(self.was or "") and (new is None or new > old))

    @property
    def _new_limits(self) -> list[versions.Clause]:
        return [] if self._raises else versions.new_limits(self.was or "", self.spec)

    def stated_in(self, path: str, source: Source) -> list[Stated]:
        found = stated(path, source)
        return [pin for pin in found if (pin.language, pin.name) == (self.language, self.name)]

    def sites(self, path: str, source: Source) -> Iterator[Site]:
        for pin in self._in_force(self.stated_in(path, source)):
            text = self._for_commit(pin) if pin.commit else self._for(pin.spec)
            if text == source.text[pin.start : pin.end]:
                continue
            if pin.fixed_by:
                raise Unsure(f"{self.name} is fixed by {pin.fixed_by} in {path}, which Evo cannot renew")
            if self.marker not in ("", pin.marker):
                raise Unsure(f"the fix changes {self.name} only where {self.marker}")
            yield Site(Splice(pin.start, pin.end, text), range(pin.line, pin.line + 1))

    def _in_force(self, pins: list[Stated]) -> list[Stated]:
        """Of the entries for different platforms or Pythons, those that the failed run installed."""
        verdicts = {pin: holds(pin.marker, dict(self.environment)) for pin in pins}
        sure, unsure = ([pin for pin in pins if verdicts[pin] is verdict] for verdict in (True, None))
        if any(pin.marker for pin in sure):
            return sure
        if len({pin.marker for pin in unsure}) < 2 or all(self._for(pin.spec) == pin.spec for pin in unsure):
            return sure + unsure
        if alike := [pin for pin in unsure if versions.is_same(pin.spec, self.was or "")]:
            return sure + alike
        raise Unsure(
            f"{self.name} has a version for each of several environments, and the log does not say which"
        )

    def _for_commit(self, pin: Stated) -> str:
        """A hash and the version in its comment change together, or not at all."""
        is_at_fault = pin.commit == self.old_commit or (pin.spec and self._for(pin.spec) != pin.spec)
        if pin.commit == self.commit or not is_at_fault:
            return pin.commit + pin.gap + pin.spec
        if not self.commit or (pin.spec and not self.spec):
            lacking = "version for its comment" if self.commit else "hash for the new version"
            raise Unsure(f"{self.name} is pinned to a commit here, and the fix gives no {lacking}")
        return self.commit + (pin.gap + self.spec if pin.spec else "")

    def _for(self, spec: str) -> str:
        was = self.was or ""
        if self.commit and not self.spec:
            return spec
        if versions.is_same(spec, was):
            return self.spec
        if self._lifts:
            spec = versions.lifted(spec, was, self.spec)
        if self._new_limits:
            return versions.limited(self.name, spec, self._new_limits)
        if not spec:
            return self.spec if self.spec.startswith("==") and not self._raises else ""
        series = versions.floor(was).release
        if self.blamed and versions.floor(spec).release[: len(series)] != series:
            return spec
        is_higher = versions.floor(self.spec) > versions.floor(was)
        return versions.raised(self.name, spec, self.spec) if is_higher else spec

    def homes(self, paths: Sequence[str]) -> list[str]:
        """The files that a new requirement could go in, best first."""
        usual = (basename(self.file), "requirements.txt", "pyproject.toml", "setup.py", "setup.cfg")
        ranked = [
            (usual.index(basename(p)), p != self.file, p.count("/"), p) for p in paths if basename(p) in usual
        ]
        lists = [path for path in paths if LIST.search(path)]
        return [path for *_, path in sorted(ranked)] + (lists if len(lists) == 1 else [])

    def appended(self, path: str, text: str) -> Splice | None:
        if "--hash" in text:
            raise Unsure(f"every requirement in {path} has a checksum, and Evo has none for {self.name}")
        spec = self.spec if self.was is None else ",".join(map(str, self._new_limits))
        entry = self.name + spec + (f"; {self.marker}" if self.marker else "")
        if LIST.search(path):
            end = line_around(text, len(text.rstrip()), len(text.rstrip()))[1]
            return Splice(end, end, f"{entry}\n")
        if block := re.search(r"(?m)^install_requires *=[ \t]*\r?\n(?:([ \t]+)\S.*\n?)+", text):
            return Splice(block.end(), block.end(), f"{block[1]}{entry}\n")
        array = re.search(
            r"""\b(?<!-)(?:dependencies|install_requires) *= *\[((?:"[^"]*"|'[^']*'|[^\]"'])*+)\]""", text
        )
        if not array or not PACKAGING.search(path) or language_of(path).name == "ini":
            return None
        items = [each.span() for each in re.compile(r""""[^"]*"|'[^']*'""").finditer(text, *array.span(1))]
        if not items:
            return Splice(array.start(1), array.start(1), _quoted(entry, '"'))
        return insertion(text, items, len(items), _quoted(entry, text[items[-1][0]]))


def changed_pins(
    path: str, before: Source, after: Source, symbols: Collection[str]
) -> Iterator[tuple[Pin, Stated | None, Stated]]:
    """Each dependency that a file adds or changes: the rule, and the entry before and after."""
    old, new = stated(path, before), stated(path, after)
    had, has = (Counter(map(_identity, side)) for side in (old, new))
    lost: dict[tuple[str, str], list[Stated]] = {}
    for pin in (pin for pin in old if had[_identity(pin)] > has[_identity(pin)]):
        lost.setdefault((pin.language, pin.name), []).append(pin)
    words = {word.lower() for word in symbols}
    for pin in (pin for pin in new if has[_identity(pin)] > had[_identity(pin)] and pin.fixed_by != "a URL"):
        alike = lost.get((pin.language, pin.name), ())
        was = min(alike, key=lambda each: abs(each.line - pin.line), default=None)
        blamed = bool(was and {was.spec, was.spec.lstrip("=^~v"), was.commit} & {*symbols})
        # A version that the failure names without its key is the same under any key.
        is_value = blamed and pin.name not in words and "/" not in pin.name
        if (was or pin.language == REQUIREMENTS) and not is_value:
            marker = "" if was and was.marker == pin.marker else pin.marker
            rule = Pin(pin.language, pin.name, pin.spec, was and was.spec, blamed, path, pin.commit)
            yield replace(rule, old_commit=was.commit if was else "", marker=marker), was, pin


def _identity(pin: Stated) -> tuple[str, ...]:
    return pin.language, pin.name, pin.spec, pin.commit


def _quoted(entry: str, quote: str) -> str:
    """A marker has quotation marks of its own, which must be the other kind."""
    return quote + entry.replace('"', "'" if quote == '"' else '"') + quote
