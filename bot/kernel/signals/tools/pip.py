"""pip, uv, Poetry and tox."""

import re

from bot.kernel.signals.log import Log
from bot.kernel.signals.rule import Finding, Rank, Reader, Rule, continued, first


def _unavailable(finding: Finding, log: Log) -> Finding:
    """pip says that a package does not exist when it could not reach the index."""
    requirement = finding.symbols[0]
    parts = tuple(filter(None, re.split(r"[<>=!~,]+", requirement)))
    finding = finding.using(symbols=parts, message=f"No matching distribution found for {requirement}")
    if retry := first(log.before(finding.at, 4), r"WARNING: Retrying \(Retry\(total=0"):
        return finding.using([retry[0]], kind="infra", identity="package index unreachable")
    return finding


def _config(tool: str, pattern: str, code: str, read: Reader | None = None) -> Rule:
    return Rule(tool, pattern, kind="config", code=code, read=read)


RULES = (
    _config(
        "pip",
        r"(?:ERROR: )?(?:Could not find a version that satisfies the requirement"
        r"|No matching distribution found for) (?P<symbol>[^\s;]+)",
        "no-distribution",
        _unavailable,
    ),
    _config("pip", r"ERROR: (?P<message>Cannot install .* conflicting dependencies)", "conflict"),
    _config("pip", r"ERROR: (?P<message>Package .* requires a different Python.*)", "python-version"),
    _config(
        "pip", r"ERROR: (?P<message>(?:Could not open requirements|Invalid requirement).*)", "requirements"
    ),
    _config("pip", r"error: (?P<message>externally-managed-environment)", "externally-managed"),
    Rule("pip", r"(?:ERROR: )?(?P<message>Failed (?:building wheel for|to build) .+)", Rank.STATED, "config"),
    Rule("pip", r"ERROR: pip's dependency resolver does not currently", Rank.NOISE),
    _config("uv", r"(?:\S|error:) (?P<message>No solution found when .*)", "conflict", continued(3)),
    Rule(
        "uv",
        r"\S (?P<message>Failed to (?:build|download|fetch) .*)",
        Rank.STATED,
        "config",
        read=continued(3),
    ),
    _config("uv", r"(?:error: )?(?P<message>The lockfile at .* needs to be updated)", "stale-lock"),
    _config(
        "poetry", r"(?:Error: )?(?P<message>pyproject\.toml changed significantly since \S+)", "stale-lock"
    ),
    _config("poetry", r"(?:Because|So, because) .*version solving failed", "conflict"),
    _config(
        "poetry",
        r"(?:The currently activated|Current) Python version .* not (?:supp|allow)",
        "python-version",
    ),
    Rule(
        "tox",
        r"\S+: failed with (?P<message>\S+ .*is not allowed, use (?P<symbol>allowlist_externals).*)",
        kind="config",
        code="external-command",
        identity="tox {symbol}",
    ),
)
