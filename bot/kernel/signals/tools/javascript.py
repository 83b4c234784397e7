"""tsc, ESLint, Prettier, Jest, TAP and bundlers. Vitest and Mocha print plain exceptions: see `stacks`."""

import re

from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import PATH, SPACED, frame
from bot.kernel.signals.rule import Finding, Rank, Rule, first, opening, paragraph
from bot.kernel.signals.tools.general import located
from bot.kernel.signals.tools.stacks import FRAME_START, with_stack

_SOURCE_LINE = r">? *\d+ \|"


def _stylish(finding: Finding, log: Log) -> Finding | None:
    """The file is named once, above its problems."""
    heading = first(log.before(finding.at, 500), rf"({SPACED}{PATH})$", until=r"(?!\d+:\d+ )")
    if not heading:
        return None
    line = log[finding.at].strip().partition(":")[0]
    tool = "yamllint" if heading[1][1].endswith((".yml", ".yaml")) else finding.tool
    return finding.using([heading[0]], tool=tool, frames=(frame(heading[1][1], line),))


def _jest(finding: Finding, log: Log) -> Finding | None:
    said = paragraph(log.after(finding.at, 14), until=rf"{_SOURCE_LINE}|{FRAME_START}|● |Test Suites:")
    if not said or re.match(r"● (?:Console|Deprecation Warning|Validation Warning)", finding.message):
        return None
    at, headline = next(iter(said.items()))
    if re.search(r"error.{0,3} TS\d+", headline):
        return None
    finding = finding.using([at], at=at, message=headline)
    if thrown := re.match(r"(\w*Error): (.*)", headline):
        finding = finding.using(code=thrown[1], message=thrown[2])
    elif headline.startswith("expect("):
        values = dict([item for item in said.items() if re.match(r"Expected|Received|[-+] ", item[1])][:6])
        finding = finding.using(values, message=" ".join([headline, *values.values()]))
    elif missing := re.match(r"(Cannot find module '[^']+') from", headline):
        finding = finding.using(message=missing[1])
    if marked := first(log.after(at, 80), r"> *\d+ \|(.*)", until=f"{FRAME_START}|● "):
        finding = finding.using([marked[0]], statement=marked[1][1].strip())
    finding = with_stack(finding, log, reach=80)
    if any(place.owner == "repository" for place in finding.frames):
        return finding
    suite = first(log.before(finding.at, 300), rf"FAIL +(?:\S+ +)?({PATH})")
    return finding.using([suite[0]], frames=(*finding.frames, frame(suite[1][1]))) if suite else finding


def _tap(finding: Finding, log: Log) -> Finding | None:
    said = paragraph(log.after(finding.at, 30), until=r"\.\.\.$|(?:not )?ok \d")
    if first(said.items(), "failureType: 'subtestsFailed'"):
        return finding.using(said, rank=Rank.NOISE)
    if place := first(said.items(), rf"(?:location: '|at: .*\(|# \(in test file )({PATH})(?::|, line )(\d+)"):
        finding = finding.using([place[0]], frames=(frame(*place[1].groups()),))
    if not (error := first(said.items(), r"(?:error|message): (.*)|# +(`.*failed.*)")):
        return finding.using(rank=Rank.STATED)
    if name := first(said.items(), r"name: '(\w+)'"):
        finding = finding.using([name[0]], code=name[1][1])
    detail = {error[0]: (error[1][1] or error[1][2] or "").strip("'")}
    if detail[error[0]] in ("|-", ">"):
        detail = opening(log.after(error[0], 6), 3, until=r"\w+: ")
    return finding.using([error[0], *detail], message=" ".join(detail.values()) or finding.message)


RULES = (
    Rule(
        "tsc",
        rf"(?:.*(?:[^\pL ]| in) +)?(?P<file>{SPACED}{PATH})[(:](?P<line>\d+)[,:]\d+(?:\):| -|:) error:? "
        r"(?P<code>TS\d+): (?P<message>.+)",
    ),
    Rule("tsc", r"(?:error )?(?P<code>TS\d+): (?P<message>.+)"),
    Rule(
        "eslint",
        r"\d+:\d+ +(?P<severity>(?i:error|warning)):? +(?P<message>.+?)(?: {2,}\(?(?P<code>[\w@/-]+)\)?)?$",
        read=_stylish,
    ),
    Rule("prettier", rf"\[warn\] (?P<file>{SPACED}{PATH})$", code="format", identity="format prettier"),
    Rule(
        "prettier",
        r"(?:\[warn\] )?Code style issues found",
        Rank.STATED,
        code="format",
        identity="format prettier",
    ),
    Rule("jest", r"● \S", Rank.TEST, read=_jest),
    Rule("tap", r"not ok \d+ (?:- )?(?P<message>[^#]*)$", Rank.TEST, read=_tap),
    Rule(
        "webpack",
        r"Module not found: (?:Error: )?(?P<message>Can't resolve '[^']+')",
        code="module-not-found",
        read=located,
    ),
    Rule("webpack", r"Module (?:parse|build) failed: .+", read=located),
    Rule("webpack", r"> Build failed because of webpack errors", Rank.EXIT),
    Rule("next", r"Type error: (?P<message>.+)", read=located),
    Rule(
        "eslint",
        rf"(?P<file>{PATH}): line (?P<line>\d+), col \d+, (?P<severity>Error|Warning) - "
        r"(?P<message>.+?)(?: \((?P<code>[\w@/-]+)\))?$",
    ),
)
