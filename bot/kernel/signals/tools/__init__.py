"""One module for each family of tools. Earlier rules are asked first, and the general reader last."""

from bot.kernel.signals.rule import Rank
from bot.kernel.signals.tools import (
    actions,
    cargo,
    chatter,
    difference,
    docker,
    dotnet,
    general,
    go,
    javascript,
    jvm,
    linters,
    native,
    npm,
    numbered,
    php,
    pip,
    pytest,
    python,
    python_lint,
    ruby,
    stacks,
    terraform,
)

_FAMILIES = (
    actions,
    docker,
    numbered,
    chatter,
    pytest,
    python,
    python_lint,
    pip,
    javascript,
    npm,
    go,
    cargo,
    jvm,
    dotnet,
    native,
    linters,
    php,
    ruby,
    terraform,
    stacks,
    difference,
    general,
)
_LISTED = (rule for family in _FAMILIES for rule in family.RULES)
# A failed test may have any name and any message, such as "expected no errors", so runners go first.
RULES = tuple(sorted(_LISTED, key=lambda rule: rule.rank != Rank.TEST))
