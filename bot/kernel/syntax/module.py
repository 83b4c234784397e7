"""One file: its tokens, its imports, and what each name in it refers to."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ast_grep_py import SgNode

from bot.kernel.syntax.imports import STAR, Import, Path, Statement, starts_with
from bot.kernel.syntax.languages import CLOSERS, DOTS, MALFORMED, PAIRS, Language, language_of
from bot.kernel.syntax.lines import BOM
from bot.kernel.syntax.scopes import Declaration, Scopes
from bot.kernel.syntax.tree import Span, SyntaxTree, span, text_of


class Lexeme(NamedTuple):
    kind: str
    """`name`, `number`, `string`, `comment` or `op`."""
    start: int
    end: int


class Module:
    """Everything is worked out when first asked for. Without a grammar there are no imports and no scopes."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language, self.grammar = text, language, language.grammar

    @cached_property
    def tree(self) -> SyntaxTree | None:
        return SyntaxTree(self.text, self.language.parser) if self.grammar else None

    @property
    def root(self) -> SgNode | None:
        return self.tree.root if self.tree else None

    @cached_property
    def parses(self) -> bool:
        """With neither a checker nor a grammar, a program's brackets must at least pair up."""
        if checker := self.language.checker:
            try:
                checker(self.text.removeprefix(BOM))
            except MALFORMED:
                return False
            return True
        return not self.tree.errors if self.tree else not self.language.code or self._is_balanced()

    def _is_balanced(self) -> bool:
        awaited = []
        for _, start, end in self.tokens:
            if (token := self.text[start:end]) in PAIRS:
                awaited.append(PAIRS[token])
            elif token in CLOSERS and (not awaited or awaited.pop() != token):
                return False
        return not awaited

    def is_as_sound_as(self, before: "Module") -> bool:
        """Whether it parses, or `before` did not either and had as many errors."""
        if self.parses or before.parses:
            return self.parses
        return not (self.tree and before.tree) or self.tree.errors <= before.tree.errors

    @cached_property
    def literals(self) -> list[Lexeme]:
        """The comments and the outermost strings, in order."""
        if not self.grammar:
            found = self.language.literals.finditer(self.text)
            return [Lexeme(each.lastgroup or "", *each.span()) for each in found]
        return _outermost([*self._comments, *(Lexeme("string", *each) for each in self._strings)])

    @cached_property
    def _comments(self) -> list[Lexeme]:
        nodes = self.tree.nodes(*self.grammar.comments) if self.tree and self.grammar else ()
        spans = map(span, nodes)
        return [Lexeme("comment", a, a + len(self.text[a:b].rstrip("\r\n"))) for a, b in spans]

    @cached_property
    def _strings(self) -> list[Span]:
        nodes = self.tree.nodes(*self.grammar.strings) if self.tree and self.grammar else ()
        return [span(node) for node in nodes]

    @cached_property
    def tokens(self) -> list[Lexeme]:
        """What a string interpolates is code, and so is an annotation in quotes."""
        text, lexer, at = self.text, self.language.lexer, 0
        tokens: list[Lexeme] = []
        for literal in [*_outermost([*self._comments, *self._inert()]), None]:
            code = lexer.finditer(text, at, literal.start if literal else len(text))
            tokens += [Lexeme(each.lastgroup or "op", *each.span()) for each in code]
            if literal:
                tokens.append(literal)
                at = literal.end
        return tokens

    def _inert(self) -> Iterator[Lexeme]:
        """The strings, less the code in them."""
        code: dict[Span, set[Span]] = {}
        for string, inner in self.grammar.embedded(self.tree) if self.tree and self.grammar else ():
            code.setdefault(span(string), set()).add(inner)
        for start, end in self._strings:
            for first, last in [*sorted(code.get((start, end), ())), (end, end)]:
                if self.text[start:first].strip():
                    yield Lexeme("string", start, first)
                start = last

    @cached_property
    def comments(self) -> list[Span]:
        lexemes = _outermost(self._comments) if self.grammar else self.tokens
        return [(start, end) for kind, start, end in lexemes if kind == "comment"]

    @cached_property
    def statements(self) -> list[Statement]:
        """The import statements, in order."""
        found = self.grammar.read_imports(self.tree) if self.tree and self.grammar else ()
        return sorted((each for each in found if _is_whole(each)), key=lambda each: each.start)

    @cached_property
    def imports(self) -> list[Import]:
        return [item.imported for statement in self.statements for item in statement.items]

    @cached_property
    def scopes(self) -> Scopes | None:
        return Scopes(self.tree, self.grammar, self.statements) if self.tree and self.grammar else None

    @property
    def top_names(self) -> set[str]:
        """What the file declares or imports at its top level."""
        return set(self.scopes.top.names) - {STAR} if self.scopes else set()

    @cached_property
    def methods(self) -> set[str]:
        """The methods that it defines. No scope holds them, since they are reached through an object."""
        kinds = ("method_definition", "method_declaration", "function_item")
        return {text_of(node.field("name")) for node in self.tree.nodes(*kinds)} if self.tree else set()

    @cached_property
    def exported(self) -> set[str]:
        """The names that it lists for other files: in `__all__`, an `export` or a `pub use`."""
        listed = self.grammar.exported(self.tree) if self.tree and self.grammar else ()
        return {*listed, *(i.imported.local for each in self.statements if each.exports for i in each.items)}

    @cached_property
    def variables(self) -> dict[str, list[int]]:
        """Where each name stands for itself: not as an attribute or a key, nor in an import."""
        nodes = self.grammar.labels(self.tree) if self.tree and self.grammar else ()
        labels = {span(node)[0] for node in nodes if node}
        bounds = [at for each in self.statements for at in (each.start, each.end)]
        text, previous, last = self.text, "", bounds[-1] if bounds else 0
        variables: dict[str, list[int]] = {}
        for kind, start, end in self.tokens:
            if kind == "comment":
                continue
            word = text[start:end]
            free = kind == "name" and previous not in DOTS and start not in labels
            if free and (start >= last or not bisect_right(bounds, start) % 2):
                variables.setdefault(word, []).append(start)
            previous = word
        return variables

    def lookup(self, name: str, at: int) -> list[Declaration]:
        """The declarations that `name` may refer to at this offset."""
        return self.scopes.lookup(name, at) if self.scopes else []

    def resolve(self, name: str, at: int) -> Import | None:
        """The import that `name` stands for here. Of several, the first: the others are its fallbacks.

        None if the file also gives the name a value of its own, other than as such a fallback.
        """
        found = self.lookup(name, at)
        if not found or any(each.at == at for each in found):
            return None
        return found[0].imported if found[0].guarded or all(each.imported for each in found) else None

    def function_at(self, at: int) -> Span | None:
        """The innermost function around this offset, from its first decorator to its end."""
        earlier = range(bisect_right(self._functions, (at, len(self.text))) - 1, -1, -1)
        return next((self._functions[index] for index in earlier if at < self._functions[index][1]), None)

    @cached_property
    def _functions(self) -> list[Span]:
        if not (self.tree and self.grammar):
            return []
        nodes = self.tree.nodes(*(kind for kind, scope in self.grammar.scopes.items() if scope == "function"))
        parents = ((node, node.parent()) for node in nodes)
        return sorted(
            span(up if up and up.kind() == "decorated_definition" else node) for node, up in parents
        )

    def is_guarded(self, at: int) -> bool:
        """Whether this offset lies in one of several ways to do a thing, kept for different versions."""
        return any(start <= at < end for start, end in self._guards)

    @cached_property
    def _guards(self) -> list[Span]:
        return [span(node) for node in self.grammar.guards(self.tree)] if self.tree and self.grammar else []

    @cached_property
    def shorthands(self) -> set[Span]:
        """The names that are both a key and its value."""
        return (
            set(map(span, self.tree.nodes(*self.grammar.shorthands))) if self.tree and self.grammar else set()
        )

    def dotted_at(self, at: int) -> Path:
        """The dotted name that starts at this offset, as written."""
        found = _DOTTED.match(self.text, at)
        return tuple(re.findall(r"[\w$]+", found[0])) if found else ()

    def uses(self, imported: Import) -> bool:
        """Whether anything may need it. An export counts, and so does a string that starts with its name."""
        if imported.local in (STAR, "_") and (imported.local == STAR or self.language.name != "python"):
            return True
        if imported.local in self.exported or imported.head in self.quoted_names:
            return True
        return any(self._goes_through(imported, at) for at in self.variables.get(imported.head, ()))

    def _goes_through(self, imported: Import, at: int) -> bool:
        """Of `import a` and `import a.b`, `a.b.c` goes through the second."""
        found = [each.imported for each in self.lookup(imported.head, at) if each.imported]
        written = self.dotted_at(at)
        fitting = [each.local for each in found if starts_with(written, tuple(each.local.split(".")))]
        return imported in found and max(fitting, key=len, default=imported.local) == imported.local

    @cached_property
    def quoted_names(self) -> set[str]:
        """Python names types in strings outside annotations too: `cast("Node", x)`, `# type: Node`."""
        if self.language.name != "python":
            return set()
        texts = (self.text[start:end] for kind, start, end in self.tokens if kind in ("string", "comment"))
        typed = (each for each in texts if _TYPE_TEXT.fullmatch(each))
        return {name for each in typed for name in re.findall(r"(?<![\w.])\w+", each)}

    def is_defined(self, name: str, line: int | None = None) -> bool:
        """Whether the name is declared, imported or built in, or a wildcard import may give it.

        With a line, as seen from there. Without, at the top level.
        """
        if not (self.scopes and self.grammar):
            return name in self.variables
        if name in self.grammar.builtins or STAR in self.scopes.declared:
            return True
        if line is None:
            return name in self.scopes.top.names
        start, end = self.line_span(line)
        places = [at for at in self.variables.get(name, ()) if start <= at < end]
        code = end - len(self.text[start:end].lstrip())
        return all(self.lookup(name, at) for at in places or [min(code, max(end - 1, 0))])

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def line_of(self, at: int) -> int:
        """Lines count from 1."""
        return bisect_right(self.line_starts, at)

    def line_span(self, line: int) -> Span:
        start, end, *_ = [*self.line_starts[max(line, 1) - 1 : line + 1], len(self.text), len(self.text)]
        return start, end


_DOTTED = re.compile(r"[\w$]+(?:\s*(?:\.|::)\s*[\w$]+)*")
_TYPE_TEXT = re.compile(
    r"""#\s*type:(?!\s*ignore).*|["'](?:[a-z_]\w*\.)*[A-Z]\w*(?:[\[.][\w\s.,|\[\]]*)?["']"""
)


def _is_whole(statement: Statement) -> bool:
    """In text that does not parse, a statement may lack its names."""
    return bool(statement.items) and all(i.imported.path and all(i.imported.path) for i in statement.items)


def _outermost(lexemes: list[Lexeme]) -> list[Lexeme]:
    kept: list[Lexeme] = []
    for each in sorted(lexemes, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


@lru_cache(maxsize=8)
def module_of(text: str, language: Language) -> Module:
    return Module(text, language)


def parse(path: str, text: str) -> Module:
    return module_of(text, language_of(path))


def parses(path: str, text: str) -> bool:
    return parse(path, text).parses


def still_parses(path: str, before: str, after: str) -> bool:
    """Whether an edit left the file no less well formed than it was."""
    return parse(path, after).is_as_sound_as(parse(path, before))


def literals(path: str, text: str) -> list[Lexeme]:
    """The comments and strings of any file, whether or not it parses."""
    return parse(path, text).literals
