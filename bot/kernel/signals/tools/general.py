"""Any tool, from the habits that most of them share. Asked last, surest habit first."""

import re

from bot.kernel.signals.kinds import EXHAUSTED, NETWORK
from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import PATH, frame
from bot.kernel.signals.rule import Finding, Rank, Rule, beneath, first, opening
from bot.kernel.signals.tools.chatter import NOISE

_PLACE = rf"(?P<file>{PATH})(?::|\(|:\[|,? line | on line )(?P<line>\d+)(?:[:,.-] ?\d+)*[\])]?"
_PLAIN_PLACE = rf"(?P<file>{PATH}):(?P<line>\d+)"
_NAMED = re.compile(
    r"""(?<![^\s'"`(\[=])(?![A-Z][a-z]+\.js\b)(?P<file>(?:[A-Za-z]:)?[\w./\\@+\[\]-]{0,200}\w\.
    (?:pyi?|[cm]?[jt]sx?|vue|svelte|astro|s?css|html|go|rs|java|kts?|scala|rb|php|cs|swift|dart|exs?|sol|tf|sh
    |sql|proto|[ch](?:pp)?|cc|json|ya?ml|toml|xml|gradle|csproj|mdx?|rst))(?![\w/-]|\.\w)""",
    re.VERBOSE,
)
_TAGS = r"(?:\[[^\]]{1,30}\] ?|[^\w\s]{1,3} +)*"
_COMPLAINT = (
    r"errors?|fail(?:s|ed|ure|ures|ing)?|fatal|cannot|can't|could ?n[o']t|does ?n[o']t|unable to|no such"
    r"|denied|invalid|missing|unexpected|unknown|unsupported|unrecogni[sz]ed|undefined|mismatch|must"
    r"|incorrect|out of (?:date|sync)|exceed(?:s|ed)|rejected|refus(?:ed|ing)|violations?|conflict|aborted"
    r"|vulnerabilit(?:y|ies)|timed out|broken|please (?:run|add|update|fix)|differs?|is required"
    r"|not (?:found|allowed|set|defined|match|supported|installed|permitted|valid|up.to.date)"
    r"|not (?:properly |correctly )?(?:formatted|sorted)|too (?:long|low|large|many)"
    r"|did ?n[o']t|illegal|unhealthy|unreachable|unavailable|unresolved|crash(?:ed)?|panicked|malformed"
    r"|forbidden|unauthori[sz]ed|incompatible|inaccessible|expired|corrupt(?:ed)?"
    r"|no \w+(?: \w+)? (?:was )?found"
)


def located(finding: Finding, log: Log) -> Finding:
    """Find the file in the message, or on a line of its own nearby."""
    if finding.frames:
        return finding
    named = re.search(rf"(?<![^\s'\"`(]){_PLACE}", finding.message)
    if named and not re.search(r"//|\.(?:com|org|io|net|dev|local)$", named["file"]):
        return finding.using(frames=(frame(named["file"], named["line"]),))
    pointer = rf"[^\w/.]*(?:(?:on|at|in|In|[Ff]ile:?|Location:) +)?{_PLACE}(?:\]|:|, in .*)?$"
    heading = rf"(?:ERROR in |\.\.?/)(?P<file>{PATH})(?:[: ](?P<line>\d+)[\d:-]*)?$"
    near = (
        first(log.before(finding.at, 1), heading)
        or first(log.after(finding.at, 5), pointer)
        or first(log.before(finding.at, 1), pointer)
    )
    if near:
        return finding.using([near[0]], frames=(frame(near[1]["file"], near[1]["line"]),))
    return _mentioned(finding, log)


def _mentioned(finding: Finding, log: Log) -> Finding:
    return finding.using(frames=tuple(frame(file) for file in _NAMED.findall(finding.message)[:1]))


def _explained(finding: Finding, log: Log) -> Finding:
    """Follow a heading to its detail, and to the files that checks list beneath their complaint."""
    if finding.message.endswith((":", "aborted!")) or len(finding.message.split()) < 2:
        until = rf"$|(?i:\W*(?:error|process completed))|{PATH}$"
        rest = opening(log.after(finding.at, 4), 2, until)
        finding = finding.using(rest, message=" ".join([finding.message, *rest.values()]))
    finding = located(finding, log)
    listed = first(log.after(finding.at, 4), rf"(?:[-*M] +|modified: +)?({PATH})$")
    if finding.frames or not listed:
        return finding
    return finding.using([listed[0]], frames=(frame(listed[1][1]),))


def _fault(finding: Finding, log: Log) -> Finding:
    """The same words turn up in the names of tests, and in what passing tests log."""
    if re.search(r"\b(?:DEBUG|TRACE|INFO)\b|(?i:\bignor(?:ing|ed)\b)", log.lines[finding.at]):
        return finding.using(rank=Rank.HINT)
    complaint = rf"(?i)\b(?:{_COMPLAINT}|err|curl|wget)\b|exception|error"
    return finding if re.search(complaint, log.lines[finding.at]) else finding.using(rank=Rank.HINT)


def _no_command(pattern: str) -> Rule:
    return Rule("shell", f"(?:.*: )?{pattern}", Rank.STATED, "config", "command-not-found", "no {symbol}")


def _stated(pattern: str) -> Rule:
    return Rule("log", pattern, Rank.STATED, read=_explained)


_DIAGNOSTICS = (
    rf"{_TAGS}{_PLACE}:* ?(?:- )?\[?(?i:(?:fatal )?(?P<severity>error|warning))\]?:? (?P<message>.+)",
    rf"(?i:\[(?P<severity>error|warn|warning)\]|error:) +{_PLACE}:? (?P<message>.+)",
    rf"{_PLAIN_PLACE}(?::\d+)?:? (?:[A-Z]: )?(?:\[\w+\] )?"
    r"(?P<code>[A-Z]+\d{2,}|[A-Z]\w+/\w+)[:/ ] ?(?P<message>.+)",
    r"::(?P<severity>error|warning) .*?file=(?P<file>[^,:]+)(?:,line=(?P<line>\d+))?.*?::(?P<message>.+)",
    rf"{_TAGS}[❌✗✘] +{_PLACE}: (?P<message>.+)",
)
_MACHINE = (
    Rule(
        "runner",
        r"(?i:.*(?:no space left on device|not enough space on the disk))",
        Rank.FATAL,
        "infra",
        code="disk-full",
        identity="disk full",
    ),
    Rule("network", rf"(?i:.*(?:{NETWORK}))", Rank.TRACE, "infra", read=_fault),
    Rule("runner", rf"(?i:.*(?:{EXHAUSTED}))", Rank.TRACE, "infra", read=_fault),
    _no_command(r"(?P<symbol>[\w./+-]+): (?:command )?not found$"),
    _no_command(r"[Cc]ommand not found: (?P<symbol>[\w./+-]+)$"),
    _no_command(r"(?:The term )?'(?P<symbol>[\w./+-]+)' is not recognized as"),
    Rule("apt", r"E: (?P<message>.+)", Rank.STATED, "config"),
    Rule("sanitizer", r".*ERROR: (?P<code>\w+Sanitizer): (?P<message>.+)"),
    Rule("log", r".*(?:Segmentation fault|core dumped|SIGSEGV|SIGABRT|Assertion .* failed)", Rank.TRACE),
)
_STATEMENTS = (
    rf"{_TAGS}(?:[\w./-]+: )?(?i:\[(?:error|fatal)\]"
    r"|(?:(?:PHP )?(?:fatal |parse )?error(?:\[(?P<code>[\w-]+)\])?|fatal)[\s:!,]"
    r"|::error.*?::) ?:? *(?P<message>\S.*)",
    r"##\[error\]\s*(?P<message>\S.*)",
    rf"{_PLAIN_PLACE}:\d+:? (?P<message>\S+ .+)",
    r"(?:[✗✘✖✕❌\x{d7}]|\[-\]|\[ *FAIL(?:ED)? *\]|FAIL(?:ED|URE)?\b:?) *(?P<message>\S.*)",
    r".*(?:\*\*\* FAILED \*\*\*| \[FAIL\]$|(?:\s\s|\.\.\. ?)(?:FAIL|FAILED|ERROR)$)",
    r"(?i:.*(?:failed|error).*(?:status|http|code|returned)\W{1,4}(?:error: )?40[13]\b)",
)
_HINTS = (
    r".*(?:\w(?:Error|Exception)|\b(?:[Ee]rror|ERROR|FATAL)): \S|.*\bFAILED\b",
    rf"(?i:(?:.*[\s\[(:])?(?:{_COMPLAINT})(?:[\s\]):,!]|\.?$))",
    rf"{_PLAIN_PLACE}:? (?P<message>[A-Za-z]\S* .+)",
)

RULES = (
    *NOISE,
    *(Rule("log", pattern) for pattern in _DIAGNOSTICS),
    Rule("log", rf"{_PLACE}: error:$", read=beneath(2)),
    Rule("log", r"##\[warning\](?P<message>.+)", Rank.WARNING),
    Rule(
        "log",
        rf"{_TAGS}(?i:\[?warn(?:ing)?\b\]?:?|DEPRECATION:) +(?P<message>.+)",
        Rank.WARNING,
        read=_mentioned,
    ),
    *_MACHINE,
    *map(_stated, _STATEMENTS),
    *(Rule("log", pattern, Rank.HINT, read=_explained) for pattern in _HINTS),
)
