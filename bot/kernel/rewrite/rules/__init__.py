"""The kinds of rule. Each finds its sites in a file, and says in words what it does."""

from collections.abc import Iterator

from bot.kernel.rewrite.naming import Moves
from bot.kernel.rewrite.rules.entries import Add, Drop
from bot.kernel.rewrite.rules.imported import Provide, Prune
from bot.kernel.rewrite.rules.pins import Pin
from bot.kernel.rewrite.rules.rewrite import Rewrite
from bot.kernel.rewrite.rules.site import Site
from bot.kernel.rewrite.source import Source

__all__ = ["Add", "Drop", "Pin", "Provide", "Prune", "Rewrite", "Rule", "sites_of"]

Rule = Rewrite | Pin | Drop | Add | Provide | Prune


def sites_of(rule: Rule, path: str, source: Source, moves: Moves) -> Iterator[Site]:
    """Rules that only touch imports have no sites."""
    match rule:
        case Rewrite():
            yield from rule.sites(source, moves)
        case Pin():
            yield from rule.sites(path, source)
        case Drop() | Add():
            yield from rule.sites(source)
