"""Names that spell out a version, as `py37` does, and so must change with it."""

import re
from collections.abc import Iterator, Sequence

from bot.kernel.rewrite.clues import is_version
from bot.kernel.rewrite.rules import Rewrite, Rule
from bot.kernel.rewrite.rules.outline import Outline, are_alike
from bot.kernel.rewrite.rules.site import Site
from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.lines import Splice


def respelled(source: Source, edits: Sequence[tuple[Rule, Site]]) -> list[Splice]:
    """Where a version changes in a list item, the edits to that item's names for it.

    Left alone, `{python: 3.8, tox: py37}` would ask for an interpreter that is no longer there.
    """
    changed = [(versions, site) for rule, site in edits if (versions := _versions(rule))]
    if source.language.code or not changed:
        return []
    outline = Outline(source)
    found = {each for versions, site in changed for each in _tags(source, outline, site, *versions)}
    taken = [site.splice for _, site in edits]
    return [tag for tag in sorted(found) if not any(s.start < tag.end and tag.start < s.end for s in taken)]


def _versions(rule: Rule) -> tuple[str, str] | None:
    """The old version and the new, if the rule does nothing but replace one."""
    if not isinstance(rule, Rewrite) or not len(rule.pattern) == len(rule.template) == 1:
        return None
    old, new = rule.pattern[0].value, rule.template[0].value
    return (old, new) if is_version(old) and is_version(new) else None


def _tags(source: Source, outline: Outline, site: Site, old: str, new: str) -> Iterator[Splice]:
    if (item := outline.item_at(site.lines.start)) is None:
        return
    start, end = source.module.line_span(item.start + 1)[0], source.module.line_span(item.end)[1]
    for was, now in ((old, new), (old.replace(".", ""), new.replace(".", ""))):
        tag = re.compile(rf"\b([A-Za-z]+)({re.escape(was)})(?!\.?\d|[A-Za-z])")
        for match in tag.finditer(source.text, start, end):
            if any(are_alike(match[1].lower(), key) for key in site.owner):
                yield Splice(*match.span(2), now)
