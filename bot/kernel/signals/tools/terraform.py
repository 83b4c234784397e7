"""Terraform and OpenTofu, which draw a box around each diagnostic."""

import re

from bot.kernel.signals.log import Log
from bot.kernel.signals.paths import frame
from bot.kernel.signals.rule import Finding, Rule, first


def _boxed(finding: Finding, log: Log) -> Finding:
    """The heading names only a kind of error. The sentence after the quoted source says which."""
    if place := first(log.after(finding.at, 5), r"│ +on (\S+) line (\d+)", until="[^│]"):
        finding = finding.using([place[0]], frames=(frame(*place[1].groups()),))
    if detail := first(log.after(finding.at, 20), r"│ ([A-Z].*)", until="[^│]"):
        sentence = re.split(r"(?<=\.) ", detail[1][1])[0]
        return finding.extended([detail[0]], message=f"{finding.message}: {sentence}")
    return finding


RULES = (Rule("terraform", r"│ (?P<severity>Error|Warning): (?P<message>.+)", read=_boxed),)
