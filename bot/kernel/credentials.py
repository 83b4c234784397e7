"""Finds the values that a text gives to names such as `DB_PASSWORD`, whatever their characters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Kind = Literal["code", "settings", "log"]
"""In code a bare word is a variable, and in settings it is a value. A log may quote either."""

CANDIDATE = re.compile(
    r"(?i)(?<![\w-])(?=[\w-]{0,60}?(?:pass|pw|secret|token|key|cred|cookie|auth|salt|pepper|session))[\w-]{1,99}+"
)
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
SECRET = re.compile(
    r"pass(?:word|wd|phrase|code)s?\b|\b(?:db|ftp|smtp|store|key)?pass\b|\bpwd?\b|secrets?\b|token\b"
    r"|\b(?:credentials?|creds|salt|pepper|session ?id)\b|(?:cookie|auth)$"
    r"|(?:api|access|private|secret|account|signing|node|auth|encryption|licen[cs]e|master|app|client"
    r"|consumer|deploy|ssh|subscription|hmac|jwt|aes) ?keys?\b"
)
ABOUT_A_SECRET = re.compile(
    r" (?:file|path|dir|url|uri|endpoint|name|names|field|label|len|length|min|max|size|count|type|kind|id"
    r"|expiry|expires|lifetime|timeout|ttl|age|header|prefix|env|var|regex|re|pattern|validators|hashers"
    r"|backend|class|model|error|message|text|template|reset|required|enabled|rounds|ref|manager|version)\b"
)
NO_SECRET = re.compile(
    r"^(?:pass|auth|secrets|id token|persist credentials)$"
    r"|\b(?:first|second|last|next|one|render|compiler) pass"
    r"|\b(?:[be]os|pad|unk|sep|cls|mask) token"
    r"|\b(?:cache|storage|primary|foreign|sort|partition|lookup|public|state|config|meta|index|query) key$"
)

STRING = re.compile(
    r"""(?<!\w)[a-zA-Z@]{0,2}(?P<quote>\"{3}|'{3}|\\?["'`])
    (?P<value>(?<=\"{3}|'{3})(?s:.){0,8000}? | (?:\\.|[^\\\n]){0,4000}?)(?P=quote)""",
    re.VERBOSE,
)
SIGN = re.compile(
    r"""(?:\\?["'`])?\]?(?:(?::\ ?[\w.&'\[\]|\ ]{1,40}?|\ string|\[\d*\])(?=\ ?=\ ?\w?["'`]))?
    (?P<sign>[ \t]{0,40}(?:=>|[:?]=|={1,3}|:(?!:)|\|\||\?\?)[ \t]{0,40})""",
    re.VERBOSE,
)
BEFORE_A_STRING = re.compile(r"""["'],\s{0,40}(?:default ?= ?)?|["'][)\]] (?:or|\|\|) |["'] value=|\(| +""")
OPENS = re.compile(r"(?:[\w.]{1,60}\(|[(\[]|\\?(?=\r?\n))\s*+")
BETWEEN_STRINGS = re.compile(r"[\s,+\\]*+(?:default ?= ?)?")
ELSEWHERE = re.compile(
    r""">(?P<element>[^<\n]{1,4000})</
    | ["']?\r?\n[ \t]*+value:\ ["']?(?P<entry>[^\r\n]*[^\s"'])
    | :\ [|>][-+]?\r?\n(?P<block>(?P<indent>\ ++).*(?:\n(?P=indent).*)*)""",
    re.VERBOSE,
)
SPACED = re.compile(r"(?:\bENV |\blogin \S+\s+|\bconfig(?:ure)? set \S*)$")
REFERENCE = re.compile(
    r"(?:\$\{\{.*\}\}|\$\{[\w.:?-]*\}|\$\(.*\)|\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\{\{.*\}\}|\{[\w.]*\}|%\(\w+\)s|%\w+%|%s"
    r"|<[\w .-]+>|\*+|\[redacted\]"
    r"|[\^~<>=v]{0,2}\d{1,4}(?:\.[\dx*]{1,4}){1,3}(?:-[a-z.\d]+)?|\W{0,3}"
    r"|(?i:none|null|nil|true|false|yes|no|read|write|inherit))[\W]{0,3}"
)
EXPRESSION = re.compile(
    r"""(?:[A-Za-z_][\w.]*+(?:[(\[](?:["'].*|[\w.,=()\[\]]*[)\],]|[a-z_.]*))
    | (?:[a-z_]+\.)+[A-Za-z_]+
    | (?i:(?:[a-z]+_)*(?:password|token|secret|key|credential|cookie|auth)s?
    | string|bytes|final|\w*str|await|new)
    )(?:[,;:)\]].*)?""",
    re.VERBOSE,
)
NEXT_WORD = re.compile(r" +((?!-|\[redacted)\S{4,})")
FILLER = re.compile(r"[\"'`)\]},;]+$")


@dataclass(frozen=True)
class Credential:
    name: str
    start: int
    end: int
    literal: bool
    """Whether it is certainly a value, as it is in quotes or set like an environment variable."""


def credentials(text: str, kind: Kind = "log") -> Iterator[Credential]:
    """Each value of a secret's name, in order. A reference such as `${TOKEN}` is none, nor is a version."""
    done = 0
    for name in CANDIDATE.finditer(text):
        if name.start() < done or not names_a_secret(name[0]):
            continue
        for start, done, literal in _values(text, name, kind):
            if not REFERENCE.fullmatch(text, start, done):
                yield Credential(name[0], start, done, literal)


@lru_cache(maxsize=1024)
def names_a_secret(name: str) -> bool:
    """Whether a name holds a secret: `DB_PASSWORD_PROD` does, `PASSWORD_FILE` and `CACHE_KEY` do not."""
    words = " ".join(WORD.findall(name)).lower()
    found = SECRET.search(words) or (name.isupper() and re.search(r" key\b", words))
    if name in ("_auth", "AUTH"):
        return True
    return bool(
        found
        and name != "PWD"
        and not NO_SECRET.search(words)
        and not ABOUT_A_SECRET.search(words, found.end())
    )


def _values(text: str, name: re.Match[str], kind: Kind) -> Iterator[tuple[int, int, bool]]:
    before = text[max(name.start() - 200, 0) : name.start()].rpartition("\n")[2]
    if (found := ELSEWHERE.match(text, name.end())) and not before.endswith("/"):
        yield *found.span(found.lastgroup or 0), True
    elif sign := SIGN.match(text, name.end()):
        is_prose = sign["sign"] == ": " and bool(
            re.search(r"(?i)(?:unexpected|invalid|unknown|expected) $", before)
        )
        strings = list(_strings(text, sign.end()))
        if strings and not is_prose and not _ends_a_string(before, sign):
            yield from strings
        elif not is_prose and (end := _bare_end(text, name[0], sign, before, kind)):
            yield sign.end(), end, name[0].isupper() or kind == "settings"
    elif (lead := BEFORE_A_STRING.match(text, name.end())) and (string := STRING.match(text, lead.end())):
        if _takes_a_value(name[0], before, lead[0]) and not _names_a_variable(string["value"]):
            yield *string.span("value"), True
    elif (word := NEXT_WORD.match(text, name.end())) and _is_argument(name[0], before, word[1]):
        yield word.start(1), word.start(1) + len(FILLER.sub("", word[1])), False


def _is_argument(name: str, before: str, word: str) -> bool:
    """Tells `--token a1b2` from "--token is required"."""
    if name.startswith("--"):
        return not word.isalpha() or ("pass" in name and word not in ("option", "flag", "must", "requires"))
    return bool(SPACED.search(before))


def _names_a_variable(value: str) -> bool:
    """Whether a string is a secret's name and not its value, as in `getenv("DB_PASSWORD")`."""
    return bool(re.fullmatch(r"[A-Z_]+|[a-z_-]+", value)) and names_a_secret(value)


def _takes_a_value(name: str, before: str, lead: str) -> bool:
    """Tells `getenv("TOKEN", "x")` and `setPassword("x")` from a list of names and from prose."""
    if lead == "(":
        return name.startswith(("set", "with"))
    if lead.isspace():
        return name.startswith("--") or bool(SPACED.search(before)) or before.endswith("#define ")
    return "," not in lead or name.startswith("--") or bool(re.search(r"\(\s*[\"']$", before))


def _ends_a_string(before: str, sign: re.Match[str]) -> bool:
    """Whether the next quote closes a string, as in `input("Password: ")`."""
    quote = sign.string[sign.end() : sign.end() + 1]
    return quote in "\"'" and quote not in sign[0] and before.count(quote) % 2 == 1


def _strings(text: str, at: int) -> Iterator[tuple[int, int, bool]]:
    """The string at `at`, or the run of strings that a bracket or a call there begins with."""
    opening = OPENS.match(text, at)
    at = opening.end() if opening else at
    looks_up = bool(opening and re.search(r"(?i)env|get|config|input|fetch|pop|open|read", opening[0]))
    while string := STRING.match(text, at):
        if not looks_up:
            yield *string.span("value"), True
        between = BETWEEN_STRINGS.match(text, string.end())
        if not between or not (opening or re.search(r"[+\\]", between[0])):
            return
        at, looks_up = between.end(), False


def _bare_end(text: str, name: str, sign: re.Match[str], before: str, kind: Kind) -> int | None:
    """Where a value without quotes ends, unless it is code or prose."""
    start, joined = sign.end(), sign["sign"] == "="
    line = text[start : start + 4000].partition("\n")[0].partition(" #")[0].rstrip()
    if not line or sign["sign"].strip() not in ("=", ":", ":=", "?=") or REFERENCE.fullmatch(line):
        return None
    quote = next((mark for mark in "\"'" if (before + sign[0]).count(mark) % 2), None)
    if kind == "code" and not quote and not re.search(r"#|//", before):
        return None
    starts_line = re.fullmatch(r"[\s#-]*(?:export )?[\w.]*", before)
    if starts_line and (kind == "settings" or (joined and name.isupper() and kind == "log" and not before)):
        return None if line[0] in "{[" and line[-1] in "{[]}," else start + len(line)
    if quote and quote in line and (kind == "code" or name.lower().endswith("cookie")):
        line = line.partition(quote)[0]
    word = line if name.lower().endswith("cookie") and "=" in line else line.partition(" ")[0]
    if EXPRESSION.fullmatch(word) or word.startswith(("${", "{{", "[redacted]")):
        return None
    is_setting = joined or (sign["sign"] == ": " and (name.isupper() or "pass" in name.lower()))
    is_opaque = len(word) >= 8 and re.search(r"\d|^[A-Za-z+/]{24}", word)
    return start + len(FILLER.sub("", word)) if (is_setting and len(word) >= 4) or is_opaque else None
