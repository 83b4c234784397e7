"""A file as tokens, with its imported names spelled out in full.

`np.float`, `numpy.float` and a `float` imported from numpy are the same tokens, so one rule finds them all.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from bot.kernel.syntax.imports import STAR, Import, Path, starts_with
from bot.kernel.syntax.languages import CLOSERS, DOTS, PAIRS, Language
from bot.kernel.syntax.lines import indent_of, line_around
from bot.kernel.syntax.module import module_of
from bot.kernel.syntax.tree import Span

DEFINERS = frozenset({"def", "class", "func", "function", "fn", "const", "let", "var", "as", "for", "struct"})
_CONTROL = "assert await case defer del elif else except for go if match raise return throw while with yield"
_JOINING = "and async dyn from impl in instanceof is lambda mut new not of or range typeof"
KEYWORDS = DEFINERS | {*_CONTROL.split(), *_JOINING.split()}
"""Words that are keywords in one language or another."""
CONSTANTS = frozenset({"None", "True", "False", "null", "undefined", "nil", "true", "false"})
_JAVA_ROOTS = frozenset({"java", "javax", "jakarta", "org", "com", "io", "net", "sun", "android", "androidx"})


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

    def __init__(self, text: str, language: Language, given: Mapping[str, Import] | None = None) -> None:
        """`given` says what names mean where the text does not: in a fragment, or behind an import."""
        self.text, self.language, self._given = text, language, given or {}
        self.module = module_of(text, language)
        self.keywords = language.grammar.keywords if language.grammar else KEYWORDS
        self.comments, self.statements = self.module.comments, self.module.statements
        self.imports = self.module.imports
        self.meant = [self._given.get(each.head, each) for each in self.imports]
        """What each of the imports stands for."""
        self._known_uses: dict[str, set[tuple[Path, bool]]] = {}
        self.origin: dict[int, Import] = {}
        """The import behind each root token."""
        self.tokens = self._spelled_out(list(self._plain()))
        self.mate, self.parent = self._brackets()

    def _plain(self) -> Iterator[Token]:
        text, code, starts = self.text, self.language.code, self.module.line_starts
        bounds = [at for statement in self.statements for at in (statement.start, statement.end)]
        last_import = max(bounds, default=0)
        for kind, start, end in self.module.tokens:
            if kind != "comment" and (start >= last_import or not bisect_right(bounds, start) % 2):
                value = text[start:end]
                if kind == "string" or not code:
                    value = value.strip("'\"") if kind == "name" else value.replace("'", '"')
                yield Token(kind, value, start, end, bisect_right(starts, start))

    def _imported(self) -> dict[int, Import]:
        """The offsets of the names that stand for an import."""
        module, imported = self.module, {}
        for name in {each.head for each in self.imports} | self._given.keys():
            for at in module.variables.get(name, ()):
                found = module.resolve(name, at)
                if meant := self._given.get(name, found) if found or not module.lookup(name, at) else None:
                    imported[at] = meant
        return imported

    def _spelled_out(self, plain: list[Token]) -> list[Token]:
        imported, dot = self._imported(), self.language.dot
        in_full = self.language.name in ("rust", "java")
        tokens: list[Token] = []
        for token, following in zip(plain, [*(token.value for token in plain[1:]), ""], strict=False):
            if token.start in imported:
                self.origin[len(tokens)] = origin = imported[token.start]
                root, *rest = origin.head_path
                tokens.append(token._replace(kind="root", value=root))
                for name in rest:
                    tokens += [token._replace(kind="op", value=dot), token._replace(value=name)]
            elif in_full and following == dot and self._is_package(token, tokens[-1:]):
                tokens.append(token._replace(kind="root"))
            elif token.value != "," or following not in CLOSERS:
                tokens.append(token)
        return tokens

    def _is_package(self, token: Token, previous: list[Token]) -> bool:
        """Rust and Java can name a thing in full, with no import."""
        if token.kind != "name" or not token.value.islower() or any(t.value in DOTS for t in previous):
            return False
        package = self.language.name == "rust" or token.value in _JAVA_ROOTS
        return package and not self.module.lookup(token.value, token.start)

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

    def imports_at(self, at: int) -> list[Import]:
        """Those that can be used at this token: in scope, not hidden, and not fallbacks."""
        start, known = self.tokens[at].start, dict.fromkeys(self.imports)
        visible = [
            each.imported
            for head in dict.fromkeys(each.head for each in known)
            if self.module.resolve(head, start)
            for each in self.module.lookup(head, start)
            if each.imported and (not each.guarded or each.imported == self.origin.get(at))
        ]
        return [self._given.get(each.head, each) for each in visible]

    def is_taken(self, name: str) -> bool:
        """Whether the file declares or uses this name anywhere."""
        scopes = self.module.scopes
        return name in self.module.variables or bool(scopes and name in scopes.declared)

    def would_clash(self, new: Import, at: int, replaced: Import | None) -> bool:
        """Whether a new import would be hidden at this token, or would change what a name means elsewhere."""
        module, name = self.module, new.head
        seen = module.lookup(name, self.tokens[at].start) + module.lookup(name, 0)
        written = module.dotted_at(self.tokens[at].start)
        retired = replaced if all(starts_with(each, written) for each, _ in self._uses(name)) else None
        others = (each.imported for each in seen if not (retired and each.imported == retired))
        hidden = any(each is None or each.head_path != new.head_path for each in others)
        return hidden or self.lacks(name)

    def _uses(self, name: str) -> set[tuple[Path, bool]]:
        """The dotted names that start with `name`, and whether it is declared where they stand."""
        if name not in self._known_uses:
            module, places = self.module, self.module.variables.get(name, ())
            self._known_uses[name] = {(module.dotted_at(at), bool(module.lookup(name, at))) for at in places}
        return self._known_uses[name]

    def is_variable(self, at: int) -> bool:
        token = self.tokens[at]
        uses = self.module.variables.get(token.value, [])
        return bisect_left(uses, token.start) < bisect_right(uses, token.start)

    def is_global(self, at: int) -> bool:
        """Whether this is a variable that the file neither declares nor imports, even by a wildcard."""
        token = self.tokens[at]
        if token.kind != "name" or self.value(at - 1) in DOTS or token.value in self.keywords:
            return False
        if self.module.scopes is None:
            return token.value not in self.defined
        starred = STAR in self.module.scopes.declared and not self.is_builtin(at)
        return not (starred or self.module.lookup(token.value, token.start))

    def is_builtin(self, at: int) -> bool:
        token, grammar = self.tokens[at], self.language.grammar
        known = (
            grammar is not None and token.value in grammar.builtins and token.value not in ("self", "this")
        )
        return known and not self.module.lookup(token.value, token.start)

    def is_expression(self, start: int, end: int) -> bool:
        """Whether these tokens are one whole expression. In a macro, or with no grammar, a chain is."""
        if self.is_operand(start) and self.chain_end(start) >= end:
            return True
        tree = self.module.tree
        return tree is not None and tree.is_expression(self.tokens[start].start, self.tokens[end - 1].end)

    def is_shorthand(self, start: int, end: int) -> bool:
        return (self.tokens[start].start, self.tokens[end - 1].end) in self.module.shorthands

    @property
    def strings(self) -> list[Span]:
        return [(token.start, token.end) for token in self.tokens if token.kind == "string"]

    def comments_in(self, start: int, end: int) -> list[Span]:
        """The comments between two offsets."""
        return self.comments[bisect_left(self.comments, (start,)) : bisect_left(self.comments, (end,))]

    def token_at(self, offset: int) -> int:
        return bisect_left(self.tokens, offset, key=lambda token: token.start)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, token in enumerate(self.tokens):
            places.setdefault(token.value, []).append(at)
        return places

    @cached_property
    def defined(self) -> set[str]:
        """The file's own functions, variables and parameters. Without a grammar, those that it can spot."""
        if scopes := self.module.scopes:
            own = {
                name for name, found in scopes.declared.items() if not all(each.imported for each in found)
            }
            return own | self.module.methods
        named = {self.value(at + 1) for word in DEFINERS for at in self.places.get(word, ())}
        assigned = (at for at in self.places.get("=", ()) if at and self.value(at - 2) not in DOTS)
        return named | {self.value(at - 1) for at in assigned} if self.language.code else set()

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
        if not 0 <= at < len(self.tokens) or self.tokens[at].kind == "op":
            return False
        return self.tokens[at].value not in self.keywords or self.value(at - 1) in DOTS

    def is_key(self, at: int) -> bool:
        """Whether the token names a keyword argument, a field or a setting."""
        if not 0 <= at < len(self.tokens):
            return False
        if not self.language.code:
            first = self.starts_line(at) or self.value(at - 1) in ("-", "{", ",")
            return first and self.value(at + 1) in (":", "=")
        if self.language.name == "python" and self.value(self.parent[at]) == "{" and self.is_variable(at):
            return False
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

    def spells(self, root: int, path: Path) -> bool:
        return all(self.value(root + 2 * i) == name for i, name in enumerate(path))

    def lacks(self, name: str) -> bool:
        """Whether the file uses this name where nothing declares it."""
        return not all(declared for _, declared in self._uses(name))


@lru_cache(maxsize=8)
def source_of(text: str, language: Language) -> Source:
    return Source(text, language)
