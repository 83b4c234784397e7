"""Blanket ignores in source code. One that names its rule and covers one line is let through."""

import re
from collections import Counter
from collections.abc import Iterator

from bot.kernel.gate.refusal import Refusal, weakening
from bot.kernel.gate.source import Source, Versions, gained, gaining

IN_COMMENTS = {
    "noqa": r"#\s*(?:(?:ruff|flake8)\s*[:=]\s*noqa|noqa\b(?!\s*:\s*[A-Z]+\d))",
    "type: ignore": r"#\s*(?:type|pyright|ty):\s*ignore\b(?!\[)|#\s*mypy:.*(?:ignore.errors|disable.error)",
    "pylint: disable": r"#\s*pylint:\s*(?:skip-file|disable\s*=\s*(?:all|[CRWEF])\b)",
    "nosec": r"#\s*nosec\b(?!\W*B\d)",
    "skip_file": r"#\s*(?:isort:\s*skip_file|yamllint disable-file)",
    "@ts-nocheck": r"@ts-nocheck",
    "@ts-ignore": r"@ts-(?:ignore|expect-error)",
    "eslint-disable": r"(?:es|ts|ox|style)lint[-:]disable(?:(?![-\w])|-(?:next-)?line\s*(?:$|--|\*/))"
    r"|/\*\s*eslint\s.*:\s*\W?(?:off|0)\b|biome-ignore-all|deno-lint-ignore-file",
    "a coverage ignore": r"(?:istanbul|c8|v8) ignore file|coverage:ignore-file",
    "nolint": r"//\s*nolint\b(?!:\w|\()|nolint:all\b|lint:file-ignore",
    "rubocop:disable": r"rubocop\s*:\s*(?:disable|todo)\s+all\b",
    "shellcheck disable": r"shellcheck\s+disable=(?:all|SC\d+-)",
}
IN_CODE = {
    "allow": r"#!\[allow\(|#\[allow\([^)]*\b(?:warnings|unused|clippy::(?:all|pedantic|correctness))\s*[,)]",
    "SuppressWarnings": r"@Suppress(?:Warnings)?\([^)]*\"all\"|@file:Suppress|#pragma warning disable\s*$",
    "a filter on all warnings": r"(?:filterwarnings|simplefilter)\(\s*(?:action=)?[\"']ignore[\"']\s*\)",
}
DENIAL = re.compile(r"#!\[(?:deny|forbid)\(")


def suppressions(versions: Versions) -> Iterator[Refusal]:
    code = [(old, new) for old, new in versions if new.language not in ("text", "json", "xml")]
    for name, path in gained(code, _blankets):
        yield weakening(f"adds a blanket ignore ({name})", path)
    surviving = [(new, old) for old, new in code if new.raw is not None]
    for path in gaining(surviving, DENIAL):
        yield weakening("stops denying warnings", path)


def _blankets(source: Source) -> Counter[str]:
    comments = "\n".join(source.comments())
    found = Counter({name: len(re.findall(f"(?im){form}", comments)) for name, form in IN_COMMENTS.items()})
    for name, form in IN_CODE.items():
        matches = re.finditer(form, source.bare, re.MULTILINE)
        found[name] = sum(source.code[match.start()] != '"' for match in matches)
    return found
