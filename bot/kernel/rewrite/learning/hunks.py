"""Cuts a change into the smallest parts that can be kept or left out on their own."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from posixpath import basename

from bot.kernel.change import Change, FileChange, lines_of
from bot.kernel.rewrite.places import LARGEST_FILE, is_ours
from bot.kernel.rewrite.rules.dependencies import holds_requirements
from bot.kernel.syntax import Import, parse
from bot.kernel.syntax.lines import Block, differences, indent_of

_NOT_A_NAME = r"(?!(?:if|elif|else|for|while|switch|catch|try|with|return|new|throw|await|assert|yield)\b)"
_FUNCTION = re.compile(
    r"\s*(?:[\w()]+ ){0,4}(?:def|func|function|fn|fun) +(?:\([^)]*\) *)?(?:self\.)?(\w+)"
    r"|\s*(?:[\w.]+ ){0,3}(\w+) *[:=] *(?:async +)?(?:function\b|(?:\([^()]*\)|\w+)[^=()]*=>)"
    rf"|\s*{_NOT_A_NAME}(?:[\w<>\[\],.?*&:]+ +){{0,8}}[*&]?{_NOT_A_NAME}(\w+)\([^;\"']*\{{\s*$"
)
_TYPE = re.compile(r"\s*(?:\w+ ){0,4}(?:class|struct|interface|enum|trait|type) +(\w+)")
_VARIABLE = re.compile(r"\s*(?:[\w<>\[\]]+ ){0,4}(?:\w+\.)?(\w+) *(?::[^=]*)?=(?!=)")
_ATTRIBUTE = re.compile(r"(?:self|this)\.\w+ *=")
_IMPORT = re.compile(r"(?:import|from \S+ import|(?:pub )?use|#include)\b")
_IMPORT_WORDS = frozenset({"import", "as", "pub", "use", "include", "static", "type"})
_LONGEST_HEADER = 300
_MOST_COMPARED = 30


@dataclass(frozen=True)
class Hunk:
    path: str
    block: Block
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    """Both are empty for a file that is kept or left out as a whole, such as a lock file."""
    function: str = ""
    """The name of the outermost function around it."""
    extent: range = range(0)
    """That function's lines in the old file, counted from 1."""
    creates: bool = False
    imports: frozenset[str] = frozenset()
    """The names that it imports anew."""
    unimports: frozenset[str] = frozenset()

    def __hash__(self) -> int:
        return hash((self.path, self.block))

    @cached_property
    def words(self) -> frozenset[str]:
        return _words(self.new)

    @cached_property
    def gone(self) -> frozenset[str]:
        return _words(self.old) - self.words

    @cached_property
    def come(self) -> frozenset[str]:
        return self.words - _words(self.old)

    @cached_property
    def provides(self) -> frozenset[str]:
        """The names that it defines or imports, and that were not defined there before."""
        if self.creates:
            outermost = (
                line for line in self.new if _FUNCTION.match(line[:_LONGEST_HEADER]) and not indent_of(line)
            )
            return _bound(list(outermost)) | {self.module}
        return _bound(self.new) - _bound(self.old) | self.imports

    @property
    def module(self) -> str:
        return basename(self.path).partition(".")[0]

    @cached_property
    def withdraws(self) -> frozenset[str]:
        """The names that it no longer defines or imports."""
        return _bound(self.old) - _bound(self.new) | self.unimports

    @cached_property
    def is_shared(self) -> bool:
        """Whether other files could use what it defines: it is not an import, nor a local variable."""
        lines = [line.lstrip() for line in (*self.old, *self.new) if line.strip()]
        is_header = self.block.start + 1 == self.extent.start
        is_local = self.function and not is_header and not any(map(_ATTRIBUTE.match, lines))
        return self.creates or not (
            is_local or self.imports or self.unimports or all(map(_IMPORT.match, lines))
        )

    @cached_property
    def only_defines(self) -> bool:
        """Whether it does nothing but add a function or a class."""
        head = next((line[:_LONGEST_HEADER] for line in self.new if not _is_preamble(line)), "")
        return not self.old and not self.creates and bool(_FUNCTION.match(head) or _TYPE.match(head))

    def touches(self, line: int) -> bool:
        """Whether it changes this old line, or adds lines just above or below it."""
        start, end, _, _ = self.block
        return start < line <= end or (start == end and line in (start, start + 1))


def cut(change: Change) -> list[Hunk]:
    return [hunk for file in change for hunk in _hunks(file)]


def assemble(change: Change, hunks: Collection[Hunk]) -> Change:
    """The part of `change` that is made of these hunks."""
    blocks: dict[str, list[Block]] = {}
    for hunk in hunks:
        blocks.setdefault(hunk.path, []).append(hunk.block)
    return Change(tuple(_only(file, sorted(blocks[file.path])) for file in change if file.path in blocks))


def in_one_place(hunks: Sequence[Hunk]) -> bool:
    """Whether they all lie in one function, or rewrite one run of lines."""
    first = hunks[0]
    if any((hunk.path, hunk.extent) != (first.path, first.extent) for hunk in hunks):
        return False
    adjoining = all(a.block.end == b.block.start and a.old and b.old for a, b in pairwise(hunks))
    return bool(first.extent) or adjoining


def _is_whole(file: FileChange) -> bool:
    return not (file.before and file.after and file.before != file.after and is_ours(file.path))


def _hunks(file: FileChange) -> Iterator[Hunk]:
    if _is_whole(file):
        old, new = (lines_of(text if is_ours(file.path) else "") for text in (file.before, file.after))
        block = Block(0, len(old), 0, len(new))
        yield Hunk(file.path, block, tuple(old), tuple(new), creates=file.before is None)
        return
    old, new = lines_of(file.before), lines_of(file.after)
    functions = _functions(old)
    had, has = (_imports(file.path, text or "") for text in (file.before, file.after))
    for block in (each for found in differences(old, new) for each in _realigned(found, old, new)):
        for part in _split(block, old, new, holds_requirements(file.path)):
            texts = tuple(old[part.start : part.end]), tuple(new[part.new_start : part.new_end])
            name, extent = functions.get(part.start - (not texts[0]), ("", range(0)))
            if name and not texts[0] and _depth(texts[1]) <= _depth(old[extent.start - 1 : extent.start]):
                name, extent = "", range(0)
            before = {each for at in range(part.start, part.end) for each in had.get(at, ())}
            after = {each for at in range(part.new_start, part.new_end) for each in has.get(at, ())}
            yield Hunk(
                file.path, part, *texts, name, extent, False, _locals(after - before), _locals(before - after)
            )


def _imports(path: str, text: str) -> dict[int, list[Import]]:
    """What each line imports, by the line's index."""
    if len(text) > LARGEST_FILE:
        return {}
    module = parse(path, text)
    found: dict[int, list[Import]] = {}
    for item in (item for statement in module.statements for item in statement.items):
        found.setdefault(module.line_of(item.start) - 1, []).append(item.imported)
    return found


def _locals(imports: Collection[Import]) -> frozenset[str]:
    return _words([f"{each.local} " for each in imports])


def _only(file: FileChange, blocks: list[Block]) -> FileChange:
    if _is_whole(file):
        return file
    old, new = lines_of(file.before), lines_of(file.after)
    lines, reached = [], 0
    for start, end, new_start, new_end in blocks:
        lines += old[reached:start] + new[new_start:new_end]
        reached = end
    return replace(file, after="".join(lines + old[reached:]))


def _realigned(block: Block, old: list[str], new: list[str]) -> list[Block]:
    """A diff may take a function's closing brace for that of a new function below it. Give it back."""
    start, end, new_start, new_end = block
    if end < len(old) and old[end].strip() in ("}", "};", "});", "end"):
        for at in range(new_start, new_end):
            if new[at] == old[end] and _depth(new[at + 1 : new_end]) >= _depth([old[end]]):
                own = [Block(start, end, new_start, at)] if start < end or new_start < at else []
                return [*own, Block(end + 1, end + 1, at + 1, new_end + 1)]
    return [block]


def _split(block: Block, old: list[str], new: list[str], is_list: bool) -> Iterator[Block]:
    """Neighbouring lines may have changed for different reasons, and a new definition stands alone."""
    start, end, new_start, new_end = block
    if end - start == new_end - new_start and _pair_up(old[start:end], new[new_start:new_end]):
        yield from (
            Block(start + i, start + i + 1, new_start + i, new_start + i + 1) for i in range(end - start)
        )
        return
    statements = list(_statements(new, new_start, new_end, is_list))
    core = [span for span, alone in statements if not alone or _rewrites(new[slice(*span)], old[start:end])]
    if start < end and not core:
        yield block
        return
    first, last = (core[0][0], core[-1][1]) if core else (new_end, new_end)
    yield from (Block(start, start, *span) for span, _ in statements if span[1] <= first)
    yield from [Block(start, end, first, last)] if core else []
    yield from (Block(end, end, *span) for span, _ in statements if span[0] >= last)


def _pair_up(old: list[str], new: list[str]) -> bool:
    """Whether each line is a new version of the one that it replaces, so that it can change alone."""
    return all(_words([a]) & _words([b]) or a.strip() == b.strip() for a, b in zip(old, new, strict=True))


def _statements(
    lines: list[str], start: int, end: int, is_list: bool
) -> Iterator[tuple[tuple[int, int], bool]]:
    """The statements of `lines[start:end]`, each with the blank lines and decorators above it, and
    whether it stands alone: a definition, or an import or assignment at the top level."""
    while start < end:
        head = next((at for at in range(start, end) if not _is_preamble(lines[at])), end - 1)
        depth, stop = len(indent_of(lines[head])), head + 1
        for at in range(head + 1, end):
            if not _is_inside(lines[at], depth):
                break
            stop = at + 1 if lines[at].strip() else stop
        stop = stop if any(lines[at].strip() for at in range(stop, end)) else end
        line = lines[head][:_LONGEST_HEADER]
        is_definition = _FUNCTION.match(line) or _TYPE.match(line)
        yield (start, stop), bool(is_definition or (not depth and (is_list or _bound([line]))))
        start = stop


def _is_preamble(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith(("@", "# ", "#[", "//", "/*", "*"))


def _is_inside(line: str, depth: int) -> bool:
    """Whether a line goes on with the statement above it, which is indented by `depth`."""
    indent = len(indent_of(line))
    return not line.strip() or indent > depth or (indent == depth and line[indent] in ")]{}")


def _rewrites(new: list[str], old: list[str]) -> bool:
    """Whether a statement is a new version of some of the old lines."""
    if len(old) > _MOST_COMPARED or _bound(new) & _bound(old):
        return True
    head = next((line for line in new if line.strip()), "")[:_LONGEST_HEADER]
    return any(SequenceMatcher(None, head, line[:_LONGEST_HEADER]).ratio() > 0.7 for line in old)


def _functions(lines: Sequence[str]) -> dict[int, tuple[str, range]]:
    """The name and extent of the outermost function around each line, by the line's index."""
    found: dict[int, tuple[str, range]] = {}
    for at, line in enumerate(lines):
        if at not in found and (header := _FUNCTION.match(line[:_LONGEST_HEADER])):
            depth, end = len(indent_of(line)), at + 1
            while end < len(lines) and _is_inside(lines[end], depth):
                end += 1
            name = header[1] or header[2] or header[3]
            found |= dict.fromkeys(range(at, end), (name, range(at + 1, end + 1)))
    return found


def _depth(lines: Sequence[str]) -> int:
    return min((len(indent_of(line)) for line in lines if line.strip()), default=0)


def _words(lines: Sequence[str]) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", "".join(lines)))


def _bound(lines: Sequence[str]) -> frozenset[str]:
    """The names that these lines define, assign or import, but for those inside a function of theirs."""
    names: set[str] = set()
    inner = {at for at, (_, extent) in _functions(lines).items() if at + 1 != extent.start}
    for line in (line[:_LONGEST_HEADER] for at, line in enumerate(lines) if at not in inner):
        if _IMPORT.match(line.lstrip()):
            names |= (
                _words([re.sub(r"^\s*from \S+|\bfrom ['\"].*|\w+(?:\.|::)(?=.*;)", "", line)]) - _IMPORT_WORDS
            )
        elif found := _FUNCTION.match(line) or _TYPE.match(line) or _VARIABLE.match(line):
            names.update(filter(None, found.groups()))
    return frozenset(names)
