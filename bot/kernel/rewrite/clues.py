"""What a failure says about where its fix lies."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from bot.kernel.rewrite.missing import Missing, missing_in
from bot.kernel.rewrite.places import named_lines
from bot.kernel.signals.failure import Signal

_WORD = re.compile(r"-{0,2}\w+(?:[.+-]\w+)*")


def is_version(word: str) -> bool:
    return bool(re.fullmatch(r"v?\d+(\.\w+)*", word))


def is_distinctive(word: str) -> bool:
    """Whether a name is unlikely to mean two things: `trim_left` or `iteritems`, but not `append`."""
    return len(word) > 7 or bool(re.search(r"[A-Za-z0-9][_-][A-Za-z]|[a-z][A-Z]|^--\w", word))


def words_of(texts: Iterable[str]) -> frozenset[str]:
    """Each text, its words, and the parts of its dotted names."""
    words = {each for text in texts for each in (text, *_WORD.findall(text))}
    parts = {part for word in words if not is_version(word) for part in re.split(r"\.", word)}
    return frozenset(words | {part.lstrip("-") for part in parts if not part.isdigit()}) - {""}


@dataclass(frozen=True)
class Clues:
    symbols: frozenset[str]
    """The words that the signals single out."""
    said: frozenset[str]
    """Every word of their messages."""
    message: str
    evidence: str
    lines: dict[str, set[int]]
    """The files that they name, with the lines."""
    in_dependency: bool

    @classmethod
    def of(cls, signals: Collection[Signal], paths: Collection[str], evidence: str = "") -> "Clues":
        return cls(
            words_of(symbol for signal in signals for symbol in signal.symbols),
            words_of(word for signal in signals for word in _WORD.findall(signal.message)),
            "\n".join(signal.message for signal in signals),
            evidence,
            named_lines(signals, paths, evidence),
            bool(signals) and all(signal.in_dependency for signal in signals),
        )

    def calls_for_successor(self, names: Collection[str]) -> bool:
        """Whether a name is gone, or is deprecated in favour of one of these."""
        return bool(self.missing) or ("deprecat" in self.message.lower() and not self.said.isdisjoint(names))

    @cached_property
    def missing(self) -> list[Missing]:
        return list(filter(None, map(missing_in, self.message.split("\n"))))

    @cached_property
    def anchors(self) -> frozenset[str]:
        """The words that a rule must keep as they are."""
        return self.symbols | {word for word in self.said if is_distinctive(word) and not word.isalpha()}
