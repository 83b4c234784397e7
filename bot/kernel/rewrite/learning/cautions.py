"""What a rule takes from its teacher's own repository, and so may lack elsewhere."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from bot.kernel.rewrite.learning.findings import Study
from bot.kernel.rewrite.learning.relevance import Reading
from bot.kernel.rewrite.lesson import LearnedRule
from bot.kernel.rewrite.pattern import free_names
from bot.kernel.rewrite.rules import Rewrite
from bot.kernel.syntax.imports import Import
from bot.kernel.syntax.languages import DOTS


def with_cautions(taught: LearnedRule, rule: Rewrite, study: Study, reading: Reading) -> LearnedRule:
    """The rule, with what must hold in another repository for its result to be right there."""
    old = {part.value for part in rule.pattern}
    new = {part.value for part in rule.template if not part.is_hole and part.value.isidentifier()} - old
    offered = re.findall(r"(\w+)(?:\.|::)(\w+)", reading.clues.message)
    choices = {name for owner, name in offered if owner in old and name not in old}
    roots = {part.value for part in rule.pattern if part.kind == "root"}
    return replace(
        taught,
        ambiguous=" or " in reading.clues.message and len(choices) > 1 and bool(choices & new),
        advised=bool(new) and new <= reading.clues.said,
        needs=tuple(sorted(_own_names(rule, study, reading))),
        private=private_imports(rule.imports, roots, study, reading, rule.move),
    )


def _own_names(rule: Rewrite, study: Study, reading: Reading) -> set[str]:
    """Names that the new text takes from the teacher's code."""
    if not study.after.language.code or rule.zone != "code":
        return set()
    defined = {name for each in reading.studies.values() for name in each.after.defined}
    fresh = defined - {name for each in reading.studies.values() for name in each.before.defined}
    members = {name.value for dot, name in pairwise(rule.template) if dot.value in DOTS and not name.is_hole}
    free, grammar = free_names(rule.template), study.after.language.grammar
    # Python has no globals but its builtins. Elsewhere a name may come from the platform or the package.
    own = free if rule.language == "python" else (free & defined) - reading.clues.said
    return (own - set(grammar.builtins if grammar else ())) | (members & fresh) - reading.clues.said


def private_imports(
    imports: Iterable[Import],
    roots: set[str],
    study: Study,
    reading: Reading,
    move: tuple[tuple[str, ...], tuple[str, ...]] | None = None,
) -> tuple[Import, ...]:
    """Everyone has the standard library, the package that failed and one that the message recommends."""
    folders = {part.partition(".")[0] for path in reading.studies for part in path.split("/")}
    familiar = folders | {each.path[0] for each in study.before.imports}

    def is_public(imported: Import) -> bool:
        root = imported.path[0]
        if root.startswith((".", "@/", "~")) or root in ("crate", "super", "self"):
            return root in roots
        package = "/".join(
            root.split("/")[: 3 if "." in root.partition("/")[0] else 1 + root.startswith("@")]
        )
        grammar = study.after.language.grammar
        known = bool(grammar and grammar.is_standard(root)) or any(r.startswith(package) for r in roots)
        relocated = (
            move is not None and root not in familiar and (move[0][-1] == move[1][-1] or len(move[0]) == 1)
        )
        return (
            known or relocated or (root in reading.clues.said | reading.clues.symbols and root not in folders)
        )

    return tuple(each for each in imports if not is_public(each))
