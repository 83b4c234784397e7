"""What a capsule rests on: a patch, the files that it touched, and the log lines of its failure."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import rfc8785
from pydantic import Field, ValidationError

from bot.kernel.change import Change, FileChange, decode, encode, is_safe_path, lines_of
from bot.kernel.diffing import LinearMatcher
from bot.kernel.memory.assets import Hash, Record
from bot.kernel.memory.log import BrokenStore, sha256
from bot.kernel.redact import redact
from bot.kernel.signals import read_log
from bot.kernel.signals.failure import Failure
from bot.kernel.signals.matcher import Matcher
from bot.kernel.syntax import parse

WHOLE_FILE = 200_000
"""Of a longer file, only the lines around each edit are kept."""
NEAR, SHORT_STRING = 10, 16
"""Further than this many lines from an edit or an error, code keeps no comments and only short strings."""
MAX_FILES, MAX_SIZE = 100, 2_000_000

DELIMITED = re.compile(r"""(?s)(\w{0,2}(?:"{3}|'{3}|["'`])|#|//|/\*)(.*?)("{3}|'{3}|["'`]|\*/|)""")

Blobs = Callable[[str], bytes]


class StoredFile(Record):
    path: str
    before: Hash | None
    after: Hash | None
    mode: Annotated[str, Field(pattern=r"^100(644|755)$")] | None = None


class Manifest(Record):
    log: Annotated[str, Field(max_length=100_000)]
    matchers: Annotated[tuple[Matcher, ...], Field(max_length=50)] = ()
    patch: Hash
    files: Annotated[tuple[StoredFile, ...], Field(max_length=MAX_FILES)]

    @property
    def parts(self) -> set[str]:
        return {self.patch, *(name for file in self.files for name in (file.before, file.after) if name)}


def blob_path(name: str) -> str:
    return f"evidence/{name[:2]}/{name[2:]}"


def manifest_of(name: str, blobs: Blobs) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(blobs(name))
    except ValidationError as error:
        raise BrokenStore(f"the store is damaged: {blob_path(name)} is not evidence") from error
    if not all(is_safe_path(file.path) for file in manifest.files):
        raise BrokenStore(f"the store is damaged: {blob_path(name)} names a path outside the repository")
    return manifest


@dataclass(frozen=True)
class Evidence:
    change: Change
    log: str
    matchers: tuple[Matcher, ...] = ()
    """The declared matchers that read this log, so that it reads the same in any repository."""

    @classmethod
    def of(
        cls, change: Change, failure: Failure, matchers: Iterable[Matcher] = (), secrets: Sequence[str] = ()
    ) -> "Evidence":
        tools = {signal.tool for signal in failure.signals}
        files = tuple(_kept(file, failure, secrets) for file in change)
        return cls(Change(files), failure.evidence, tuple(m for m in matchers if m.name in tools))

    @classmethod
    def load(cls, name: str, blobs: Blobs) -> "Evidence":
        """Read stored evidence and redact it again, as an earlier version of Evo may have kept a secret."""

        def text(part: str | None) -> str | None:
            return None if part is None else decode(blobs(part))

        manifest = manifest_of(name, blobs)
        files = tuple(FileChange(f.path, text(f.before), text(f.after), f.mode) for f in manifest.files)
        return cls(
            Change(tuple(redacted(file, ()) for file in files)), redact(manifest.log), manifest.matchers
        )

    @cached_property
    def failure(self) -> Failure:
        return read_log(self.log, matchers=self.matchers)

    @property
    def fits(self) -> bool:
        size = sum(len(file.before or "") + len(file.after or "") for file in self.change)
        return len(self.change.files) <= MAX_FILES and size <= MAX_SIZE

    def blobs(self) -> tuple[str, dict[str, bytes]]:
        """The name of this evidence, and its files by their hashes."""
        blobs: dict[str, bytes] = {}

        def keep(data: bytes) -> str:
            blobs[name := sha256(data)] = data
            return name

        def keep_text(text: str | None) -> str | None:
            return None if text is None else keep(encode(text))

        files = tuple(
            StoredFile(
                path=file.path, before=keep_text(file.before), after=keep_text(file.after), mode=file.mode
            )
            for file in self.change
        )
        log = self.log.encode(errors="replace").decode()
        manifest = Manifest(
            log=log, matchers=self.matchers, patch=keep(encode(self.change.diff)), files=files
        )
        return keep(rfc8785.dumps(manifest.model_dump(mode="json"))), blobs


def _kept(file: FileChange, failure: Failure, secrets: Sequence[str]) -> FileChange:
    """Return the file as it is stored: redacted, and without the text that is far from the fix.

    Redaction goes first, as it needs the names that strings may hold.
    """
    if max(len(file.before or ""), len(file.after or "")) > WHOLE_FILE:
        return redacted(_shortened(file), secrets)
    sites = (site for signal in failure.signals for site in signal.sites)
    named = [line for path, line in sites if line and f"/{file.path}".endswith(f"/{path}")]
    return _without_far_text(redacted(file, secrets), named)


def _without_far_text(file: FileChange, named: Iterable[int]) -> FileChange:
    """Empty the comments and long strings far from the fix. Names and line numbers stay."""
    if not file.before or not file.after or not (module := parse(file.path, file.before)).language.code:
        return file
    old, new = lines_of(file.before), lines_of(file.after)
    blocks = LinearMatcher(old, new).get_opcodes()
    spans = [(a, b) for tag, a, b, _, _ in blocks if tag != "equal"] + [(line - 1, line) for line in named]
    near = {row for first, last in spans for row in range(first - NEAR, last + NEAR)}
    pieces, done = [], 0
    for kind, start, end in module.literals:
        rows = range(module.line_of(start) - 1, module.line_of(end - 1))
        if near.isdisjoint(rows) and not any(each.start <= start < each.end for each in module.statements):
            pieces += [file.before[done:start], _emptied(kind, file.before[start:end])]
            done = end
    old = lines_of("".join(pieces) + file.before[done:])
    after = (old[a:b] if tag == "equal" else new[c:d] for tag, a, b, c, d in blocks)
    return replace(file, before="".join(old), after="".join(line for lines in after for line in lines))


def _emptied(kind: str, text: str) -> str:
    """A comment or a string with only its delimiters and its line ends."""
    parts = DELIMITED.fullmatch(text)
    if parts is None or (kind == "string" and len(parts[2]) <= SHORT_STRING):
        return text
    closer = "" if parts[1] in ("#", "//") else parts[3]
    return parts[1] + "".join(re.findall(r"\\?\r?\n", parts[2])) + closer


def _shortened(file: FileChange) -> FileChange:
    if file.before is None or file.after is None or len(file.before) <= WHOLE_FILE:
        return file
    old, new = lines_of(file.before), lines_of(file.after)
    groups = list(LinearMatcher(old, new).get_grouped_opcodes(20))
    before = "".join(line for group in groups for line in old[group[0][1] : group[-1][2]])
    after = "".join(line for group in groups for line in new[group[0][3] : group[-1][4]])
    return replace(file, before=before, after=after)


def redacted(file: FileChange, secrets: Sequence[str]) -> FileChange:
    def clean(text: str | None) -> str | None:
        return text and redact(text, secrets, path=file.path)

    return replace(file, before=clean(file.before), after=clean(file.after))
