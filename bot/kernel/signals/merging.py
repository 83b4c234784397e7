"""Several checks' failures as one."""

from collections.abc import Iterable
from dataclasses import replace

from bot.kernel.signals.failure import Failure, Signal


def together(failures: Iterable[Failure]) -> Failure:
    """Each cause once, with the places that any check gave for it. What no patch fixes is left out."""
    failures = list(failures)
    fixable = [failure for failure in failures if not failure.unfixable]
    if not fixable:
        return failures[0] if failures else Failure("code", "", "", (), "")
    signals: dict[str, Signal] = {}
    for signal in (signal for failure in fixable for signal in failure.signals):
        first = signals.get(signal.fingerprint, signal)
        signals[signal.fingerprint] = replace(first, sites=tuple(dict.fromkeys(first.sites + signal.sites)))
    diffs = dict.fromkeys(failure.printed_diff for failure in fixable if failure.printed_diff)
    reports = {(r.cause, r.file, r.line, r.column): r for failure in fixable for r in failure.reports}
    return replace(
        fixable[0],
        signals=tuple(signals.values()),
        printed_diff="".join(diffs) or None,
        reports=tuple(reports.values()),
    )
