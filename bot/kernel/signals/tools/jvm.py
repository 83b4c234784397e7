"""javac, Kotlin, Checkstyle, Maven and Gradle. Their tests print exceptions: see `stacks`."""

import re

from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import frame
from bot.kernel.signals.rule import Finding, Rank, Rule, first, opening, paragraph
from bot.kernel.signals.tools.general import located

_FILE = r"(?P<file>(?:/?[A-Za-z]:)?[^\s:]+\.(?:java|kts?|scala|groovy))"
_NO_HEADER = r"\[WARN\w*\] Missing header in: (.+)"
_OWN_NAMES = re.compile(
    r"(?:Execution failed for task|A problem occurred \w+ (?:root )?project) '[^']*'\. (?=\S)"
    r"| for arguments .*"
)


def _javac(finding: Finding, log: Log) -> Finding:
    """The name that "cannot find symbol" is about comes a few lines down."""
    if finding.message != "cannot find symbol":
        return finding
    if not (symbol := first(log.after(finding.at, 3), r"(?:\[ERROR\] +)?symbol *: +(\w+ ([\w.]+).*)")):
        return finding
    return finding.using([symbol[0]], message=f"cannot find symbol: {symbol[1][1]}", symbols=(symbol[1][2],))


def _goal(finding: Finding, log: Log) -> Finding:
    """The project's name varies, and a goal that only sums up other errors says nothing new."""
    message = re.sub(r" (?:on|for) project \S+?(?=: )| ?-> \[Help \d\]", "", finding.message)
    if re.search(r"Compilation failure|There (?:are|were) test failures", message):
        return finding.using(rank=Rank.HINT, message=message)
    if re.search(
        r"[Cc]ould not (?:be )?(?:resolve|find|transfer)|Non-resolvable|release|class file", message
    ):
        return finding.using(rank=Rank.TOOL, kind="config", message=message)
    if "license header" in message:
        named = ((index, re.match(_NO_HEADER, text)) for index, text in log.before(finding.at, 300))
        files = {index: frame(found[1]) for index, found in named if found}
        return finding.using(files, message=message, frames=tuple(files.values()))
    return located(finding.using(message=message), log)


def _wrapper(finding: Finding, log: Log) -> Finding:
    """With -e, Maven repeats a failed goal as two or three exceptions of its own."""
    stack = paragraph(log.after(finding.at, 200), until="(?!at )")
    return finding.spanning(stack, finding.lines)


def _what_went_wrong(finding: Finding, log: Log) -> Finding:
    said = opening(log.after(finding.at, 12), 6, until=r"$|\* Try")
    message = " ".join(text.lstrip("> ") for text in said.values())
    message = _OWN_NAMES.sub("", message) or finding.message
    summary = re.search(
        r"Compilation (?:failed|error)|There were failing tests|rule violations|non-zero exit value", message
    )
    unresolved = re.search(
        r"Could not (?:resolve|find)|Plugin .* was not found|requires Java|class file", message
    )
    rank = Rank.HINT if summary else Rank.TOOL
    finding = finding.using(said, message=message, rank=rank, kind="config" if unresolved else "code")
    if script := first(log.before(finding.at, 3), r"\w+ file '(.+)' line: (\d+)"):
        return finding.using([script[0]], frames=(frame(*script[1].groups()),))
    return located(finding, log)


RULES = (
    Rule(
        "checkstyle",
        rf"(?:\[(?:ant:)?checkstyle\] )?\[(?P<severity>ERROR|WARN)\] {_FILE}:(?P<line>\d+)(?::\d+)?: "
        r"(?P<message>.+) \[(?P<code>\w+)\]$",
    ),
    Rule(
        "javac",
        rf"\[(?P<severity>ERROR|WARNING)\] {_FILE}:\[(?P<line>\d+)(?:,\d+)?\] (?:error: )?(?P<message>.+)",
        read=_javac,
    ),
    Rule(
        "javac",
        rf"(?:\[javac\] )?{_FILE}:(?P<line>\d+): (?P<severity>error|warning): (?:\[\w+\] )?(?P<message>.+)",
        read=_javac,
    ),
    Rule("kotlin", rf"e: (?:file://)?{_FILE}:(?: \()?(?P<line>\d+)(?::\d+|, \d+\):) (?P<message>.+)"),
    Rule(
        "maven",
        r"\[(?:ERROR|FATAL)\] +(?P<message>(?:Failed to execute goal|Non-resolvable|Plugin \S+ or one).+)",
        Rank.STATED,
        read=_goal,
    ),
    Rule(
        "maven",
        r"(?:Caused by: )?org\.apache\.maven\.[\w.]+\.(?:LifecycleExecution|MojoExecution|MojoFailure"
        r"|CompilationFailure)Exception: (?P<message>.+)",
        Rank.HINT,
        read=_wrapper,
    ),
    # Surefire's closing list repeats each failed test in short.
    Rule(
        "maven",
        r"\[ERROR\] +[A-Z]\w*(?:[.>]\w+)+:\d+(?:->\S+)? (?P<message>.+)",
        Rank.STATED,
    ),
    Rule("maven", r".*<<< (?:FAILURE|ERROR)!", Rank.HINT),
    Rule("gradle", r"\* What went wrong:", read=_what_went_wrong),
)
