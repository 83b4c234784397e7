"""The names that a log reports as gone. Replacing one of them is a migration, and lowers no demand."""

import re

from bot.kernel.signals.failure import Failure

GONE = re.compile(
    r"(?i)deprecat|removed|renamed|no longer|obsolete|has no (?:\w+ )?(?:attribute|member)"
    r"|no module named|no such|cannot (?:import|find|resolve)|can't (?:find|open)|not (?:defined|found"
    r"|a function|callable|supported)|does not exist|undefined(?: name|:)|unresolved"
    r"|unknown (?:\w+ )*(?:option|flag|rule|key|linter|field)|unrecogni[sz]ed|unsupported"
    r"|unexpected (?:keyword|argument)|missing \d+ required|invalid (?:mode|freq)|futurewarning|did you mean"
)
COMPARES = re.compile(r"(?i)^\W*(?:assert(?:ion|\b)|expect)|AssertionError|ComparisonFailure")

Gone = frozenset[str]


def gone(failure: Failure | None) -> Gone:
    """What a failed assertion says is left out: it quotes values, such as "404 not found"."""
    names: set[str] = set()
    for signal in failure.signals if failure else ():
        said = f"{signal.code or ''} {signal.message}"
        if GONE.search(said) and not COMPARES.search(said.strip()):
            names |= {*signal.symbols, *re.findall(r"[\w./-]*\w", GONE.sub(" ", signal.message))}
    return frozenset(names | {name.rpartition(".")[2] for name in names if not name[-1:].isdigit()})
