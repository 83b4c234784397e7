"""Spelling is corrected in prose only. Other code, or another program, may rely on a name or a value."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.diffing import LinearMatcher
from bot.kernel.gate.refusal import Refusal
from bot.kernel.rewrite.places import PROSE
from bot.kernel.syntax import language_of, literals

MISSPELT = re.compile(r"\S ==> \w|` (?:should be|->) `|is a misspelling of|hook (?:codespell|typos) modified")
"""What spelling checkers say."""

_WORD = re.compile(r"\w+")
_NEAR = 80
"""How many characters on either side tell prose from a name."""


def respelt_names(change: Change) -> Iterator[Refusal]:
    """Each word outside prose that the change replaces with one spelt nearly alike."""
    for file in change:
        for start, old, new in _replaced_words(file):
            is_alike = old.lower() != new.lower() and LinearMatcher(old, new).ratio() >= 0.6
            if is_alike and not is_prose(file.path, file.before or "", start, start + len(old)):
                yield Refusal("behaviour", relied_on(old, file.path), file.path)


def relied_on(word: str, path: str) -> str:
    return f"{word} in {path} is a name or a value, which other code may rely on"


def _replaced_words(file: FileChange) -> Iterator[tuple[int, str, str]]:
    """The offset of each word that gives way to one other word, and the two words."""
    old, new = lines_of(file.before), lines_of(file.after)
    at = 0
    for tag, a, b, c, d in LinearMatcher(old, new).get_opcodes():
        text = "".join(old[a:b])
        if tag == "replace":
            found, written = list(_WORD.finditer(text)), _WORD.findall("".join(new[c:d]))
            words = [each[0] for each in found]
            for how, i, j, k, m in LinearMatcher(words, written).get_opcodes():
                if how == "replace":
                    pairs = zip(found[i:j], written[k:m], strict=False)
                    yield from ((at + each.start(), each[0], word) for each, word in pairs)
        at += len(text)


def is_prose(path: str, text: str, start: int, end: int) -> bool:
    """Whether this word is in a comment, a document or a sentence, and no part of a path or an address."""
    before = text[max(start - _NEAR, 0) : start].rpartition("\n")[2]
    after = text[end : end + _NEAR].partition("\n")[0]
    if re.search(r"(?:\S/|\w\.|[`$@{%])$|://\S*$", before) or re.match(r"/\S|\.\w|[`(=]", after):
        return False
    found = literals(path, text)
    index = bisect_right(found, start, key=lambda each: each.start) - 1
    literal = found[index] if index >= 0 and start < found[index].end else None
    if PROSE.search(path) or (literal and literal.kind == "comment"):
        return True
    if literal and text.startswith(('"""', "'''"), literal.start):
        return True
    in_sentence = re.search(r"\w[,.]? $", before) or re.match(r",? \w", after)
    return bool(in_sentence and (literal or not language_of(path).code))
