"""Reads the cases of format 1, whose fields all lay side by side."""

from typing import Any

REQUEST = ("objective", "hint", "only", "review")
COST = ("tokens", "steps", "seconds", "tokens_saved")
MODEL = ("phase", "strategy", "goals", "reflect")
WORK = ("floor", "against", "proof", "attempts", "owed", "dispatched", "quarantined")
ROUND = ("how", "fixer", "patches", "blamed")
MOVED = frozenset(("asked", "approved", *REQUEST, *COST, *MODEL, *WORK, *ROUND))


def case(old: dict[str, Any]) -> dict[str, Any]:
    """The same case in today's shape. An approval is dropped, since it did not name its diff exactly."""
    if MOVED.isdisjoint(old):
        return old

    def part(names: tuple[str, ...]) -> dict[str, Any]:
        return {name: old[name] for name in names if name in old}

    return {
        **{name: value for name, value in old.items() if name not in MOVED},
        "patch": (old.get("patches") or [""])[-1],
        "request": {**part(REQUEST), "kind": old.get("asked")},
        "cost": part(COST),
        "model": part(MODEL),
        "work": _work(old),
    }


def _work(old: dict[str, Any]) -> dict[str, Any]:
    last = _round(old) if old.get("patches") and old.get("source") else None
    is_pushed = bool(last) and not (old.get("owed") or old.get("dispatched"))
    progress = {"tried": old.get("patches", ()), "blamed": old.get("blamed", ())}
    work = {
        "waits_for": "approval" if old.get("quarantined") else "checks" if is_pushed else "step",
        "attempts": max(int(old.get("attempts", 0)) - is_pushed, 0),
        "parent_sha": old.get("floor", ""),
        "failing_test_sha": old.get("proof", ""),
        "against": old.get("against", ""),
    }
    passed = {"passed": [last], "passed_checks": old.get("checks", ())} if last else {}
    if old.get("result") == "ready":
        return {**work, **passed, "progress": progress, "parent_sha": old.get("commit", "")}
    is_revision = old.get("floor", "") not in (old.get("base"), old.get("proof"), "")
    pending = {"pending": last} if is_pushed else {}
    return {**work, **(passed if is_revision else {}), "progress": progress | pending}


def _round(old: dict[str, Any]) -> dict[str, Any]:
    signals = old.get("signals", ())
    return {
        "source": old["source"],
        "title": old.get("title", ""),
        "explanation": old.get("strategy", ""),
        "patch": old["patches"][-1],
        "aims": signals,
        "genes": dict.fromkeys(old.get("genes", ()), signals),
        "how": old.get("how", ""),
        "tool": old.get("fixer"),
    }
