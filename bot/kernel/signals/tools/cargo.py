"""rustc, Clippy, rustfmt, Cargo and its tests."""

import re

from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import frame
from bot.kernel.signals.rule import Finding, Rank, Rule, continued, first, paragraph

_NEXT = r"(?:error|warning)(?:\[\w+\])?: "


def _diagnostic(finding: Finding, log: Log) -> Finding | None:
    if not (place := first(log.after(finding.at, 3), r"(?:-->|┌─|╭▸) (.+?):(\d+):\d+", until=_NEXT)):
        return None
    where = frame(*place[1].groups())
    tool = "rustc" if where.file.endswith(".rs") else "cargo" if where.file.endswith(".toml") else "log"
    finding = finding.using([place[0]], tool=tool, frames=(where,))
    if lint := first(log.after(finding.at, 40), r"= help: .*rust-clippy/.*#(\w+)", until=_NEXT):
        return finding.using([lint[0]], tool="clippy", code=lint[1][1], identity=finding.message)
    # "mismatched types" alone would be every type error at once.
    label = first(log.after(finding.at, 12), r"\|.*[\^-] (expected .*)", until=_NEXT)
    if label and "`" not in finding.message:
        return finding.using([label[0]], message=f"{finding.message}: {label[1][1]}")
    return finding


def _panic(finding: Finding, log: Log) -> Finding:
    if old := re.search(r"panicked at '(.*)', (\S+):(\d+):\d+", finding.message):
        return finding.using(message=old[1], frames=(frame(old[2], old[3]),))
    said = paragraph(log.after(finding.at, 3), until="$|note: |stack backtrace|failures:")
    return finding.using(said, message=" ".join(said.values()) or finding.message)


def _caused(finding: Finding, log: Log) -> Finding | None:
    if not (cause := first(log.after(finding.at, 3), "Caused by:$")):
        return None
    reason = paragraph(log.after(cause[0], 1))
    if any("process didn't exit successfully" in text for text in reason.values()):
        return finding.using([cause[0], *reason], rank=Rank.HINT)
    return finding.using([cause[0], *reason], message=": ".join([finding.message, *reason.values()]))


RULES = (
    Rule("rustc", r"(?P<severity>error|warning)(?:\[(?P<code>[\w-]+)\])?: (?P<message>.+)", read=_diagnostic),
    Rule(
        "rustfmt",
        r"Diff in (?:\\\\\?\\)?(?P<file>.+?)(?::| at line )(?P<line>\d+):$",
        code="format",
        identity="format rustfmt",
    ),
    Rule(
        "cargo test",
        r"thread '.*'(?: \(\d+\))? panicked at (?:(?P<file>\S+):(?P<line>\d+):\d+:$|')",
        Rank.TEST,
        code="panic",
        read=_panic,
    ),
    Rule("cargo test", r"test \S+ (?:- .* )?\.\.\. FAILED$|FAIL \[ *[\d.]+s\] ", Rank.STATED),
    Rule(
        "cargo",
        r"error: (?P<message>(?:failed to select a version|no matching package|the lock file"
        r"|package `.*` cannot|rustc \S+ is not supported).*)",
        kind="config",
        read=continued(1),
    ),
    Rule("cargo", r"error: (?P<message>failed to .+)", Rank.STATED, "config", read=_caused),
    Rule(
        "cargo", r"warning: (?:`.*` .*generated \d+ warning|build failed, waiting)|cargo:[\w-]+=", Rank.NOISE
    ),
)
