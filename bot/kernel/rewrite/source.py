"""A file as tokens, with its imported names spelled out in full.

`np.float`, `numpy.float` and a `float` imported from numpy are the same tokens, so one rule finds them all.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from bot.kernel.syntax.imports import DIALECTS, Import, Path, Statement
from bot.kernel.syntax.languages import CLOSERS, PAIRS, Language
from bot.kernel.syntax.lines import indent_of, line_around
from bot.kernel.syntax.lists import Span

DOTS = frozenset({".", "::"})
DEFINERS = frozenset({"def", "class", "func", "function", "fn", "const", "let", "var", "as", "for", "struct"})
_CONTROL = "assert await case defer del elif else except for go if match raise return throw while with yield"
_JOINING = "and async dyn from impl in instanceof is lambda mut new not of or range typeof"
KEYWORDS = DEFINERS | {*_CONTROL.split(), *_JOINING.split()}
CONSTANTS = frozenset({"None", "True", "False", "null", "undefined", "nil", "true", "false"})


class Token(NamedTuple):
    kind: str
    """`name`, `number`, `string`, `op`, or `root`: the module that an imported name starts from."""
    value: str
    start: int
    end: int
    line: int

    @property
    def key(self) -> tuple[bool, str]:
        return self.kind == "root", self.value


class Source:
    """Comments, import statements and trailing commas are not among the tokens: they lie in the gaps."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text, language
        scanned = list(language.scan(text))
        self.comments: list[Span] = [(start, end) for kind, start, end in scanned if kind == "comment"]
        self.statements = self._statements({start for _, start, _ in scanned})
        self.imports = [item.imported for statement in self.statements for item in statement.items]
        self.origin: dict[int, Import] = {}
        """The import behind each root token."""
        self.tokens = self._spelled_out(list(self._plain(scanned)))
        self.mate, self.parent = self._brackets()

    def _statements(self, starts: set[int]) -> list[Statement]:
        if (dialect := DIALECTS.get(self.language.name)) is None:
            return []
        pieces, at = [], 0
        for start, end in self.comments:
            pieces += [self.text[at:start], " " * (end - start)]
            at = end
        return [each for each in dialect.read("".join(pieces) + self.text[at:]) if each.start in starts]

    def _plain(self, scanned: list[tuple[str, int, int]]) -> Iterator[Token]:
        text, code = self.text, self.language.code
        breaks = [found.start() for found in re.finditer("\n", text)]
        bounds = [at for statement in self.statements for at in (statement.start, statement.end)]
        for kind, start, end in scanned:
            if kind != "comment" and not bisect_right(bounds, start) % 2:
                value = text[start:end]
                if kind == "string" or not code:
                    value = value.strip("'\"") if kind == "name" else value.replace("'", '"')
                yield Token(kind, value, start, end, bisect_right(breaks, start) + 1)

    def _spelled_out(self, plain: list[Token]) -> list[Token]:
        # The first import of a name counts: later ones are fallbacks for old versions.
        bound = {imported.head: imported for imported in reversed(self.imports)}
        hidden = list(_hidden(self.text, plain, bound)) if bound and self.language.name == "python" else []
        tokens: list[Token] = []
        for token, following in zip(plain, [*(token.value for token in plain[1:]), ""], strict=False):
            free = token.kind == "name" and not (tokens and tokens[-1].value in DOTS)
            if token.value == "," and following in CLOSERS:
                continue
            imported_here = free and token.value in bound and following != "="
            if imported_here and not any(token.value == name and token.start in at for name, at in hidden):
                self.origin[len(tokens)] = imported = bound[token.value]
                root, *rest = imported.head_path
                tokens.append(token._replace(kind="root", value=root))
                for name in rest:
                    tokens += [token._replace(kind="op", value=self.language.dot), token._replace(value=name)]
            elif free and following == self.language.dot == "::" and token.value.islower():
                tokens.append(token._replace(kind="root"))
            else:
                tokens.append(token)
        return tokens

    def _brackets(self) -> tuple[dict[int, int], list[int]]:
        """Each bracket's mate, and each token's enclosing bracket or -1. In settings, quotes pair too."""
        mate: dict[int, int] = {}
        parent, stack, tokens = [], [-1], self.tokens
        for at, token in enumerate(tokens):
            quote = token.value == '"' and not self.language.code
            while stack[-1] >= 0 and tokens[stack[-1]].value == '"' and tokens[stack[-1]].line < token.line:
                stack.pop()
            top = tokens[stack[-1]] if stack[-1] >= 0 else None
            if top and (
                PAIRS.get(top.value) == token.value or (quote and self.raw(stack[-1]) == self.raw(at))
            ):
                mate[at] = stack.pop()
                mate[mate[at]] = at
            parent.append(stack[-1])
            if at not in mate and (token.value in PAIRS or (quote and not (top and top.value == '"'))):
                stack.append(at)
        return mate, parent

    @property
    def top_imports(self) -> list[Import]:
        """Those that the whole file can use."""
        return [item.imported for each in self.statements if self.is_top(each) for item in each.items]

    def is_top(self, statement: Statement) -> bool:
        first = line_around(self.text, statement.start, statement.start)[0]
        return self.language.name == "go" or first == statement.start

    @cached_property
    def places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, token in enumerate(self.tokens):
            places.setdefault(token.value, []).append(at)
        return places

    @cached_property
    def defined(self) -> set[str]:
        """The file's own functions, variables and parameters, as far as tokens tell."""
        return {
            token.value for at, token in enumerate(self.tokens) if token.kind == "name" and self._defines(at)
        }

    def _defines(self, at: int) -> bool:
        before, opener = self.value(at - 1), self.parent[at]
        if before in DOTS or not self.language.code:
            return False
        parameter = before in ("(", ",") and self.value(opener) == "(" and self.value(opener - 2) in DEFINERS
        assigned = self.value(at + 1) in ("=", ":=") and self.value(opener) != "("
        return before in DEFINERS or parameter or assigned

    def value(self, at: int) -> str:
        return self.tokens[at].value if 0 <= at < len(self.tokens) else ""

    def raw(self, start: int, end: int | None = None) -> str:
        """The text of the tokens `start:end`, or of one token."""
        last = start if end is None else end - 1
        return self.text[self.tokens[start].start : self.tokens[last].end] if last >= start else ""

    def gap(self, at: int) -> str:
        return self.text[self.tokens[at - 1].end : self.tokens[at].start] if 0 < at < len(self.tokens) else ""

    def indent(self, at: int) -> str:
        start = self.tokens[at].start
        return indent_of(self.text[line_around(self.text, start, start)[0] : start])

    def written(self, at: int) -> bool:
        """Whether a cut before this token falls between written tokens, not inside a name spelled out."""
        return not 0 < at < len(self.tokens) or self.tokens[at].start != self.tokens[at - 1].start

    def starts_line(self, at: int) -> bool:
        return not 0 < at < len(self.tokens) or "\n" in self.gap(at)

    def is_operand(self, at: int) -> bool:
        return 0 <= at < len(self.tokens) and self.tokens[at].kind != "op" and self.value(at) not in KEYWORDS

    def is_key(self, at: int) -> bool:
        """Whether the token names a keyword argument, a field or a setting."""
        if not 0 <= at < len(self.tokens):
            return False
        if not self.language.code:
            first = self.starts_line(at) or self.value(at - 1) in ("-", "{", ",")
            return first and self.value(at + 1) in (":", "=")
        mark = {"(": "=" if self.language.name == "python" else ":", "{": ":"}.get(
            self.value(self.parent[at])
        )
        return self.value(at + 1) == mark and self.value(at - 1) in ("(", "{", ",")

    def after(self, at: int) -> int:
        """The next token at the same depth."""
        return max(self.mate.get(at, at), at) + 1

    def closes(self, at: int) -> bool:
        return at >= len(self.tokens) or self.mate.get(at, at) < at

    def ends_item(self, at: int) -> bool:
        """Whether an argument, a list item or a statement stops before this token."""
        if self.closes(at) or (self.language.code and self.value(at) in (",", ";")):
            return True
        continued = self.language.code and (
            self.value(self.parent[at]) in ("(", "[") or self.value(at) in DOTS
        )
        return self.starts_line(at) and not continued

    def item_end(self, at: int) -> int:
        end = self.after(at)
        while not self.ends_item(end):
            end = self.after(end)
        return end

    def arguments(self, opener: int) -> list[Span]:
        spans, at = [], opener + 1
        while at < self.mate.get(opener, opener):
            spans.append((at, self.item_end(at)))
            at = spans[-1][1] + (self.value(spans[-1][1]) == ",")
        return spans

    def chain_start(self, end: int) -> int:
        """Where the operand that stops before `end` begins: `a.b(c)[d]`."""
        at = end
        while True:
            while self.value(at - 1) in ("?", "!") and not self.gap(at - 1):
                at -= 1
            if self.value(at - 1) in CLOSERS and at - 1 in self.mate:
                at = self.mate[at - 1]
                if not self.gap(at) and (self.is_operand(at - 1) or self.value(at - 1) in (")", "]", "!")):
                    continue
            elif self.is_operand(at - 1) or self.value(at - 2) in DOTS:
                at -= 1
            if self.value(at - 1) not in DOTS:
                return at
            at -= 1

    def chain_end(self, start: int) -> int:
        at = self.after(start + (self.value(start) == "::"))
        while self.value(at) in DOTS or (self.value(at) in ("(", "[", "?", "!") and not self.gap(at)):
            at = at + 2 if self.value(at) in DOTS else self.after(at)
        return min(at, len(self.tokens))

    def root_of(self, at: int) -> int | None:
        """The root of the dotted name that this token is part of."""
        at -= self.value(at) in DOTS
        while self.value(at - 1) in DOTS and at > 1:
            at -= 2
        return at if 0 <= at < len(self.tokens) and self.tokens[at].kind == "root" else None

    def uses(self, imported: Import) -> bool:
        """A name in quotes counts, for `__all__` and annotations."""
        if f'"{imported.local}"' in self.places:
            return True
        return any(
            self._through(at) == imported.local for at, o in self.origin.items() if o.head == imported.head
        )

    def _through(self, root: int) -> str:
        """Of `import a` and `import a.b`, `a.b.c` goes through the second."""
        origin = self.origin[root]
        deeper = (each for each in self.imports if each.head == origin.head)
        fitting = [each.local for each in deeper if self.spells(root, each.path)]
        return max(fitting, key=len, default=origin.local)

    def spells(self, root: int, path: Path) -> bool:
        return all(self.value(root + 2 * i) == name for i, name in enumerate(path))

    def has_free(self, name: str) -> bool:
        """Whether the file uses this name for something that it does not import."""
        return any(
            self.tokens[at].kind == "name" and self.value(at - 1) not in DOTS and not self.is_key(at)
            for at in self.places.get(name, ())
        )


def _hidden(text: str, tokens: list[Token], names: Collection[str]) -> Iterator[tuple[str, range]]:
    """Where a Python function's parameter hides one of `names`: at the parameter, and in the body."""
    for at in (at for at, token in enumerate(tokens) if token.value == "def"):
        depth, found = 0, []
        for index in range(at + 2, len(tokens)):
            token = tokens[index]
            depth += (token.value in PAIRS) - (token.value in CLOSERS)
            if depth < 1 and token.value == ":":
                break
            if depth == 1 and token.value in names and tokens[index - 1].value in ("(", ",", "*", "**"):
                found.append(token)
        for parameter in found:
            indent = indent_of(text[slice(*line_around(text, tokens[at].start, tokens[at].start))])
            end = re.compile(rf"\n[ \t]{{0,{len(indent)}}}[^\s#]").search(text, token.end)
            yield parameter.value, range(parameter.start, parameter.end)
            yield parameter.value, range(token.end, end.start() if end else len(text))
