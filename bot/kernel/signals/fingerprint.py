"""What stays the same when a cause returns: its words, codes, symbols and versions."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

from bot.kernel.signals import wordings
from bot.kernel.signals.rule import Finding

_SOURCE = r"(?:pyi?|[cm]?[jt]sx?|vue|go|rs|java|kts?|scala|rb|php|cs|swift|c(?:pp|c|xx)?)"
_ADVICE = re.compile(
    r"(?:[.!;]|(?<=[)'`]))\s+(?:Did you mean|Perhaps you|Please|Learn more|See |Use |Try |Consider|For more"
    r"|To (?:avoid|fix|resolve|silence)|You (?:can|may|should)|Check |Visit ).*"
    r'|; maybe "\w+"(?:,? (?:or )?"\w+")*\?'
)
_AFTER_DEPRECATION = re.compile(r"(\bdeprecated\b(?! version).*?)(?:\.\s|: [A-Z]).*")
_QUOTES = re.compile(r"[`\"\u2018\u2019\u201c\u201d]")
_VARYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (_QUOTES.pattern, "'"),
        (r"\\+", "/"),
        (r"[\x80-\xff\u2000-\u2bff\ufffd]", ""),
        (r"\b(\w+://)(?:[^\s/@]+@)?([^\s'?]*)[^\s']*", r"url:\2"),
        (r" \((?:(?:[A-Za-z]:)?/[^()]*|[^\s()]+\." + _SOURCE + r"|unknown location)\)", ""),
        (rf"(?<![^\s(\[])(?:[^\s'(\[]*/[^\s'/]+\.{_SOURCE}\b|[\w.-]+\.{_SOURCE}(?=:\d))(?::\d+)*", "<file>"),
        (r"(?<![^\s'(\[=])(?:[A-Za-z]:|~)?/(?:[^\s'/]+/)+", ""),
        (r"(?<![^\s'(\[=])(?:[\w.-]+/)+(?=[\w.-]+\.[a-z]{1,5}(?![\w/@]))", ""),
        (r"^ ?[\w.-]+\.[a-z]{1,9}:\d+(?::\d+)?(?=[: ])", "<file>"),
        (r"\b(?:tmp|temp)[\w.-]{6,}", "<temporary>"),
        (r"\b(?:\d{4}/\d\d/\d\d|[A-Z][a-z]{2} +\d\d?) (?=\d\d:\d\d:\d\d)", ""),
        (r"\d{4}-\d\d-\d\d[T _][\d:_.,]+Z?|\b\d\d?:\d\d:\d\d[\d.,]*", "<time>"),
        (r"(?<=[\w;])@[0-9a-f]{4,8}\b(?![.-]\w)", "@<id>"),
        (r"(?<=\bat )0x[0-9a-fA-F]+", "<id>"),
        (r"\$\$Lambda[$/][\w/$]+|\$Proxy\d+|\$MockitoMock\$\w+|(?<=goroutine )\d+", "<id>"),
        (r"\[[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*\](?::\d+)?|(?<![\w:])::1:\d+", "<address>"),
        (r"\('(?:[\d.]{7,15}|::1?|localhost)', \d+(?:, \d+)*\)", "<address>"),
        (r"(?:(?<=addr=)|(?<=host=))[\d.]{7,15}(?::\d+)?", "<address>"),
        (r"(?i)\b0x[0-9a-f]{5,}|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
        (r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b|(?<![\w.])\d{7,}\b", "<id>"),
        (r"\b(?=(?:[A-Z]*\d){2})[A-Z\d]{16,}\b|\b[0-9A-F]{4,}(?::[0-9A-F]{4,}){3,}\b", "<id>"),
        (r"(?<![\w.=@<-])(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?\b|\blocalhost:\d+", "<address>"),
        (r"(?<![\w.])\d[\d.]*(?:m\d[\d.]*)? ?(?:[mnuµ]?s|secs?|seconds?|minutes?|[kKMG]i?B)\b", "<amount>"),
        (r"(?i)\b(line|column|col|position|offset|pid|port|process|attempt|seed|id)[ =:]+\d+", r"\1"),
        (r"(\.[A-Za-z]+):\d+(?::\d+)?(?![\d.])", r"\1"),
        (r"\b(?i:ubuntu|macos|windows)[ -](?:latest|[\d.]*\d)\b", "<runner>"),
        (r"\(\d+ > \d+[a-z ]*\)|\[Expected: \d+; Actual: \d+\]", ""),
        (r"(?<=') (?:method|function)(?= is deprecated)", ""),
        (r"read property ('[^']*') of (undefined|null)", r"read properties of \2 (reading \1)"),
        (r"(?<=does not exist on type )''[^']*''", "'string'"),
        (r"\s+", " "),
    )
]
_COUNT = re.compile(
    r"(?<![\w.])\d[\d.,]*(?=%| (?:B|bytes|out of|times|attempts|\w+\(s\)|errors?|warnings?|tests?|files?"
    r"|problems?|issues?|violations?|vulnerabilit\w+)(?!\w))"
)
_STOCK_WORDS = re.compile(
    r"(?i)\b(?:\w*(?:assert|expect|error|exception)\w*|not|is|in|to|be|but|was|got|want|true|false|none|null|nil"
    r"|undefined|received?|actual|left|right|fail\w*|values?|object|equal\w*|to[A-Z]\w+|strictly|deeply|java|lang"
    r"|panic|runtime|invalid|memory|address|or|pointer|dereference|should)\b|[\W\d_]"
)
_SYMBOL = re.compile(
    r"""(?<!\w)[`'"\u2018](?P<quoted>[^`'"\u2018\u2019]{1,120})[`'"\u2019]
    | (?<![\w./@-])(?P<package>@?[A-Za-z][\w./-]*)(?:@|==)(?P<release>v?\d[\w.-]*\w|v?\d)
    | (?<![\w./-])(?P<name>[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w+)+(?![\w/]) | [A-Za-z_]\w*(?=\(\))
        | [A-Za-z]\w*_\w+ | v?\d+(?:\.\d+)+)
    | (?:undefined:\ |^(?=\w+\ is\ not\ (?:defined|a\ function)))(?P<missing>[\w.]+)""",
    re.VERBOSE,
)


def of_finding(finding: Finding) -> str:
    """The tool is left out, since one cause may surface through several."""
    plain = _QUOTES.sub("'", f"{finding.code or ''} {gist(finding.message)}").strip()
    identity = finding.identity or wordings.common(plain)
    if not finding.identity and is_stock(finding.message):
        identity += f" {_particulars(finding)}"
    # A script's complaint counts what it found. In an assertion, the numbers are the point.
    return _hash(
        _steady(_COUNT.sub("0", identity) if finding.tool == "log" and not finding.code else identity)
    )


def of_failure(causes: Iterable[str], excerpt: str) -> str:
    """Parallel tests report in any order. A failure with one cause shares that cause's fingerprint."""
    distinct = sorted(set(causes))
    return distinct[0] if len(distinct) == 1 else _hash(" ".join(distinct) or _steady(excerpt))


def is_stock(message: str) -> bool:
    """Whether a message has only numbers and the words that any failed assertion or crash has."""
    return not _STOCK_WORDS.sub("", message)


def gist(message: str) -> str:
    """Without the advice that tools append, and reword from release to release."""
    short = _ADVICE.sub("", _AFTER_DEPRECATION.sub(r"\1", message)).rstrip(" .")
    # After "This function is deprecated.", only the advice says which.
    return short if _SYMBOL.search(short) or not _SYMBOL.search(message) else message.rstrip(" .")


def symbols(finding: Finding) -> tuple[str, ...]:
    message = re.sub(r"\b\w+://\S+| \([^\s()]*/[^()]*\)", "", gist(finding.message))
    named = [part for found in _SYMBOL.finditer(message) for part in found.groups() if part]
    return tuple(dict.fromkeys(finding.symbols or named))[:10]


def _particulars(finding: Finding) -> str:
    """`assert False` says nothing of its cause. The statement does, or at worst the name of its file."""
    if finding.statement or re.search(r"\d", finding.message) or not finding.frames:
        return finding.statement or ""
    return PurePosixPath(finding.frames[0].file).stem


def _steady(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    for pattern, replacement in _VARYING:
        text = pattern.sub(replacement, text)
    return text.strip(" .:")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
