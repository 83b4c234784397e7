"""A syntax tree from ast-grep, with its nodes listed by kind."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

Span = tuple[int, int]

_UNDECODED = re.compile("[\ud800-\udfff]")


def span(node: SgNode) -> Span:
    where = node.range()
    return where.start.index, where.end.index


def text_of(node: SgNode | None) -> str:
    return node.text() if node else ""


def kind_of(node: SgNode | None) -> str:
    return node.kind() if node else ""


def parts(node: SgNode | None) -> list[SgNode]:
    """The named children, less comments."""
    return [child for child in node.named_children() if not child.kind().endswith("comment")] if node else []


class SyntaxTree:
    """Text that does not parse still gives a tree, with nodes for its errors."""

    def __init__(self, text: str, parser: str) -> None:
        self.text = text
        # The parser takes only valid Unicode. One character for another keeps every offset.
        self.root = SgRoot(text if text.isascii() else _UNDECODED.sub("\ufffd", text), parser).root()

    @cached_property
    def _by_kind(self) -> dict[str, list[SgNode]]:
        by_kind, waiting = defaultdict(list), [self.root]
        for node in waiting:
            by_kind[node.kind()].append(node)
            waiting += node.named_children()
        return dict(by_kind)

    def nodes(self, *kinds: str) -> Iterator[SgNode]:
        """In no particular order."""
        for kind in kinds:
            yield from self._by_kind.get(kind, ())

    @cached_property
    def kinds(self) -> dict[Span, str]:
        """The kind of the node that fills each span. An expression wins over a statement made of it alone."""
        statements_first = sorted(self._by_kind, key=lambda kind: bool(_EXPRESSION.search(kind)))
        return {span(node): kind for kind in statements_first for node in self._by_kind[kind]}

    def is_expression(self, start: int, end: int) -> bool:
        return bool(_EXPRESSION.search(self.kinds.get((start, end), "")))

    @cached_property
    def errors(self) -> int:
        """How often the parser had to skip text, or to assume a token that is not there."""
        empty = (node for node in self.root.find_all(regex="^$") if node.parent())
        missing = [node for node in empty if not node.kind().endswith(("content", "fragment"))]
        return len(self.root.find_all(kind="ERROR")) + len(missing)


_EXPRESSION = re.compile(
    r"(expression|operator|identifier|invocation|access|literal)$|^(call|attribute|subscript|await|lambda)$"
)
