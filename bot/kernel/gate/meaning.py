"""What an assertion demands, apart from its layout, its message and the library that spells it."""

import re
from collections import Counter
from dataclasses import dataclass

from bot.kernel.gate.reported import Gone

TOKEN = re.compile(
    r"""(?:\b[a-zA-Z]{1,2})?"(?:[^"]*)"|\d[\w.]*(?:(?<=e)[-+]\d+)?|[A-Za-z_$][\w$]*|[=!]==?|[<>]=|&&|\|\||=>|->|\S"""
)
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-\d.]*[sdrfv]|\$?\{[^{}:\"]*(?::[\d.,<>^]*[a-z%]?)?\}")
CONSTANTS = {"True": "true", "False": "false", "None": "null", "nil": "null"}
SPELLINGS = {
    "==": "== === equal equals eq be isequalto equalto strictequal toequal strictequals dictequal listequal"
    " multilineequal tupleequal setequal sequenceequal deepequal deepstrictequal",
    "!=": "!= !== notequal notequals ne isnotequalto notstrictequal",
    "is": "is same",
    "is not": "isnot notsame",
    "in": "in",
    "not in": "notin",
    "<": "< less",
    "<=": "<= lessequal",
    ">": "> greater",
    ">=": ">= greaterequal",
    "true": " true ok istrue",
    "false": "false isfalse",
    "null": "isnone null nil isnull benull noerror",
    "not null": "isnotnone notnull notnil isnotnull",
    "raises": "raises raise raisesregex raisesregexp throw throws throwerror",
    "regex": "regex regexpmatches",
    "notregex": "notregex notregexpmatches",
    "countequal": "countequal itemsequal",
}
RELATIONS = {word: relation for relation, words in SPELLINGS.items() for word in words.split(" ")}
OPPOSITES = {"true": "false", "==": "!=", "is": "is not", "in": "not in", "null": "not null"}
OPPOSITES |= {after: before for before, after in OPPOSITES.items()}
MIRRORED = {"<": ">", "<=": ">="}
FILLER = re.compile(
    r"assert(?:ions|that)?|require|expect|should|failunless|^to|[_!.]|havebeen|(?<=^be)(?=called)"
)
SYNONYMS = {"becalled": "called", "lastcalled": "calledlast", "almostequals": "almostequal", "failif": "not"}
_BUILT_IN = "all any min max len abs round bool type set sorted not and or in"
_METHODS = "approx startswith endswith lower upper strip anything objectContaining"
JUDGING = {*_BUILT_IN.split(), *_METHODS.split()}
"""Functions that decide how values compare, so that renaming one changes the demand."""

Tokens = tuple[str, ...]


@dataclass(frozen=True)
class Meaning:
    relation: str
    operands: tuple[Tokens, ...]

    def is_kept_by(self, new: "Meaning", modules: frozenset[str], gone: Gone) -> bool:
        """Whether `new` demands the same. `modules` are the names that the file imports."""
        if self.relation != new.relation or len(self.operands) != len(new.operands):
            return self._is_migrated_to(new, gone)
        orders = [new.operands, new.operands[::-1]] if self.relation in ("==", "!=") else [new.operands]
        # The function of a bare condition is itself what is expected, as in `assert is_allowed(user)`.
        renames = self.relation not in ("true", "false", "raises", "given")
        return any(
            all(_is_same(a, b, modules, gone, renames) for a, b in zip(self.operands, order, strict=True))
            for order in orders
        )

    def _is_migrated_to(self, new: "Meaning", gone: Gone) -> bool:
        """A check that is gone, such as `has_key`, may become a comparison of the same values."""
        old_words, new_words = ([word for side in each.operands for word in side] for each in (self, new))
        negative = [bool(re.search(r"not|false|!=", each.relation)) for each in (self, new)]
        names = {name.replace("_", "").lower().removeprefix("assert") for name in gone}
        is_gone = self.relation in names - RELATIONS.keys() or (
            self.relation in ("true", "false") and bool(gone & ({*old_words} - {*new_words}))
        )
        return is_gone and negative[0] == negative[1] and not literals(old_words) - literals(new_words)


def meaning(name: str, operands: list[Tokens]) -> Meaning:
    """`name` is all that the assertion calls, such as `assertEqual` or `expect.not.toBe`."""
    word = "".join(FILLER.sub("", part) for part in name.lower().split("."))
    for old, new in SYNONYMS.items():
        word = word.replace(old, new)
    negated = word not in RELATIONS and word.startswith("not")
    word = word.removeprefix("not") if negated else word
    relation = RELATIONS.get(word, word)
    if relation in ("true", "false") and operands and not (operands[1:] and is_number(operands[1][0])):
        negated ^= relation == "false"
        relation, operands = _condition(operands[0])
    elif relation in OPPOSITES or relation[0] in "<>":
        count = 1 if "null" in relation else 2
        # Beyond its values, an assertion takes a message, or else a tolerance.
        operands = operands[:count] + [extra for extra in operands[count:] if not _is_message(extra)]
    relation, operands = _against_constant(relation, operands)
    if negated:
        relation = OPPOSITES.get(relation, f"not {relation}")
    if relation in MIRRORED:
        relation, operands = MIRRORED[relation], operands[::-1]
    return Meaning(relation, tuple(map(_unwrapped, operands)))


def _condition(words: Tokens) -> tuple[str, list[Tokens]]:
    words = _unwrapped(words)
    top = _outside_brackets(words)
    if not words or any(words[at] in ("and", "or", "&&", "||", "if") for at in top):
        return "true", [words]
    if words[0] in ("not", "!"):
        relation, operands = _condition(words[1:])
        return OPPOSITES.get(relation, f"not {relation}"), operands
    for at in top:
        for sign in (" ".join(words[at : at + 2]), words[at]):
            if sign in ("is not", "not in", "is", "in") or (sign in RELATIONS and not sign.isalpha()):
                return RELATIONS.get(sign, sign), [words[:at], words[at + len(sign.split()) :]]
    if words[:2] == ("isinstance", "(") and (
        commas := [at for at in _outside_brackets(words[2:]) if words[2 + at] == ","]
    ):
        return "isinstance", [words[2 : 2 + commas[0]], words[3 + commas[0] : -1]]
    return "true", [words]


def _against_constant(relation: str, operands: list[Tokens]) -> tuple[str, list[Tokens]]:
    """Linters turn `x == None` into `x is None`, and `x == True` into `x`."""
    if relation in ("==", "is", "!=", "is not") and len(operands) == 2:
        for value, other in (operands, operands[::-1]):
            if other in (("true",), ("false",), ("null",)):
                return other[0] if relation in ("==", "is") else OPPOSITES[other[0]], [value]
    return relation, operands


def _is_message(words: Tokens) -> bool:
    return words[0].startswith('"') or words[0] in ("msg", "message")


def _is_same(old: Tokens, new: Tokens, modules: frozenset[str], gone: Gone, renames: bool) -> bool:
    if old == new:
        return True
    (was, called), (now, calls) = _values(old, modules), _values(new, modules)
    if was == now and (called == calls or (renames and len(calls) == len(called) and bool(was))):
        return True
    if sorted(was + called) == sorted(now + calls) and literals(old) == literals(new) and called != calls:
        return True
    lost, came = literals(old) - literals(new), literals(new) - literals(old)
    replaced = {word for word in lost if word.strip('"') not in gone}
    judged = [Counter(word for word in side if word in JUDGING) for side in (old, new)]
    return (
        bool(gone & {word.strip('"') for word in old}) and not (replaced and came) and judged[0] == judged[1]
    )


def _values(words: Tokens, modules: frozenset[str]) -> tuple[list[str], list[str]]:
    """An operand's values and operators, and the functions that it calls, without modules or keywords."""
    values, called, in_module = [], [], False
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        if word in "().,":
            continue
        in_module = after == "." and (word in modules if before != "." else in_module and word.islower())
        if word.isidentifier() and after == "(" and word not in JUDGING:
            called.append(word.replace("_", "").lower())
        elif not in_module and not (after == "=" and word not in ("abs", "rel")) and word != "%":
            values.append(word.lower() if word in ("NaN", "Inf") else word)
    return values, called


def tokens(text: str) -> Tokens:
    """`text` has plain double quotes around each string, and none inside one."""
    words: list[str] = []
    for word in TOKEN.findall(text):
        if word.endswith('"') and len(word) > 1:
            word = PLACEHOLDER.sub("{}", word[word.index('"') :])
            joined = 2 if words[-1:] == ["+"] else 1
            if len(words) >= joined and words[-joined].startswith('"'):
                word = words[-joined][:-1] + word[1:]
                del words[-joined:]
        elif word in ")]}" and words[-1:] == [","]:
            words.pop()
        words.append(_number(word) if is_number(word) else CONSTANTS.get(word, word))
    return tuple(words)


def literals(words: Tokens | list[str]) -> Counter[str]:
    return Counter(word for word in words if word[0] == '"' or is_number(word) or word in ("true", "false"))


def is_number(word: str) -> bool:
    return word[0].isdigit()


def _number(word: str) -> str:
    plain = word.lower().replace("_", "").removesuffix("l")
    return plain.rstrip("0").rstrip(".") if re.fullmatch(r"\d+\.\d*", plain) else plain


def _unwrapped(words: Tokens) -> Tokens:
    while words[:1] == ("(",) and words[-1] == ")" and not _outside_brackets(words):
        words = words[1:-1]
    return words


def _outside_brackets(words: Tokens) -> list[int]:
    depth, found = 0, []
    for at, word in enumerate(words):
        depth += (word in "([{") - (word in ")]}")
        if not depth and word not in ")]}":
            found.append(at)
    return found
