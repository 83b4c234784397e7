"""The kinds of file that Evo can read: by a grammar where it has one, and by a lexer elsewhere."""

import configparser
import json
import re
import symtable
import tomllib
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from posixpath import basename, splitext

import yaml

from bot.kernel.syntax.grammars.go import GO
from bot.kernel.syntax.grammars.grammar import Grammar
from bot.kernel.syntax.grammars.java import JAVA
from bot.kernel.syntax.grammars.javascript import JAVASCRIPT
from bot.kernel.syntax.grammars.python import PYTHON
from bot.kernel.syntax.grammars.rust import RUST

PAIRS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(PAIRS.values())
DOTS = frozenset({".", "::"})

_QUOTED = r"""(?<!\\)"(?:[^"\\\n]|\\[\s\S])*+"|(?<!\\)'(?:[^'\\\n]|\\[\s\S])*+'"""
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)' + r"|'''[\s\S]*?(?:'''|\Z)"
_SLASHES, _HASH = r"//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)", r"#[^\r\n]*"
_RUBY = rf"{_HASH}|(?m:^=begin[\s\S]*?(?:^=end|\Z)|^__END__\r?$[\s\S]*)"
_CODE = (
    r"(?P<number>\d\w*(?:\.\d\w*)?)|(?P<name>[\w$]+)"
    r"|(?P<op>[=!]==?|[-+*/|&<>:]=|[=-]>|::|\.\.[.=]?|&&|\|\||\*\*|[^\s\ufeff])"
)
_WORD = r"(?:(?<![\w-])--?)?\w++(?:[.+-]\w++)*+"


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    """A rule learned in one file holds in every file whose language has the same name."""
    code: bool
    comment: str = "(?!)"
    string: str = _QUOTED
    """Two patterns, for languages that have no grammar."""
    grammar: Grammar | None = None
    parser: str = ""
    """What ast-grep calls the grammar."""
    checker: Callable[[str], object] | None = None
    """The language's own parser, which raises on text that is not well formed."""
    dot: str = "."
    """What joins the parts of an imported name."""

    @property
    def lexer(self) -> re.Pattern[str]:
        """With a grammar, it is given only the text between strings and comments.

        In settings, a quoted word means what the bare word does, and a word may hold dots and hyphens.
        """
        if self.grammar:
            return _compiled(_CODE)
        if self.code:
            return _compiled(f"(?P<comment>{self.comment})|(?P<string>{self.string})|{_CODE}")
        word = f"""{_WORD}|"{_WORD}"|'{_WORD}'"""
        return _compiled(rf"(?P<comment>(?<!\S)(?:{self.comment}))|(?P<name>{word})|(?P<op>[^\s\ufeff])")

    @property
    def literals(self) -> re.Pattern[str]:
        comment = self.comment if self.code else rf"(?<!\S)(?:{self.comment})"
        return _compiled(f"(?P<comment>{comment})|(?P<string>{self.string})")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _check_python(text: str) -> object:
    """This parses as `ast.parse` does, without the cost of making a Python object of each node."""
    with warnings.catch_warnings(action="ignore"):
        return symtable.symtable(text.encode(errors="replace").decode(), "", "exec")


def _check_yaml(text: str) -> object:
    return list(yaml.parse(text, Loader=yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader))


def _check_ini(text: str) -> None:
    configparser.RawConfigParser(allow_no_value=True).read_string(text)


MALFORMED = (SyntaxError, ValueError, RecursionError, MemoryError, yaml.YAMLError, configparser.Error)
"""What a checker raises."""

PLAIN = Language("plain", False)
"""The inside of a string or a comment."""

_BY_SUFFIX = {
    suffix: language
    for suffixes, language in {
        "py pyi pyx": Language("python", True, grammar=PYTHON, parser="python", checker=_check_python),
        "js jsx mjs cjs tsx": Language("javascript", True, grammar=JAVASCRIPT, parser="tsx"),
        "ts mts cts": Language("javascript", True, grammar=JAVASCRIPT, parser="typescript"),
        "go": Language("go", True, grammar=GO, parser="go"),
        "rs": Language("rust", True, grammar=RUST, parser="rust", dot="::"),
        "java": Language("java", True, grammar=JAVA, parser="java"),
        "kt kts scala groovy gradle": Language("jvm", True, _SLASHES, f"{_TRIPLE}|{_QUOTED}"),
        "vue svelte": Language("component", True, _SLASHES, rf"`(?:[^`\\]|\\[\s\S])*+`|{_QUOTED}"),
        "c h cc cpp cxx hpp": Language("c", True, _SLASHES),
        "cs": Language("c#", True, _SLASHES),
        "swift": Language("swift", True, _SLASHES, f"{_TRIPLE}|{_QUOTED}"),
        "php": Language("php", True, _SLASHES),
        "rb rake gemspec": Language("ruby", True, _RUBY),
        "yml yaml": Language("yaml", False, _HASH, checker=_check_yaml),
        "toml": Language("toml", False, _HASH, checker=tomllib.loads),
        "ini cfg": Language("ini", False, rf"{_HASH}|(?<![^\n]);[^\r\n]*", checker=_check_ini),
        "json": Language("json", False, r"//[^\r\n]*", checker=json.loads),
        "jsonc json5": Language("jsonc", False, _SLASHES),
        "xml": Language("xml", False, r"<!--[\s\S]*?(?:-->|\Z)"),
    }.items()
    for suffix in suffixes.split()
}
PROGRAMS = {language.name: language for language in reversed(_BY_SUFFIX.values()) if language.code}
"""The programming languages, by name."""


def language_of(path: str) -> Language:
    """Any other file is words and punctuation, in a language named after its suffix."""
    suffix = splitext(basename(path))[1][1:].lower()
    return _BY_SUFFIX.get(suffix) or _words(suffix)


@cache
def _words(suffix: str) -> Language:
    return Language(f".{suffix}", False, _HASH)
