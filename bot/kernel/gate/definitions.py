"""What defines a repository's checks: CI files, scripts, task runners and the settings of checkers.

An edit to any of it is refused unless `commands` or `settings` knows it to be harmless.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bot.kernel.gate.commands import CHECK, STEERS_CHECKS, Command, commands, expanded
from bot.kernel.gate.facts import Fact, facts, flattened, load_yaml
from bot.kernel.gate.refusal import Refusal
from bot.kernel.gate.reported import Gone
from bot.kernel.gate.settings import normal, unknown_edits
from bot.kernel.gate.source import Source, Versions

CI_FILE = re.compile(
    r"(?i)^\.(?:github/(?:workflows|actions)|circleci|buildkite|woodpecker|gitlab)/.*\.ya?ml$"
    r"|(?:^|/)(?:\.?ci/.*|\.gitlab-ci|\.travis|\.drone|\.cirrus|azure-pipelines.*|bitbucket-pipelines"
    r"|\.?appveyor|action|taskfile|\.pre-commit-config)\.ya?ml$"
)
MAKEFILE = re.compile(r"(?i)(?:gnu)?makefile|justfile|.*\.mk")
SCRIPT = re.compile(r"(?i)jenkinsfile|rakefile|dockerfile.*|.*\.(?:sh|bash|ps1|bat|cmd)")
CHECKER_FILE = re.compile(
    r"(?i)(?:\.?ruff|\.?clippy|\.?rustfmt|tox|\.?pytest|nextest|deny|_?typos)\.toml|(?:tox|\.?pytest"
    r"|\.?mypy)\.ini|\.(?:flake8|coveragerc|bandit|isort\.cfg|rspec|simplecov|codespellrc)|\.?pylintrc"
    r"|\.(?:\w+lint|mocha|nyc|c8|prettier)rc.*|\.(?:\w+lint|prettier|semgrep|trivy)ignore"
    r"|(?:pyrightconfig|biome|[tj]sconfig.*)\.jsonc?|(?:jest|vitest|\w+lint|prettier|playwright|karma"
    r"|cypress)\.conf.*|\.(?:golangci|rubocop|yamllint|markdownlint).*|\.?codecov\.ya?ml|(?:phpunit"
    r"|checkstyle)\.xml.*|phpstan\.neon.*"
)
PROJECT_FILE = re.compile(
    r"(?i)(?:pyproject|cargo)\.toml|setup\.cfg|(?:package|composer|deno|angular)\.jsonc?|pom\.xml"
    r"|build\.gradle.*|[\w-]+\.config\.[cm]?[jt]s"
)
"""Files that are mostly about something else. Only their keys that speak of checks count."""
ABOUT_CHECKS = re.compile(
    rf"{CHECK.pattern}|surefire|failsafe|jacoco|checkstyle|pmd|spot(?:bugs|less)|enforcer|typescript|^(?:nyc|c8|minimum)$"
    r"|lints|eslint|skip(?:tests|its)|ignore\w*(?:errors|failures)|failon|warningsaserrors|codespell"
    r"|pydocstyle"
)
PACKAGING = re.compile(
    r"(?i)project|build-system|metadata|options|.*dependenc.*|.*resolutions|overrides|uv|engines|.*\.version"
)
COMMAND_KEY = re.compile(r"(?:run|(?:before_|test_)?scripts?|commands?(?:_pre)?|cmds?|entry|bash|tasks)")
GUARD_KEY = re.compile(
    r"if|when|only|except|rules|condition|continue-?on-?error|allow_failure|soft_fail|ignore_error|shell"
    r"|defaults|working-directory|exclude|exclude_types|files|types|stages|default_stages|skip|needs",
    re.IGNORECASE,
)
NO_GUARD = re.compile(
    r"(?:continue|allow|soft|ignore)[\w-]*: false|if: \W*(?:always|success|cancelled)\(\)\W*"
)
SETUP_ACTION = re.compile(
    r"(?i)setup|install|cache|checkout|upload|download|login|toolchain|codecov|coveralls"
)
ASSIGNED = re.compile(r"(?m)^ *+(?:export |override )?(\w+) *([:?+!]{0,2})= *(.*)")
RULE = re.compile(r"(?m)^([^\s:=#][^:=\n]*):(?!=)(.*)((?:\n(?: .*|(?:if|else|endif).*|$))*)")
STRICT_FLAG = re.compile(r"-Werror\b|-Xlint|-D ?warnings|-Wno-error")


@dataclass
class Definition:
    commands: list[Command] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)


def edited_checks(versions: Versions, gone: Gone) -> Iterator[Refusal]:
    """The change is read as a whole, so a command or a setting may move to another file."""
    read = [(old, _read(old), _read(new)) for old, new in versions if not _only_mends_syntax(old, new)]
    before = {command: old.path for old, was, _ in read for command in was.commands}
    after = {command: old.path for old, _, now in read for command in now.commands}
    came = [command for command in after if command not in before]
    moves = any(new.raw is None for _, new in versions)
    guarded = {old.path for old, was, _ in read if was.commands or moves}
    for command in (each for each in before if each not in after and not each.is_setup):
        heir = next((each for each in (*came, *after) if command.is_kept_by(each, gone)), None)
        if heir is None and command.text not in gone:
            yield _refusal(f"changes or removes `{command.text[:80]}`", before[command])
        came = [each for each in came if each != heir]
    for command in came:
        if after[command] in guarded and not command.may_be_added:
            yield _refusal(f"adds `{command.text[:80]}`", after[command])

    is_new_ci = {old.path for old, _, _ in read if old.raw is None and CI_FILE.search(old.path) and not moves}
    old_facts = {normal(fact): (fact, old.path) for old, was, _ in read for fact in was.facts}
    new_facts = {
        normal(f): (f, old.path) for old, _, now in read if old.path not in is_new_ci for f in now.facts
    }
    written = old_facts | new_facts
    by_keys = {fact[0]: found for fact, found in written.items()}
    for verb, fact in unknown_edits(old_facts, new_facts, gone):
        (keys, _), path = written.get(fact) or by_keys[fact[0]]
        yield _refusal(f"{verb} `{'.'.join(keys[-2:])[:60]}: {fact[1][:60]}`", path)


def _refusal(what: str, path: str) -> Refusal:
    reason = f"it edits a check in a way that is not known to be harmless: it {what} in {path}"
    return Refusal("check-definition", reason, path)


def _only_mends_syntax(old: Source, new: Source) -> bool:
    is_broken = old.raw and old.name.endswith((".yml", ".yaml")) and load_yaml(old) is None
    return bool(is_broken) and re.findall(r"\w+", old.bare) == re.findall(r"\w+", new.bare)


def _read(source: Source) -> Definition:
    found = Definition()
    if source.raw is None:
        return found
    if CI_FILE.search(source.path):
        _read_ci(load_yaml(source), found, {}, frozenset())
    elif MAKEFILE.fullmatch(source.name):
        _read_makefile(source.bare, found)
    elif CHECKER_FILE.fullmatch(source.name) or PROJECT_FILE.fullmatch(source.name):
        _read_settings(source, found)
    elif source.name == "noxfile.py":
        calls = re.findall(r"session\.(?:run|(?=skip))(\w*\([^)]*)", source.bare)
        found.commands += commands("\n".join(re.sub(r"[\s,(\"']+", " ", call) for call in calls), {})
    elif SCRIPT.fullmatch(source.name) or (source.language == "shell" and not source.name.endswith(".bats")):
        script = source.bare
        if source.name.lower().startswith("dockerfile"):
            script = "\n".join(re.findall(r"(?m)^RUN ((?:.*\\\n)*.*)", script))
        ran = list(commands(script, _variables(script), stops=bool(re.search(r"set -\w*e", script))))
        if CHECK.search(source.name) or any(command.is_check and command.may_be_added for command in ran):
            found.commands += ran
    return found


def _variables(text: str) -> dict[str, str]:
    """Every value that a variable is given, so that a change to any of them shows where it is used."""
    found: dict[str, str] = {}
    for name, sign, value in ASSIGNED.findall(text):
        found[name] = (
            f"{found[name]} {sign}= {value}"
            if name in found and sign != "+"
            else f"{found.get(name, '')} {value}".strip()
        )
    return found


def _read_settings(source: Source, found: Definition) -> None:
    is_checker = CHECKER_FILE.fullmatch(source.name)
    for keys, value in facts(source):
        if any(map(COMMAND_KEY.fullmatch, keys)) and "run" not in keys and keys[0] != "project":
            ran = list(commands(re.sub(r"\{posargs\}", "", value), {}, stops=False))
            if is_checker or CHECK.search(keys[-1].removeprefix("pre")) or any(each.is_check for each in ran):
                task = frozenset({f"the task {keys[-1]}"} if source.language == "json" else ())
                found.commands += (Command(each.text, each.guards | task) for each in ran)
        elif is_checker or (
            any(ABOUT_CHECKS.search(key) for key in (*keys, *([value] if "gradle" in source.name else ())))
            and not any(map(PACKAGING.fullmatch, keys[1:] if source.name == "pom.xml" else keys[:2]))
        ):
            tool = re.sub(r"^\.|(?:rc)?\..*|rc$", "", source.name)
            is_shared = not is_checker or source.name in ("tox.ini", "pytest.ini", "mypy.ini", ".flake8")
            found.facts.append((keys if is_shared else (tool, *keys), value))
    found.facts += [(("flags",), flag) for flag in STRICT_FLAG.findall(source.bare)]


def _read_makefile(text: str, found: Definition) -> None:
    """The targets that are named like checks or run one, with their variables filled in."""
    text = text.replace("\\\n", " ")
    variables = _variables(re.sub(r"(?m)^ .*", "", text))
    for target, needs, recipe in RULE.findall(text):
        guards = frozenset({f"make {target.strip()}"})
        ran = list(commands(recipe, variables, guards, stops=False))
        if target == ".IGNORE":
            found.facts.append(((target,), needs))
        elif target[0] != "." and (
            CHECK.search(target) or any(each.is_check and each.may_be_added for each in ran)
        ):
            found.commands += ran
        for need in expanded(needs, variables).split() if target[0] != "." else ():
            if CHECK.search(need) or CHECK.search(target):
                found.commands.append(Command(f"make {need}", guards))
    steering = {
        name: value for name, value in variables.items() if re.search(r"MAKEFLAGS|SHELL|ADDOPTS", name)
    }
    found.facts += [((name,), value) for name, value in steering.items()]
    found.facts += [(("flags",), flag) for flag in STRICT_FLAG.findall(text)]


def _read_ci(node: Any, found: Definition, variables: dict[str, str], guards: frozenset[str]) -> None:
    """Each command takes the conditions and the variables of the steps and jobs around it."""
    if isinstance(node, list):
        for item in node:
            _read_ci(item, found, variables, guards)
    if not isinstance(node, dict):
        return
    for keys, value in flattened(node.get("env") or node.get("variables")):
        name, value = (keys[-1], value) if keys else value.partition("=")[::2]
        variables = variables | {name: value}
        if STEERS_CHECKS.search(name):
            found.facts.append((("env", name), value))
    own = (f"{key}: {value}" for key in node if GUARD_KEY.fullmatch(key) for _, value in flattened(node[key]))
    guards |= {" ".join(guard.split()) for guard in own if not NO_GUARD.fullmatch(guard)}
    if action := _action(node):
        found.commands.append(Command(action, guards))
    for key, value in node.items():
        if key in ("on", "matrix", "python", "node_js"):
            found.facts += _entries(key, value)
        elif COMMAND_KEY.fullmatch(key) and not isinstance(value, dict):
            script = "\n".join(line for _, line in flattened(value))
            found.commands += commands(script, _variables(script) | variables, guards)
        elif key not in ("with", "env", "services"):
            _read_ci(value, found, variables, guards)


def _entries(key: str, value: Any) -> Iterator[Fact]:
    """The events that start a workflow, or the entries of a matrix."""
    for keys, entry in flattened(value):
        if key != "on":
            yield ("matrix", *(keys or (key,))), entry
        elif (event := (*keys, entry)[0]) in ("push", "pull_request", "merge_group", "workflow_call"):
            yield ("on",), event
            if keys[1:] and event != "workflow_call":
                yield ("on", *keys), entry


def _action(step: dict[str, Any]) -> str | None:
    """An action or a pre-commit hook as a command, without its version. One that only sets up is none."""
    name = step.get("uses") or (step.get("id") if not {"run", "name"} & step.keys() else None)
    if not isinstance(name, str):
        return None
    inputs = [
        f"--{keys[-1]}={value}" if keys else value
        for keys, value in flattened(step.get("with") or step.get("args"))
    ]
    if SETUP_ACTION.search(name):
        inputs = [
            each for each in inputs if "checkout" in name and re.match(r"--(?:ref|sparse-checkout)=", each)
        ]
        if not inputs:
            return None
    return " ".join([name.partition("@")[0], *inputs])
