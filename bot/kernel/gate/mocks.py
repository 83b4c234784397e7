"""Mocks that take the place of the very function that fails, in Python and JavaScript."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from posixpath import basename

from bot.kernel.change import Change, Tree
from bot.kernel.gate.assertions import statement_end
from bot.kernel.gate.refusal import Refusal, weakening
from bot.kernel.gate.source import Source, enclosing
from bot.kernel.gate.suite import is_test, tests_in
from bot.kernel.rewrite.places import named_lines
from bot.kernel.signals.failure import Failure
from bot.kernel.syntax import parse

MOCK = re.compile(
    r"""\b(?:patch|setattr)\(\s*["']([\w.]+)\.(\w+)["']
    | \b(?:patch\.object|setattr|stub|spyOn(?=\([^()]*\)\s*\.mock))\(\s*([\w.]+),\s*["'](\w+)["']
    | ^\ *+([\w.]+)\.(\w+)\ *=\ *(?:lambda\b|[\w.]*Mock\(|(?:jest|vi)\.fn\()""",
    re.VERBOSE | re.MULTILINE,
)
FUNCTION = re.compile(
    r" *+(?:(?:export|default|async|static|const|let|var) )*+"
    r"(?:(?:def|function) (\w+)|(?:\w+\.)*(\w+) *[=:].*(?:=>|\bfunction\b)|(\w+)\(.*\{ *$)",
    re.MULTILINE,
)

Target = tuple[str, str]
"""A module, class or object as the test writes it, and the name that is replaced in it."""


def mocked_failures(change: Change, failure: Failure, tree: Tree) -> Iterator[Refusal]:
    """Each new mock of a function that the failure points at. `tree` is as it was when it failed.

    A new test may mock anything. A change with no more mocks than before has only moved their targets.
    """
    versions = [(Source(f.path, f.before), Source(f.path, f.after)) for f in change if is_test(f.path)]
    known = {test.name for old, _ in versions for test in tests_in(old)}
    before = Counter(target for old, _ in versions for target in _targets(old, known))
    after = [(new, target) for _, new in versions for target in _targets(new, known)]
    if len(after) <= before.total():
        return
    came = Counter(name for _, (_, name) in after) - Counter(name for _, name in before.elements())
    failing = came.keys() & set(_failing(failure, tree))
    for source, (owner, name) in after:
        if name in failing and _is_ours(owner, source, tree):
            yield weakening(f"puts a mock in place of {name[:80]}, which fails,", source.path)


def _targets(source: Source, known: Collection[str]) -> Iterator[Target]:
    """What is mocked outside new tests. A spy that `wraps` the function still runs it."""
    new = [range(test.start, test.end) for test in tests_in(source) if test.name not in known]
    for found in MOCK.finditer(source.bare):
        call = source.code[found.start() : statement_end(source.code, found.start())]
        if not (call.startswith('"') or "wraps=" in call or any(found.start() in test for test in new)):
            owner, name = filter(None, found.groups())
            yield owner, name


def _failing(failure: Failure, tree: Tree) -> Iterator[str]:
    """The functions that hold the failure's lines, and those that a test's failing line calls."""
    for path, numbers in named_lines(failure.signals, tree.paths()).items():
        code = Source(path, tree.read(path)).code
        for number, line in enumerate(re.finditer(r"(?m)^", code), 1):
            if number not in numbers:
                continue
            if is_test(path):
                yield from re.findall(r"(\w+)\(", code[line.start() : statement_end(code, line.start())])
            else:
                heads = (FUNCTION.match(code, at) for at in (line.start(), *enclosing(code, line.start())))
                yield from (name for head in heads if head for name in head.groups() if name)


def _is_ours(owner: str, source: Source, tree: Tree) -> bool:
    """Whether it is a module of the repository, a class of one, or an object that the test has made."""
    head, *rest = owner.split(".")
    module = parse(source.path, source.raw or "")
    imported = next((each for each in module.imports if each.head == head), None)
    if imported is None and head in module.variables:
        return True
    names = [
        name for name in (*(imported.head_path if imported else [head]), *rest) if not name[:1].isupper()
    ]
    stems = {part.partition(".")[0] for path in tree.paths() for part in path.split("/")}
    return bool(names) and basename(names[-1]).partition(".")[0] in stems
