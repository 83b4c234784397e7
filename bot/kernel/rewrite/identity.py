"""What a receiver or a called function is, as far as the file proves it.

Two places that share an identity are the same thing. `logging.getLogger()` means the same in any repository.
An identity that starts with `LOCAL` holds in one file only, and one that starts with a dot is a mere name.
"""

from functools import lru_cache

from bot.kernel.rewrite.source import Source
from bot.kernel.syntax.languages import DOTS, PAIRS

LOCAL, INHERITED = "@", "inherited"
"""`INHERITED` is `self` or `this`, for a member that the file does not define."""

_SELF = ("self", "this", "cls")


def is_proof(identity: str) -> bool:
    return not identity.startswith(".")


def is_module(identity: str) -> bool:
    """Whether it is an imported name itself, and not a value that was made with one."""
    return identity != INHERITED and not identity.startswith((LOCAL, ".")) and "()" not in identity


def of_receiver(source: Source, dot: int) -> frozenset[str]:
    """The identities of what stands before this dot."""
    start = source.chain_start(dot)
    if source.raw(start, dot) in _SELF:
        return frozenset() if source.value(dot + 1) in source.defined else frozenset({INHERITED})
    return _of_expression(source, start, dot)


def of_callee(source: Source, key: int) -> frozenset[str]:
    """The identities of the function that is given this keyword, or an object with this key."""
    opener = source.parent[key]
    if source.value(opener) == "{" and source.value(opener - 1) in ("(", ","):
        opener = source.parent[opener]
    if opener < 1 or not source.is_operand(opener - 1):
        return frozenset()
    name, start = source.value(opener - 1), source.chain_start(opener)
    if name_in_full := _in_full(source, start, opener):
        return frozenset({name_in_full, f".{name}"})
    if source.value(opener - 2) in DOTS:
        owners = of_receiver(source, opener - 2) - {INHERITED}
        return frozenset({f".{name}", *(f"{each}.{name}" for each in owners)})
    return of_variable(source, start) | {f".{name}"}


def of_variable(source: Source, at: int) -> frozenset[str]:
    """A name that is declared once, or not at all, is the same wherever that holds in the file."""
    found = source.module.lookup(name := source.value(at), source.tokens[at].start)
    known = len(found) <= 1 and source.module.scopes is not None and source.tokens[at].kind == "name"
    return frozenset({f"{LOCAL}{hash(source.text)}:{found[0].at if found else name}"} if known else ())


def _of_expression(source: Source, start: int, end: int) -> frozenset[str]:
    if start >= end:
        return frozenset()
    if name := _in_full(source, start, end):
        return frozenset({name})
    name = source.value(end - 1)
    if end - start == 1:
        found = source.module.lookup(name, source.tokens[start].start)
        return of_variable(source, start) | _made_by(source, [source.token_at(each.at) for each in found])
    if end - start == 3 and source.value(start) in _SELF:
        return _of_attribute(source, name)
    return frozenset()


@lru_cache(maxsize=8)
def _of_attribute(source: Source, name: str) -> frozenset[str]:
    members = (at for at in source.places.get(name, ()) if source.value(at - 2) in _SELF)
    return _made_by(source, [at for at in members if source.value(at + 1) in ("=", ":")])


def _made_by(source: Source, declarations: list[int]) -> frozenset[str]:
    """The one maker or type that all the declarations of a name give it."""
    makers = {_maker(source, at) for at in declarations}
    return frozenset(makers - {""} if len(makers) == 1 else ())


def _maker(source: Source, at: int) -> str:
    """`x = a.B()`, `x: a.B` and Java's `B x` all give `a.B()`."""
    mark, start = source.value(at + 1), at + 2 + (source.value(at + 2) in ("new", "await"))
    if source.language.name == "java" and source.is_operand(at - 1):
        kind = _in_full(source, source.chain_start(at), at)
        return kind and f"{kind}()"
    if mark not in ("=", ":=", ":") or start >= len(source.tokens):
        return ""
    if mark != ":" and source.value(at - 1) == ",":
        return ""  # One of several names that share a value.
    end = source.chain_end(start)
    if not (source.ends_item(end) or source.value(end) == "="):
        return ""
    name = _in_full(source, start, end)
    return f"{name}()" if name and mark == ":" else name


def _in_full(source: Source, start: int, end: int) -> str:
    """An imported or built-in name and what follows it, less all arguments. Else nothing."""
    if not (source.tokens[start].kind == "root" or source.is_builtin(start)):
        return ""
    words, at = [], start
    while at < end:
        words.append(source.value(at) + PAIRS.get(source.value(at), ""))
        at = source.after(at)
    return "" if "[]" in words else "".join(words)
