"""PHP's uncaught errors, and Composer."""

from bot.kernel.signals.rule import Rank, Rule
from bot.kernel.signals.tools.stacks import with_stack

RULES = (
    Rule(
        "php",
        r"(?:PHP )?Fatal error: +Uncaught (?:\w+\\)*(?P<code>\w+): (?P<message>.+) in "
        r"(?P<file>\S+\.php):(?P<line>\d+)$",
        Rank.TRACE,
        read=with_stack,
    ),
    Rule(
        "composer",
        r"- (?P<message>.* requires? .* (?:->|but) .*(?:does not (?:satisfy|match)|missing from"
        r"|conflicts? with|could not be found).*|Root composer\.json requires .* could not be found.*)",
        kind="config",
    ),
    Rule("composer", r"Your requirements could not be resolved to an installable", Rank.STATED, "config"),
)
