"""Imports that a linter or compiler reports as unused."""

import re

from bot.kernel.gate.imports import why_needed
from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax import Import, parse, without_import


def _unused(site: Site) -> Remedy | None:
    module = parse(site.path, site.text)
    start, end = site.offset(), site.offset(len(site.line))
    here = [item.imported for s in module.statements if s.start <= end and start < s.end for item in s.items]
    names = re.findall(r"[^`'\", ]+", re.sub(r"\S+ as | and ", " ", site.said["names"] or ""))
    unused = [each for each in here if not names or any(_is_called(each, name) for name in names)]
    if not unused:
        return None
    for imported in unused:
        if doubt := _doubt(site, imported):
            raise Unsure(f"the import of {imported.local} in {site.path} looks unused, but {doubt}")

    def remove(text: str) -> str:
        for imported in unused:
            text = without_import(parse(site.path, text), imported)
        return text

    return site.rewrite(f"Remove the unused import of {', '.join(each.local for each in unused)}", remove)


def _is_called(imported: Import, name: str) -> bool:
    """Tools give the local name, or the full one."""
    full = re.sub(r"\.+|::", ".", ".".join(imported.path)).strip(".")
    return re.sub(r"\.+|::", ".", name).strip(".") in (imported.local, full)


def _doubt(site: Site, imported: Import) -> str | None:
    module = parse(site.path, site.text)
    # Without a plugin, ESLint does not see a name in JSX.
    if site.language in ("python", "javascript") and module.uses(imported):
        return "another part of the file uses that name"
    return why_needed(site.path, module, imported, site.tree)


def _java(site: Site) -> Remedy | None:
    name = site.said["name"]
    if not re.fullmatch(rf"\s*import (?:static )?{re.escape(name)};\s*", site.line):
        return None
    return site.replace_lines(f"Remove the unused import of {name.rpartition('.')[2]}", site.number, 1)


HINTS = (
    Hint(r"Unused import (?:- |')(?P<name>[\w.]*\w)", _java),
    *(
        Hint(pattern, _unused)
        for pattern in (
            r"F401: (?P<names>[`'][^`']+[`']) imported but unused(?!; consider)",
            r"W0611: Unused (?:import |\S+ imported (?:from \S+ )?as |(?=\S+ imported from))"
            r"(?P<names>[\w.]+)",
            r'Import (?P<names>"[\w.]+") is not accessed',
            r"TS61(?:33|96): (?P<names>'[\w$]+') is declared but",
            r"TS6192: All imports in import declaration are unused(?P<names>)",
            r"no-unused-(?:vars|imports): (?P<names>'[\w$]+') is defined but never used",
            r"^go.*: (?:imported (?:and|but) not used: |(?=\S+ imported (?:as \w+ )?(?:and|but) not used))"
            r'(?P<names>"[^"]+")',
            r"^(?:rustc|clippy).*: unused imports?: (?P<names>.+)",
        )
    ),
)
