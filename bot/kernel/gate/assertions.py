"""The assertions in a stretch of code that can still fail."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.kernel.gate.meaning import Meaning, literals, meaning, tokens
from bot.kernel.gate.source import (
    Source,
    arguments,
    block_end,
    closing,
    enclosing,
    indent,
    line_end,
    line_start,
    rest_of_line,
)
from bot.kernel.gate.suite import NEVER

ASSERTION = re.compile(
    r"""
      (?<!def\ )(?<!fn\ )(?<!void\ )(?<!func\ )(?<!function\ )(?<![\w$])(?:
        (?:assert|Assert|require|should)(?:\.\w+)+(?=\() | _?(?:debug_|prop_)?(?:assert|refute)\w*!?(?![\w.])
      | (?:ASSERT|EXPECT)_\w+ | fail(?:Unless|If)\w* | (?:eq_|ok_|raises|warns|deprecated_call|fail)(?=\()
      | (?:expect|Expect|verify)(?=\ ?[({]) | is_expected | should(?:_not)?\b(?=[.(\ ]\S) | (?:must|wont)_\w+
      | [tb]\.(?:Errorf?|Fatalf?|Fail|FailNow|is|not|true|false|truthy|ok|same|match|throws)(?=\()
      | t\.\w*[eE]quals?(?=\() | panic!
    ) | @Test\(expected | \#\[should_panic
    """,
    re.VERBOSE,
)
IMPORT = re.compile(r" *+(?:import|from|use|package)\b|.*\brequire\(")
CHAIN = re.compile(r"\s*+\.\w+")

LITERAL = r"""(?:-?[\d.]+|[Tt]rue|[Ff]alse|None|null|nil|undefined|[a-z]?"[^"]*"|\.\.\.)"""
CONSTANT = re.compile(rf"(?:{LITERAL}|not\b|is\b|[-+*=!<>()\[\] ])++")
ALWAYS = re.compile(
    r"(?:\bor|\|\||if False else) ?(?:[Tt]rue|1)\)*$|^\(*(?:[Tt]rue|1) ?(?:or\b|\|\|)|^len\(.*\) ?>= ?0$"
)
COMPARISON = re.compile(r" ?(?:={2,3}|[<>]=| is ) ?")

FAILS = re.compile(r"(?i)fail$|^panic|^[tb]\.(?:Error|Fatal|Fail)")
HANDLER = re.compile(r"[\s}]*+(?:except|catch|rescue)\b([^:{\n]*)")
CATCHES_FAILURE = re.compile(r"^[\s(]*(?:(?:=> )?[a-z_]+)?[\s)]*$|Assertion|\b(?:Base)?Exception\b|Throwable")
PASSES_IT_ON = re.compile(r"\b(?:raise|throw|fail|reject)\b|done\(\w|done\.fail")
SUPPRESSED = re.compile(
    r"\bwith .*(?:suppress|[rR]aises)\(.*(?:Assertion|\b(?:Base)?Exception\b)|\} *catch[^{]*\{ *\}"
)
INNER = re.compile(r" ++(?:async )?(?:def|function) ([a-z]\w*)\((?!self)")
RETURN = re.compile(r" *+return\b(?!.*\b(?:if|unless)\b)")
PROMISED = re.compile(r"\.(?:rejects|resolves)\b")
CONDITION = re.compile(r" *+(?:if|unless)\b")
OTHERWISE = re.compile(r"[\s}]*+(?:else|elif|elsif)\b")


@dataclass(frozen=True)
class Assertion:
    text: str
    meaning: Meaning
    conditions: int = 0
    """How many `if` statements and expected errors lie around it."""
    literals: Counter[str] = field(default_factory=Counter, compare=False)


def assertions(source: Source, start: int, end: int) -> Iterator[Assertion]:
    code, done = source.code, start
    for found in ASSERTION.finditer(code, start, end):
        line = code[line_start(code, found.start()) : found.start()]
        if found.start() < done or IMPORT.match(line) or (line.endswith(".") and found[0] == "expect"):
            continue
        done, name, spans = _statement(source, found)
        operands = [_uniform(source.bare[first:last]) for first, last in spans]
        blocks = [line_start(code, found.start()), *enclosing(code, found.start(), start)]
        heads = [
            line,
            rest_of_line(code, done),
            *(rest_of_line(code, at) for at in blocks[1:]),
        ]
        text = _uniform(source.bare[found.start() : done])
        if _unfinished(source, found, done) or _cannot_fail(found[0], operands):
            continue
        if any(NEVER.search(head) or SUPPRESSED.search(head) for head in heads):
            continue
        if any(_swallows(code, at) or _after_return(code, at) for at in blocks):
            continue
        unawaited = PROMISED.search(text) and not line.strip()
        if not (unawaited or text.endswith("rescue nil") or _never_called(code, blocks[1:-1], start, end)):
            values = [words for span in spans if (words := tokens(source.plain(*span))) not in ((), ("t",))]
            if FAILS.search(found[0]):
                # The demand of `if got != want { t.Errorf(...) }` lies in its condition.
                head = next((at for at in blocks if CONDITION.match(code, at)), found.start())
                name, values = "failIf", [tokens(_condition(source, head, found.start()))]
            around = sum(_one_sided(code, at) for at in blocks) + sum("aises(" in head for head in heads[2:])
            held = literals(tokens(source.plain(found.start(), done)))
            yield Assertion(text, meaning(name, values), around - (name == "failIf"), literals=held)


def _condition(source: Source, start: int, end: int) -> str:
    line = source.plain(start, min(line_end(source.code, start), end))
    return CONDITION.sub("", line, count=1).strip().rstrip("{:")


def statement_end(code: str, offset: int) -> int:
    return _unbracketed(code, offset)[0]


def _after_return(code: str, start: int) -> bool:
    above = code[max(start - 200, 0) : start].rstrip().rpartition("\n")[2]
    return bool(RETURN.match(above)) and indent(above, 0) == indent(code, start)


def _unfinished(source: Source, keyword: re.Match[str], end: int) -> bool:
    """A name that is not called, or an `expect` with no matcher."""
    if end == keyword.end():
        return source.language not in ("shell", "ruby") and keyword[0][0] not in "@#"
    if keyword[0] != "expect" or source.language != "script":
        return False
    return bool(
        re.fullmatch(r"(?:\.not)?(?:\.to[A-Z]\w*)?", source.code[closing(source.code, keyword.end()) : end])
    )


def _never_called(code: str, starts: list[int], first: int, last: int) -> bool:
    """Whether one of these lines defines an inner function that nothing names, and no decorator hooks up."""
    inner = (INNER.match(code, at) for at in starts if "@" not in code[line_start(code, at - 1) : at])
    return any(len(re.findall(rf"\b{name[1]}\b", code[first:last])) == 1 for name in inner if name)


def _statement(source: Source, keyword: re.Match[str]) -> tuple[int, str, list[tuple[int, int]]]:
    """Where an assertion ends, the names that it calls, and where the values are that it is given."""
    code, name, end = source.code, keyword[0], keyword.end()
    spans: list[tuple[int, int]] = []
    if name.startswith(("should", "must_", "wont_")):
        spans.append((line_start(code, end), keyword.start() - 1))
    if (
        code[end : end + 1] == " "
        and source.language != "ruby"
        and not re.match(r" +[=,]", code[end : end + 4])
    ):
        end, spans = _unbracketed(code, end)
        spans = spans[:1] if name == "assert" else spans
    while code[end : end + 1] == "(" or CHAIN.match(code, end):
        if link := CHAIN.match(code, end):
            name, end = name + link[0].strip(), link.end()
        else:
            spans, end = spans + arguments(code, end), closing(code, end)
    if source.language == "ruby" and code[end : end + 1] == " ":
        if matcher := re.compile(r" (==|eq|be\w*)(?=[ (])").match(code, end):
            name, end = f"{name}.{matcher[1]}", matcher.end()
        end, more = _unbracketed(code, end)
        spans += more
    elif name == "assert" and code.startswith("(", keyword.end()) and source.language == "python":
        end, spans = _unbracketed(code, keyword.end())
        spans = spans[:1]
    return end, name, spans


def _unbracketed(code: str, offset: int) -> tuple[int, list[tuple[int, int]]]:
    """For a statement such as Python's `assert a, b`."""
    cuts, end = [offset], offset
    stop = re.compile(r"[(\[{,;]|(?<![\\+=])\n(?! *+\+)| (?:if|unless) (?!.*\belse\b)|\Z")
    while (mark := stop.search(code, end)) and mark[0] in ("(", "[", "{", ","):
        cuts += [mark.end()] if mark[0] == "," else []
        end = mark.end() if mark[0] == "," else closing(code, mark.start())
    end = mark.start() if mark else end
    spans = zip(cuts, [*(cut - 1 for cut in cuts[1:]), end], strict=True)
    return end, [(first, last) for first, last in spans if code[first:last].strip()]


def _uniform(text: str) -> str:
    spaced = " ".join(text.replace("'", '"').replace("\\\n", " ").split())
    return re.sub(r",? ?(?=[)\]}])|(?<=[(\[{]) ", "", spaced)


def _cannot_fail(keyword: str, operands: list[str]) -> bool:
    if FAILS.search(keyword):
        return False
    values = [re.sub(r"^(?:eq|be|eql)\b ?", "", value) for value in operands if value != "t"]
    if not values or (keyword.rstrip("!") == "assert" and values[0].lower() in ("false", "0")):
        return False
    sides = COMPARISON.split(values[0])
    mirrored = any(len(pair) > 1 and pair[0] == pair[1] for pair in (sides, values))
    a_tuple = keyword == "assert" and re.fullmatch(r'\(.*, f?"[^"]*"\)', values[0])
    return mirrored or bool(a_tuple or ALWAYS.search(values[0])) or all(map(CONSTANT.fullmatch, values))


def _swallows(code: str, start: int) -> bool:
    """Whether the block at `start` is a `try` that catches a failed assertion and carries on."""
    if not re.compile(r" *+(?:try|begin)\b").match(code, start):
        return False
    end = block_end(code, start)
    while handler := HANDLER.match(code, end):
        end = block_end(code, handler.end() - 1)
        if CATCHES_FAILURE.search(handler[1]):
            return not PASSES_IT_ON.search(code, handler.end(), end)
    return False


def _one_sided(code: str, start: int) -> bool:
    if not CONDITION.match(code, start):
        return False
    otherwise = OTHERWISE.match(code, block_end(code, start))
    return not (otherwise and ASSERTION.search(code, otherwise.end(), block_end(code, otherwise.end())))
