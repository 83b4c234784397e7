"""Imports that a linter or compiler reports as unused."""

import re
from posixpath import basename

from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax import Import, Project, parse, without_import
from bot.kernel.syntax.lines import indent_of

_REGISTERS = re.compile(r"(?m)^(?:@(?:receiver|register|\w+\.\w+)\b|[a-z_][\w.]*\()")
"""A module that does this as it loads may be imported for just that."""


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
    if site.language != "python":
        return None
    if parse(site.path, site.text).uses(imported):
        return "another part of the file uses that name"
    if basename(site.path) in ("__init__.py", "conftest.py"):
        return "such a file imports names for others"
    if _is_tried(site):
        return "it may test whether a package is installed"
    project = Project(site.tree)
    own = project.file_of(site.path, imported) or ""
    is_module = own.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2] == imported.path[-1]
    if is_module and _REGISTERS.search(site.tree.read(own) or ""):
        return "loading that module has effects"
    return "another file takes it from there" if project.is_imported(site.path, imported.head) else None


def _is_tried(site: Site) -> bool:
    depth = len(indent_of(site.line))
    outer = (
        line for line in reversed(site.lines[: site.number]) if line.strip() and len(indent_of(line)) < depth
    )
    return next(outer, "").strip().startswith(("try:", "except", "with suppress", "with contextlib.suppress"))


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
