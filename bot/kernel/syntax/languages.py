"""How each kind of file splits into tokens, and whether a file is well formed."""

import ast
import configparser
import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from posixpath import basename, splitext

import yaml

from bot.kernel.syntax.lines import BOM

PAIRS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(PAIRS.values())

_DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\[\s\S])*+"', r"'(?:[^'\\\n]|\\[\s\S])*+'"
_TRIPLE = r'"""(?:[^\\]|\\[\s\S])*?"""' + r"|'''(?:[^\\]|\\[\s\S])*?'''"
_SLASHES, _HASH = r"//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)", r"#[^\r\n]*"
_REGEX = (
    r"(?:(?<=[(=,:\[!&|])|(?<=[=,:&|>] )|(?<=return ))/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/[a-z]*"
)
_TEMPLATE = r"`(?:\$\{(?:[^{}`]|\{[^{}]*\}|`[^`]*`)*+\}|[^`\\]|\\[\s\S])*+`"
_RUST = r"""b?r(?P<hashes>#*)"[\s\S]*?"(?P=hashes)|b?"(?:[^"\\]|\\[\s\S])*+"|b?'(?:[^'\\]|\\[^']+|\\')'"""
_OPERATOR = r"[=!]==?|[-+*/|&<>:]=|[=-]>|::|\.\.[.=]?|&&|\|\||\*\*|[^\s\ufeff]"
_WORD = r"(?:(?<![\w-])--?)?\w+(?:[.+-]\w+)*"
_INTERPOLATION = re.compile(r"(?<!\{)\{(?!\{)(?:[^{}]|\{[^{}]*\})++\}")


@dataclass(frozen=True)
class Language:
    name: str
    lexer: re.Pattern[str]
    code: bool
    dot: str = "."
    """What joins the parts of an imported name."""
    parser: Callable[[str], object] | None = None

    def scan(self, text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[str, int, int]]:
        """Each token's kind and span. What a string interpolates is code."""
        for found in self.lexer.finditer(text, start, len(text) if end is None else end):
            at = found.start()
            if found.lastgroup == "string" and (mark := self._interpolates(found[0])) is not None:
                for inner in _INTERPOLATION.finditer(text, at, found.end()):
                    if text.endswith(mark, 0, inner.start()):
                        if at < inner.start():
                            yield "string", at, inner.start()
                        yield from self.scan(text, *inner.span())
                        at = inner.end()
            yield found.lastgroup or "op", at, found.end()

    def _interpolates(self, string: str) -> str | None:
        if self.name == "javascript" and string[0] == "`":
            return "$"
        return "" if self.name == "python" and re.match(r"(?i)r?f", string) else None

    def parses(self, text: str) -> bool:
        """With no parser at hand, a program's brackets must at least pair up."""
        if self.parser is None:
            return not self.code or self._balanced(text)
        try:
            self.parser(text.removeprefix(BOM))
        except (SyntaxError, ValueError, RecursionError, MemoryError, yaml.YAMLError, configparser.Error):
            return False
        return True

    def _balanced(self, text: str) -> bool:
        awaited = []
        for _, start, end in self.scan(text):
            if (token := text[start:end]) in PAIRS:
                awaited.append(PAIRS[token])
            elif token in CLOSERS and (not awaited or awaited.pop() != token):
                return False
        return not awaited


def _program(
    name: str, comment: str, string: str, dot: str = ".", parser: Callable[[str], object] | None = None
) -> Language:
    lexer = (
        rf"(?P<comment>{comment})|(?P<string>{string})|(?P<number>\d\w*(?:\.\d\w*)?)"
        rf"|(?P<name>[\w$]+)|(?P<op>{_OPERATOR})"
    )
    return Language(name, re.compile(lexer), True, dot, parser)


def _settings(name: str, comment: str = _HASH, parser: Callable[[str], object] | None = None) -> Language:
    """Here a quoted word means what the bare word does, and a word may hold dots and hyphens."""
    lexer = (
        rf"""(?P<comment>(?<!\S)(?:{comment}))|(?P<name>{_WORD}|"{_WORD}"|'{_WORD}')|(?P<op>[^\s\ufeff])"""
    )
    return Language(name, re.compile(lexer), False, parser=parser)


def _parse_python(text: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _parse_yaml(text: str) -> object:
    return list(yaml.parse(text, Loader=yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader))


def _parse_ini(text: str) -> None:
    configparser.RawConfigParser(allow_no_value=True).read_string(text)


PLAIN = _settings("plain", comment="(?!)")
"""The inside of a string or a comment."""

_BY_SUFFIX = {
    suffix: language
    for suffixes, language in {
        "py pyi pyx": _program(
            "python", _HASH, rf"[rRbBuUfF]{{0,2}}(?:{_TRIPLE}|{_DOUBLE}|{_SINGLE})", parser=_parse_python
        ),
        "js jsx mjs cjs ts tsx mts cts": _program(
            "javascript", _SLASHES, f"{_DOUBLE}|{_SINGLE}|{_TEMPLATE}|{_REGEX}"
        ),
        "go": _program("go", _SLASHES, f"{_DOUBLE}|{_SINGLE}|`[^`]*`"),
        "rs": _program("rust", _SLASHES, _RUST, "::"),
        "java kt kts scala groovy gradle": _program("jvm", _SLASHES, f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}"),
        "c h cc cpp cxx hpp": _program("c", _SLASHES, f"{_DOUBLE}|{_SINGLE}"),
        "cs": _program("c#", _SLASHES, f"{_DOUBLE}|{_SINGLE}"),
        "swift": _program("swift", _SLASHES, f"{_TRIPLE}|{_DOUBLE}"),
        "php": _program("php", _SLASHES, f"{_DOUBLE}|{_SINGLE}"),
        "rb rake gemspec": _program("ruby", _HASH, f"{_DOUBLE}|{_SINGLE}"),
        "yml yaml": _settings("yaml", parser=_parse_yaml),
        "toml": _settings("toml", parser=tomllib.loads),
        "ini cfg": _settings("ini", r"#[^\r\n]*|(?<![^\n]);[^\r\n]*", _parse_ini),
        "json": _settings("json", r"//[^\r\n]*", json.loads),
    }.items()
    for suffix in suffixes.split()
}
PROGRAMS = frozenset(language.name for language in _BY_SUFFIX.values() if language.code)


def language_of(path: str) -> Language:
    """Any other file is words and punctuation, in a language named after its suffix."""
    suffix = splitext(basename(path))[1][1:].lower()
    return _BY_SUFFIX.get(suffix) or _settings(f".{suffix}")
