"""Every tool that Evo runs without being told to. Each is a built-in gene.

A new entry also needs its line in docs/evo-fixer.yml, and a case in tests/tools/projects.py.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.kernel.memory.assets import BUILT_IN
from bot.kernel.signals.failure import Signal
from bot.kernel.titles import files_of


@dataclass(frozen=True)
class Tool:
    name: str
    kind: Literal["formatter", "linter", "lock", "hooks"]
    command: str
    """Shell that makes only safe fixes. `"$@"` stands for the options and the files."""
    reports: str
    """A pattern that finds its errors, each written as `tool code: message`."""
    files: str = ""
    """The endings of the files that it fixes, or a lock's own files. With none, it takes any."""
    settings: str = ""
    """How the names of its settings, or of a lock's manifests, begin. It runs in their folder."""
    options: str = ""
    """The options to take over from the project's own call of it. One that takes a value ends in `=`."""
    lists_files: bool = False
    """Its check may print only the names of files, or nothing."""

    @property
    def gene(self) -> str:
        return f"{BUILT_IN}tool.{self.name}"

    @property
    def program(self) -> str:
        return self.command.split()[0]

    @property
    def label(self) -> str:
        """As people call it: `ruff format`."""
        return re.split(r' [-"$]', self.command)[0].removesuffix(" run")

    @property
    def title(self) -> str:
        return self.title_for(())

    def title_for(self, files: Sequence[str]) -> str:
        if self.kind == "lock":
            return f"Refresh {self.files.split()[0]}"
        verb = "Format" if self.kind == "formatter" else "Fix"
        return f"{verb} {files_of(files) if files else 'the code'} with {self.label}"

    def reported(self, signal: Signal) -> bool:
        return bool(re.search(self.reports, f"{signal.tool} {signal.code or ''}: {signal.message}"))

    def takes(self, path: str) -> bool:
        return path.endswith(tuple(self.files.split()) or "")


_PYTHON = ".py .pyi .ipynb"
_RUFF = "--config= --line-length= --target-version= --preview"
_BIOME = "biome.json package.json"

_LOCKS = (
    Tool("uv-lock", "lock", "uv lock", r"^uv stale-lock", "uv.lock", "pyproject.toml"),
    Tool(
        "poetry-lock",
        "lock",
        # Poetry 1 upgrades everything without --no-update, and Poetry 2 has no such option.
        "poetry lock $(poetry lock --help | grep -o -m1 -e --no-update)",
        r"^poetry stale-lock|poetry\.lock is not (consistent|up to date)",
        "poetry.lock",
        "pyproject.toml",
    ),
    Tool(
        "npm-lock",
        "lock",
        "npm install --package-lock-only --ignore-scripts --no-audit",
        r"^npm .*(from lock file|lock file's .* does not satisfy|are in sync)",
        "package-lock.json npm-shrinkwrap.json",
        "package.json",
    ),
    Tool(
        "pnpm-lock",
        "lock",
        "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
        r"ERR_PNPM_(OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH|LOCKFILE_MISSING_DEPENDENCY)",
        "pnpm-lock.yaml",
        "package.json pnpm-workspace.yaml",
    ),
    Tool(
        "cargo-lock",
        "lock",
        "cargo update --workspace",
        r"lock file .*--(locked|frozen) was passed",
        "Cargo.lock",
        "Cargo.toml",
    ),
    Tool(
        "go-mod",
        "lock",
        "go mod tidy",
        r"missing go\.sum entry|updates to go\.(mod|sum) needed|go\.(mod|sum) differs|is replaced but not",
        "go.mod go.sum",
        "go.mod",
    ),
)

_LINTERS = (
    Tool(
        "ruff-check",
        "linter",
        'ruff check --fix --no-unsafe-fixes --force-exclude "$@"',
        r"^ruff (?!format|invalid-syntax)\S+:"
        r"|^log : \S+\.pyi?:\d+:\d+: [A-Z]+\d+ |hook ruff(-check)? modified",
        _PYTHON,
        options=f"{_RUFF} --select= --extend-select= --ignore=",
    ),
    Tool(
        "eslint",
        "linter",
        'eslint --fix "$@"',
        r"^eslint ",
        settings="eslint.config. .eslintrc",
        options="-c= --config= --rule= --rulesdir= --ignore-path=",
    ),
    Tool("biome-lint", "linter", 'biome lint --write "$@"', r"^biome lint/", "", _BIOME, "--config-path="),
    Tool(
        "biome-imports",
        "linter",
        'biome check --write --formatter-enabled=false --linter-enabled=false "$@"',
        r"^biome (assist|organizeImports)",
        settings=_BIOME,
        options="--config-path=",
    ),
    Tool(
        "clippy",
        "linter",
        "cargo clippy --fix --allow-dirty --allow-staged --all-targets",
        r"^clippy |^rustc \w*: (unused import|unnecessary |variable does not need to be mutable)",
        ".rs",
        "Cargo.toml",
    ),
    Tool(
        "codespell",
        "linter",
        'codespell --write-changes "$@"',
        r"^\S+ \S*: \S+ ==> [^,]+$",
        options="-L= --ignore-words-list= -I= --ignore-words= -x= --exclude-file= --ignore-regex= "
        "--builtin= --config= --toml=",
    ),
)

_FORMATTERS = (
    Tool(
        "isort",
        "formatter",
        'isort "$@"',
        r"^isort format|hook isort modified",
        _PYTHON,
        ".isort.cfg pyproject.toml setup.cfg",
        "--profile= -l= --line-length= --settings-path= --settings-file= --sp= -m= -p= --project= --sl --tc",
    ),
    Tool(
        "black",
        "formatter",
        'black "$@"',
        r"^black format|hook black(-jupyter)? modified",
        _PYTHON,
        options="-l= --line-length= -t= --target-version= --config= -S --skip-string-normalization "
        "-C --skip-magic-trailing-comma --preview",
    ),
    Tool(
        "ruff-format",
        "formatter",
        'ruff format --force-exclude "$@"',
        r"^ruff format|unformatted: File would be reformatted|hook ruff-format modified",
        f"{_PYTHON} .md",
        options=_RUFF,
    ),
    Tool(
        "prettier",
        "formatter",
        'prettier --write --ignore-unknown "$@"',
        r"^prettier format|hook prettier modified",
        options="--config= --ignore-path= --plugin= --print-width= --tab-width= --trailing-comma= "
        "--prose-wrap= --single-quote --no-semi --use-tabs",
        lists_files=True,
    ),
    Tool(
        "biome-format",
        "formatter",
        'biome format --write "$@"',
        r"^biome format",
        "",
        _BIOME,
        "--config-path=",
    ),
    Tool(
        "gofmt", "formatter", 'gofmt -w "$@"', r"^golangci-lint gofmt", ".go", options="-s", lists_files=True
    ),
    Tool("rustfmt", "formatter", "cargo fmt --all", r"^rustfmt format", ".rs", "Cargo.toml"),
    Tool(
        "clang-format",
        "formatter",
        'clang-format -i "$@"',
        r"-Wclang-format-violations|code should be clang-formatted",
        options="--style= -style= --fallback-style=",
    ),
)

_HOOKS = Tool("pre-commit", "hooks", 'pre-commit run "$@"', r"^pre-commit .*modified files")

TOOLS = {tool.name: tool for tool in (*_LOCKS, _HOOKS, *_LINTERS, *_FORMATTERS)}
"""In the order in which they are tried: nothing runs on a stale lock, and a linter's fix needs formatting."""
