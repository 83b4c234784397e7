"""What a capsule rests on: a patch, the files that it touched, and the log lines of its failure."""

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

WHOLE_FILE = 200_000
"""Of a longer file, only the lines around each edit are kept."""
MAX_FILES, MAX_SIZE = 100, 2_000_000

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
        files = tuple(redacted(_shortened(file), secrets) for file in change)
        return cls(Change(files), failure.evidence, tuple(m for m in matchers if m.name in tools))

    @classmethod
    def load(cls, name: str, blobs: Blobs) -> "Evidence":
        """Redacted again, as an earlier version of Evo may have kept a secret."""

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
