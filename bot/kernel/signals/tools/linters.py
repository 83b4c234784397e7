"""Linters and spell checkers whose layouts the general reader cannot guess."""

from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import PATH, frame
from bot.kernel.signals.rule import Finding, Rule, beneath, first


def _shellcheck(finding: Finding, log: Log) -> Finding:
    if place := first(log.before(finding.at, 12), r"In (.+) line (\d+):$"):
        return finding.using([place[0]], frames=(frame(*place[1].groups()),))
    return finding


def _phpstan(finding: Finding, log: Log) -> Finding | None:
    """A table for each file, with a row for each line."""
    if not (heading := first(log.before(finding.at, 60), r"Line +(\S+\.php)", until="$")):
        return None
    line = log[finding.at].split()[0].lstrip(":")
    return finding.using([heading[0]], frames=(frame(heading[1][1], line),))


def _phpcs(finding: Finding, log: Log) -> Finding | None:
    if not (heading := first(log.before(finding.at, 200), r"FILE: (.+)")):
        return None
    return finding.using([heading[0]], frames=(frame(heading[1][1], log[finding.at].split()[0]),))


def _bandit(finding: Finding, log: Log) -> Finding:
    if place := first(log.after(finding.at, 5), r"Location: (.+?):(\d+)"):
        return finding.using([place[0]], frames=(frame(*place[1].groups()),))
    return finding


RULES = (
    Rule("codespell", r"(?P<file>[^\s:]+):(?P<line>\d+): (?P<message>(?P<symbol>\S+) ==> .+)"),
    Rule(
        "git", r"(?P<file>[^\s:]+):(?P<line>\d+): (?P<message>trailing whitespace|new blank line at EOF)\.$"
    ),
    Rule("shellcheck", r"\^-*\^? (?P<code>SC\d+)(?: \(\w+\))?: (?P<message>.+)", read=_shellcheck),
    Rule("phpstan", r":?\d+ {2,}(?P<message>[A-Z][a-z]+ .+)", read=_phpstan),
    Rule("phpcs", r"\d+ \| (?P<severity>ERROR|WARNING) +\| (?:\[.\] )?(?P<message>.+)", read=_phpcs),
    Rule("bandit", r">> Issue: \[(?P<code>B\d+):\w+\] (?P<message>.+)", read=_bandit),
    Rule("biome", rf"(?P<file>{PATH})(?::(?P<line>\d+):\d+)? (?P<code>[\w/]+) .*━━", read=beneath(1)),
)
