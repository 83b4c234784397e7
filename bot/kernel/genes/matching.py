"""Which errors a gene answers."""

import re
from collections.abc import Iterator

from bot.kernel.genes.format import Definition, Rule, regex
from bot.kernel.signals.failure import Failure, Signal

_MISSING_MODULE = re.compile(r"No module named '?(?P<module>[\w.]+)")
_MISSING = [
    _MISSING_MODULE,
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"),
    re.compile(r"""[Mm]odule ['"](?P<module>[\w.]+)['"] has no (?:attribute )?['"](?P<name>\w+)['"]"""),
    re.compile(r"No name '(?P<name>\w+)' in module '(?P<module>[\w.]+)'"),
    re.compile(r"`(?P<module>[\w.]+)\.(?P<name>\w+)` (?:was removed|is (?:a )?deprecated)"),
    re.compile(r"type object '(?:\w+\.)*(?P<module>\w+)' has no attribute '(?P<name>\w+)'"),
]
_DOTTED = re.compile(r"(?<![\w.$\"'])[A-Za-z_]\w*(?:\.\w+)+")


def answered(gene: Definition, failure: Failure) -> list[Signal]:
    return [signal for signal in failure.signals if signal.kind != "infra" and _answers(gene, signal)]


def is_quoted(gene: Definition, failure: Failure) -> bool:
    """Whether a pattern fits a line near the errors. Evo may not know an in-house tool's line for one."""
    return any(_fits(gene, line) for line in f"{failure.evidence}\n{failure.excerpt}".splitlines())


def wording(signal: Signal) -> str:
    """The text that a gene's patterns are searched in."""
    return f"{signal.code}: {signal.message}" if signal.code else signal.message


def missing_name(signal: Signal) -> str | None:
    """The module or the dotted name that an error says is gone."""
    for pattern in _MISSING:
        if found := pattern.search(signal.message):
            parts = (found["module"], found.groupdict().get("name"))
            return re.sub(r"^np\.", "numpy.", ".".join(filter(None, parts)))
    return None


def old_names(rule: Rule) -> Iterator[str]:
    """The full names that a rule replaces."""
    yield from rule.rename
    yield from _DOTTED.findall(rule.replace or "")
    if rule.decorator:
        yield rule.decorator


def is_within(name: str, module: str) -> bool:
    return f"{name}.".startswith(f"{module}.")


def implies_signals(rule: Rule) -> bool:
    return bool(any(old_names(rule)) or rule.attributes or (rule.argument and rule.add is None))


def _answers(gene: Definition, signal: Signal) -> bool:
    if gene.signals:
        return _fits(gene, wording(signal))
    missing = missing_name(signal)
    return any(_is_about(rule, signal.message, missing) for rule in gene.rules)


def _fits(gene: Definition, text: str) -> bool:
    return any(regex(pattern).search(text.encode(errors="replace").decode()) for pattern in gene.signals)


def _is_about(rule: Rule, message: str, missing: str | None) -> bool:
    if rule.argument and f"unexpected keyword argument '{rule.argument}'" in message:
        return rule.add is None
    if any(f"has no attribute '{name}'" in message for name in rule.attributes):
        return True
    return missing is not None and any(_is_lost_with(name, missing) for name in old_names(rule))


def _is_lost_with(name: str, missing: str) -> bool:
    """A whole package that is missing was not installed, which no edit to one of its names mends."""
    if "." not in missing:
        return name == missing
    return is_within(name, missing) or is_within(missing, name) or name.endswith(f".{missing}")
