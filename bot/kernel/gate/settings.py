"""The edits to a checker's settings that are known to be harmless. Any other is refused."""

import re
from collections.abc import Collection, Iterator

from bot.kernel.gate.commands import is_tighter, same_demands
from bot.kernel.gate.facts import Fact
from bot.kernel.gate.reported import Gone

# Keys are in lower case, without dashes and underscores.
NEUTRAL = re.compile(
    r"\$schema|(?:min|target|python|required|ecma|language|tool)?versions?|py|go|target|lib"
    r"|module(?:resolution)?|(?:python|mypy)path|paths|baseurl|typeroots|types|jsx|outdir|esmoduleinterop"
    r"|resolvejsonmodule|skiplibcheck|ignoredeprecations|allowsyntheticdefaultimports|sourcetype|parser"
    r"|root|markers|asyncio\w+|log\w+|junit\w+|timeout|deadline|cachedir|outputformat"
    r"|(?:coverage)?reporters?|verbose|show\w+|pretty|relativefiles|testenvironment|preset|transform"
    r"|modulenamemapper|transformignorepatterns|artifactid|groupid|xmlns.*|xsi.*|deps|extras|basepython"
    r"|passenv|(?:allow|white)listexternals|isolatedbuild|requires|usedevelop|description|(?:dev"
    r"|additional)?dependencies|dependency|known(?:first|third)party|djangosettingsmodule|usejunitplatform"
)
"""Keys that say how to build and report, and not what passes."""
EXCLUDES = re.compile(
    r"(?:extend|perfile)*(?:ignores?|excludes?|skips?)|disable(?:errorcode)?|omit|\w*ignorepatterns"
)
INCLUDES = re.compile(
    r"(?:extend)?select|enable|testpaths|testmatch|include|envlist|extends|plugins|branches"
)
STRICT = re.compile(r"\w*strict\w*|no(?:implicit|unused)\w+|disallow\w+|check\w+|warn\w+|failon\w+|enabled")
GENERATED = {"node_modules", "dist", "build", "coverage", "vendor", "target", "venv", ".venv", ".tox", ".git"}
RETIRED = re.compile(
    r"golint|deadcode|varcheck|structcheck|scopelint|maligned|interfacer|(?:pypy-?)?(?:2\.7|3\.[0-7])"
    r"|py(?:27|3[0-7])|ubuntu-(?:1\d|20)\.04|macos-1[0-3](?:\.\d+)?|windows-201\d"
)
"""Linters, and versions on hosted runners, that can no longer be had."""
NARROW_FILTER = re.compile(r"error.*|(?:default|always|once).*|ignore:[^:]*\w{3}.*|ignore::[\w.]+:\w.*")
GROUPING = {"tool", "lint", "inioptions", "flake8", "ruff", "linters", "settings", "linterssettings"}
"""Parts of a key that differ as a setting moves between tools, files and versions."""


def normal(fact: Fact) -> Fact:
    keys = (re.sub(r"[-_]", "", key.lower()) for key in fact[0])
    value = fact[1].lower() if fact[1].lower() in ("true", "false") else fact[1]
    return tuple(key for key in keys if key not in GROUPING) or ("",), value


def unknown_edits(old: Collection[Fact], new: Collection[Fact], gone: Gone) -> Iterator[tuple[str, Fact]]:
    """Each fact that came or went in no harmless way, with a verb for it."""
    lost, came = sorted({*old} - {*new}), sorted({*new} - {*old})
    names = {normal(((name,), ""))[0][0] for name in gone} - {""}
    had = {keys for keys, _ in old}
    renamed = {value for keys, value in lost if keys[-1] in names}
    for keys in sorted({keys for keys, _ in (*lost, *came) if keys[-1].endswith("addopts")}):
        was, now = (" ".join(["tool", *(value for key, value in side if key == keys)]) for side in (old, new))
        if not same_demands(was, now, gone):
            yield "changes", (keys, now.removeprefix("tool").strip())
    for keys, value in came:
        replaced = [other for key, other in lost if key == keys]
        moved = value in renamed or any(
            is_tighter(keys[-1], other, value) or other in gone for other in replaced
        )
        if not (moved or _may_come(keys, value, keys in had)):
            yield "sets", (keys, value)
    for keys, value in lost:
        successors = [other for key, other in came if key == keys]
        moved = any(_succeeds(keys, value, other) for other in successors)
        if not (moved or keys[-1] in names or value in gone or _may_go(keys, value)):
            yield "removes", (keys, value)


def _is_neutral(keys: tuple[str, ...]) -> bool:
    if keys[0] == "on" or "matrix" in keys or any(map(EXCLUDES.fullmatch, keys[:-1])):
        return False
    return keys[-1].endswith("addopts") or any(map(NEUTRAL.fullmatch, keys[1:] or keys))


def _may_come(keys: tuple[str, ...], value: str, existed: bool) -> bool:
    key = keys[-1]
    if _is_neutral(keys):
        return True
    if any(map(EXCLUDES.fullmatch, keys)) or key.endswith("ignore") or "allowfailures" in keys:
        return value.strip("*/").removeprefix("./") in GENERATED
    if key == "filterwarnings":
        return bool(NARROW_FILTER.fullmatch(value))
    if "matrix" in keys or keys[0] == "on":
        return not value.startswith("!") and (existed or "matrix" in keys or len(keys) < 3)
    if INCLUDES.fullmatch(key):
        # A first list takes the place of the default, which may have been wider.
        return not value.startswith("!") and (existed or key in ("extendselect", "enable", "plugins"))
    return value in ("error", "deny") or (value == "true" and bool(STRICT.fullmatch(key)))


def _may_go(keys: tuple[str, ...], value: str) -> bool:
    key = keys[-1]
    excluded = any(map(EXCLUDES.fullmatch, keys)) or (key == "filterwarnings" and value.startswith("ignore"))
    was_off = value in ("off", "warn") or (value == "false" and STRICT.fullmatch(key))
    return bool(_is_neutral(keys) or excluded or was_off or RETIRED.fullmatch(value))


def _succeeds(keys: tuple[str, ...], old: str, new: str) -> bool:
    """Whether `new` is a tighter limit, a newer version or a wider path than `old`."""
    if "matrix" in keys or keys[-1] == "envlist":
        (name, was), (other, now) = (
            (re.sub(r"[\d.]", "", each), re.findall(r"\d{1,9}", each)) for each in (old, new)
        )
        return name == other and list(map(int, now)) > list(map(int, was))
    is_wider = INCLUDES.fullmatch(keys[-1]) and (old.startswith(new) or (old, new) == ("master", "main"))
    return bool(is_wider) or is_tighter(keys[-1], old, new)
