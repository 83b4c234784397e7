"""The commands that a script runs, and the edits to them that are known to be harmless."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.kernel.gate.reported import Gone

WORD = re.compile(r"""&&|\|\||[;|&]|(?:\$\{\{.*?\}\}|\$\([^)]*\)|"[^"]*"|'[^']*'|[^\s;|&])+""")
VARIABLE = re.compile(r"\$\{\{ *env\.(\w+) *\}\}|\$[({](\w+)[)}]|\$(\w+)")
LAUNCHER = re.compile(
    r"(?:[@+({] ?|(?:sudo(?: -\w)*|time|env|exec|xvfb-run(?: -a)?|npx|bunx|uvx|(?:ba)?sh|then|do|else"
    r"|cross-env) |(?:uv|poetry|pipenv|pdm|pipx|coverage) run(?: --\S+)* |(?:bundle|pnpm) exec |(?:npm"
    r"|pnpm|yarn|bun)(?: run)? |(?:\S*python[\d.]*|\$\(?PYTHON\w*\)?) |-m |\S*bin/|\./)*+"
)
CHECK = re.compile(
    r"(?i)(?<![a-z])(?:py\.?test|nose(?:tests|2)?|unittest|tox|nox|jest|vitest|mocha|ava|karma|jasmine"
    r"|rspec|phpunit|ctest|bats|gotestsum|nextest|flake8|pyflakes|pycodestyle|pep8|ruff|\w*lint|biome"
    r"|staticcheck|vet|clippy|rubocop|\w*check|pre-commit|bandit|audit|black|isort|yapf|prettier|(?:go"
    r"|rust)?fmt|mypy|pyright|tsc|tests?|spec|verify|validate|e2e|coverage|codeql)(?![a-z])"
)
RUNNER = re.compile(r"(?:make|just|go|cargo|mvnw?|gradlew?|dotnet|rake) ")
BUILD = re.compile(r"(?:\w+ )?(?:build|compile|install|deps|venv)")
SETUP = re.compile(
    r"(?:(?:pip[\dx]*|uv(?: pip| tool| python)?|poetry|pipenv|pdm|conda|mamba|apt(?:-get)?|apk|brew|yum"
    r"|dnf|choco|gem|bundle|composer|corepack|rustup|nvm|playwright|pre-commit|go|cargo|dotnet"
    r"|setup\.py)(?: -\S+)* "
    r"(?:install|uninstall|add|sync|update|upgrade|download|get|mod|restore|enable|use|config|venv|create"
    r"|develop|activate|toolchain|component|freeze|list|env|self)|install|ci|i|yarn$|venv|virtualenv"
    r"|ensurepip|mkdir|curl|wget|tar|unzip|chmod|sleep|ls|pwd|cat|tee|echo|printf|which|export"
    r"|set -[a-z]+$|fi|done|[})]|exit [1-9]\d*|(?:source|\.) \S*activate|git (?:config|fetch|submodule"
    r"|lfs)|add-apt-repository|service|systemctl|codecov|coveralls|docker (?:compose (?:-f \S+ )?)?(?:up"
    r"|down|pull|login|logs)|\S+ --version)(?: |$)"
)
WRITES_A_FILE = re.compile(r"(?:>|\btee (?:-a )?) ?(?!>|\$\{?GITHUB_|/dev/|/etc/|/tmp/|\S*\.log\b|-a )\S")
STEERS_CHECKS = re.compile(
    r"(?i)skip|ignore|addopts|warn|flags|update|snapshot|^ci$|optimize|toxenv|disable|strict|fail|^shell$"
)
"""Names of variables through which a tool can be told to check less."""
SUCCESSORS = {
    r"py\.test|nosetests|nose2?|unittest(?: discover)?|setup\.py (?:py)?test": "pytest",
    r"flake8|pyflakes|pycodestyle|pep8|ruff(?! format)(?: check)?": "ruff check",
    r"black": "ruff format",
    r"jest|vitest(?: run)?": "vitest",
    r"tslint": "eslint",
    r"golint": "revive",
}
NEUTRAL = re.compile(
    r"-[vqsx]+|-r[fEsxXpPaAN]+|-[nj](?:=?(?:\d+|auto))?|-[BUe]|--(?:verbose|quiet|silent|(?:no-)?colou?r"
    r"|tb|durations|junit-?xml|cov|cov-report|coverage|reporters?|(?:output-)?format|show-[\w-]+"
    r"|statistics|count|diff|no-cache|batch-mode|no-daemon|no-transfer-progress|stacktrace|runInBand"
    r"|maxWorkers|timeout|jobs|parallel|py\d+-plus|(?:python|target)-version|(?:python|node|go)?-?version"
    r"|(?:\w+[-_])?token|(?:skip-)?(?:\w+-)?cache|install-types|non-interactive)(?:=.*)?"
)
STRICTER = re.compile(
    r"--(?:strict[\w-]*|check|ci|locked|frozen\S*|all-\w+|workspace|noEmit)|-race|-W=?error|-D=warnings"
)
LOOSER = re.compile(
    r"--(?:(?:extend-)?(?:ignore|exclude)[\w-]*|deselect|skip|disable|exit-zero|passWithNoTests)(?:=.*)?"
)
TAKES_A_VALUE = re.compile(
    r"-[nkmcjpWD]|--(?:tb|cov-report|junit-?xml|(?:output-)?format|timeout|ignore|exclude|deselect|durations"
    r"|max-[\w-]+|[\w-]*fail-under|line-length|\w+-version)"
)
FLOOR = re.compile(
    r"(?i)fail.?under|^\W*min(?:imum|.?cov\w*)?$|threshold|^(?:lines|branches|functions|statements)$"
)
CEILING = re.compile(r"(?i)^\W*max|line.?length|complexity")
MOST_EXPANSIONS, LONGEST = 5, 10_000


@dataclass(frozen=True)
class Command:
    text: str
    """Without what only launches it, such as `python -m`."""
    guards: frozenset[str] = frozenset()
    """What decides whether it runs, and whether its failure counts."""

    @property
    def is_check(self) -> bool:
        return not self.is_setup and bool(CHECK.search(self.text))

    @property
    def is_setup(self) -> bool:
        """Whether it only prepares the machine or prints something, so that it may change freely."""
        steers = any(STEERS_CHECKS.search(name) for name in re.findall(r"(\w+)=", self.text))
        prints = self.text.startswith(("echo", "printf", "cat", "tee", "curl", "export"))
        is_harmful = prints and (steers or WRITES_A_FILE.search(self.text))
        return not self.text or (bool(SETUP.match(self.text)) and not is_harmful)

    @property
    def may_be_added(self) -> bool:
        """A further check may, unless it is one that rewrites files for the checks after it."""
        options = [word for word in _arguments(self.text) if word.startswith("-")]
        formats = re.search(r"black|isort|prettier|format|fmt|yapf", self.text) and "--check" not in options
        is_plain = all(NEUTRAL.fullmatch(option) or STRICTER.fullmatch(option) for option in options)
        is_tool = CHECK.search(" ".join(self.text.split()[: 2 if RUNNER.match(self.text) else 1]))
        prepares = self.is_setup or self.text.startswith("set -") or BUILD.fullmatch(self.text)
        return bool(prepares) or bool(is_tool and is_plain and not formats)

    def is_kept_by(self, new: "Command", gone: Gone) -> bool:
        texts = [self.text, new.text]
        for old, successor in SUCCESSORS.items():
            if re.match(f"(?:{old})(?: |$)", self.text) and new.text.startswith(successor):
                texts = [re.sub(f"^(?:{old}|{successor})(?= |$)", "tool", text) for text in texts]
        same_tool = texts[0].split()[:1] == texts[1].split()[:1]
        return same_tool and new.guards <= self.guards and same_demands(texts[0], texts[1], gone)


def same_demands(old: str, new: str, gone: Gone) -> bool:
    """Whether a tool checks as much with the `new` arguments as with the `old`."""
    before, after = _arguments(old), _arguments(new)
    lost = [word for word in before if word not in after]
    came = [word for word in after if word not in before]
    for word in list(lost):
        name, _, value = word.partition("=")
        other = next((each for each in came if each.partition("=")[0] == name), None)
        if other is None and name in gone and not FLOOR.search(name):
            other = next(
                (each for each in came if each.partition("=")[2] == value and not LOOSER.match(each)), word
            )
        elif other and not is_tighter(name, value, other.partition("=")[2]):
            continue
        if other:
            lost.remove(word)
            came = [each for each in came if each != other]
    paths = [
        word for word in before[1:] if "/" in word or re.fullmatch(r"test[\w.]+|src|lib|\.|\w+\.py", word)
    ]
    is_quiet = "eslint" in new and "--quiet" in came
    return (
        not is_quiet
        and all(_may_go(word, after) for word in lost)
        and all(_may_come(word, paths) for word in came)
    )


def is_tighter(name: str, old: str, new: str) -> bool:
    """Whether a threshold has moved the way that asks for more."""
    if not all(re.fullmatch(r"\d+(?:\.\d+)?%?", number) for number in (old, new)):
        return False
    was, now = float(old.rstrip("%")), float(new.rstrip("%"))
    return bool(now >= was if FLOOR.search(name) else now <= was and CEILING.search(name))


def _may_go(word: str, left: Sequence[str]) -> bool:
    is_covered = "/" in word and any(word.startswith(f"{other}/") or other == "." for other in left)
    return bool(NEUTRAL.fullmatch(word) or LOOSER.fullmatch(word) or is_covered) and not word.startswith(
        "--cov"
    )


def _may_come(word: str, paths: Sequence[str]) -> bool:
    """A path beside others adds to them. Where there was none, only the whole may be named."""
    if word.startswith("-"):
        return bool(NEUTRAL.fullmatch(word) or STRICTER.fullmatch(word))
    return word in (".", "tests") or (bool(paths) and bool(re.fullmatch(r"[\w./]+", word)))


def _arguments(text: str) -> list[str]:
    words: list[str] = []
    for word in text.split():
        if words and TAKES_A_VALUE.fullmatch(words[-1]) and not word.startswith("-"):
            words[-1] += f"={word}"
        else:
            words.append(word.removeprefix("./").rstrip("/") or ".")
    return words


def commands(
    script: str, variables: Mapping[str, str], guards: frozenset[str] = frozenset(), *, stops: bool = True
) -> Iterator[Command]:
    """The commands of a shell script. `stops` says whether its shell stops at one that fails."""
    conditions: list[str] = []
    for line in re.sub(r"\\\n|\d?>&\d", " ", script).splitlines():
        words = WORD.findall(expanded(re.sub(r"(?<!\S)#.*", "", line), variables))
        cuts = [at for at, word in enumerate(words) if word in ("&&", "||", ";", "|", "&")]
        for first, last in zip([-1, *cuts], [*cuts, len(words)], strict=True):
            text = re.sub(r"[\"']|(?<=\$)\{(\w+)\}", r"\1", " ".join(words[first + 1 : last]))
            if text in ("fi", "done", "esac"):
                del conditions[-1:]
            elif re.match(r"(?:if|while|for|case) ", text):
                conditions.append(text)
            own = _hidden_by(words[last:], "pipefail" in script or "shell: bash" in guards, stops)
            if after_failure := first >= 0 and words[first] == "||":
                own.append("a failure before it")
            if not (after_failure and text in ("exit", "false")):
                yield from _command(text, guards | {*conditions, *own})


def expanded(text: str, variables: Mapping[str, str]) -> str:
    for _ in range(MOST_EXPANSIONS):
        text = VARIABLE.sub(lambda used: variables.get(used[used.lastindex or 0], used[0]), text)[:LONGEST]
    return text


def _hidden_by(rest: list[str], pipefail: bool, stops: bool) -> list[str]:
    """The operators after a command that lose its exit status."""
    fails_anyway = re.search(r"\b(?:exit(?! 0)|false)\b", " ".join(rest))
    hiding = {"||": not fails_anyway, "|": not pipefail, "&": True, ";": not stops and len(rest) > 1}
    return [f"`{word}`" for word in rest if hiding.get(word)]


def _command(text: str, guards: frozenset[str]) -> Iterator[Command]:
    if flags := re.match(r"set -([a-z]+)", text):
        yield from (Command("set -o errexit") for flag in flags[1] if flag == "e")
        yield from (Command(f"set -o {name}") for name in ("errexit", "pipefail") if name in text)
        return
    text = text.replace("docker-compose", "docker compose")
    while found := re.match(r"(\w+)=(\S*) ?|@?-(?!m ) ?", text := LAUNCHER.sub("", text, count=1)):
        guards |= {found[0].strip()} if not found[1] or STEERS_CHECKS.search(found[1]) else set()
        text = text[found.end() :]
    steered = [guard for guard in guards if re.match(r"\w+=", guard)]
    yield Command(text or " ".join(steered), guards)
