"""For each tool, a small project on which its real check fails."""

import json
import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
OFFLINE = {"UV_OFFLINE": "1", "CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "npm_config_offline": "true"}


@dataclass(frozen=True)
class Project:
    check: str
    files: dict[str, str]
    fixed: dict[str, str]
    """Each file that the fix changes, and a piece of its new text."""
    lock: str = ""
    """Writes the lock file, which `later` then makes stale."""
    later: dict[str, str] = field(default_factory=dict)


def package(name, **fields):
    return json.dumps({"name": name, "version": "1.0.0", **fields}, indent=2) + "\n"


def hook(name, entry, **fields):
    hooks = [{"id": name, "name": name, "entry": entry, "language": "system", **fields}]
    return yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})


def require(*programs):
    """Skips a test where a program is missing, but never in CI, which installs them all."""
    for program in programs:
        if not shutil.which(program, path=PATH):
            (pytest.fail if os.getenv("REQUIRE_EVERY_TOOL") else pytest.skip)(f"{program} is not installed")


ESLINT = {"eslint.config.mjs": 'export default [{ rules: { "prefer-const": "error" } }];\n'}
NPM = {"package.json": package("shop"), "tax/package.json": package("tax"), ".gitignore": "node_modules\n"}
NEEDS_TAX = {"package.json": package("shop", dependencies={"tax": "file:tax"})}
PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'
CRATE = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    ".gitignore": "target\n",
}
UNTIDY = {"old.py": "import os\ny  =  2\n"}
"""No check looks at it, so no fix may touch it."""

PYTHON = {
    "ruff-check": Project("ruff check a.py", UNTIDY | {"a.py": "import os\n\nx = 1\n"}, {"a.py": "x = 1"}),
    "ruff-format": Project("ruff format --check a.py", UNTIDY | {"a.py": "x=1\n"}, {"a.py": "x = 1"}),
    "black": Project("black -S --check a.py", UNTIDY | {"a.py": "x='a'\n"}, {"a.py": "x = 'a'"}),
    "isort": Project("isort --check a.py", {"a.py": "import sys\nimport os\n"}, {"a.py": "os\nimport sys"}),
    "codespell": Project("codespell -L nd", {"a.md": "We recieve nd.\n"}, {"a.md": "We receive nd."}),
    "uv-lock": Project(
        "uv lock --check",
        {"pyproject.toml": PYPROJECT},
        {"uv.lock": 'version = "2"'},
        "uv lock",
        {"pyproject.toml": PYPROJECT.replace('"1"', '"2"')},
    ),
}
OTHERS = {
    "prettier": Project("prettier --check .", {"a b.js": "let  a=1\n"}, {"a b.js": "let a = 1;"}),
    "eslint": Project("eslint .", ESLINT | {"src/a.js": "let a = 1;\nf(a);\n"}, {"src/a.js": "const a"}),
    "biome-lint": Project(
        "biome lint --error-on-warnings", {"a.js": "let a  = 1;\nf(a);\n"}, {"a.js": "const a  = 1"}
    ),
    "biome-imports": Project(
        "biome ci",
        {"a.js": 'import { b } from "b";\nimport { a } from "a";\n\na(b);\n'},
        {"a.js": '"a";\nimport { b }'},
    ),
    "biome-format": Project("biome ci", {"a.js": "f(  1 )\n"}, {"a.js": "f(1);"}),
    "gofmt": Project('test -z "$(gofmt -l .)"', {"a.go": "package a\nvar  X=1\n"}, {"a.go": "var X = 1"}),
    "rustfmt": Project(
        "cargo fmt --check", CRATE | {"src/lib.rs": "pub fn  a( ) {}\n"}, {"src/lib.rs": "fn a()"}
    ),
    "clippy": Project(
        "cargo clippy -- -D warnings",
        CRATE | {"src/lib.rs": "pub fn a() -> i32 {\n    return 1;\n}\n"},
        {"src/lib.rs": "{\n    1\n}"},
        "cargo generate-lockfile",
    ),
    "clang-format": Project(
        "clang-format --dry-run -Werror --style=WebKit a.c",
        {"a.c": "int  f( ){return 0;}\n"},
        {"a.c": "int f()"},
    ),
    "poetry-lock": Project(
        "poetry check --lock",
        {"pyproject.toml": PYPROJECT},
        {"poetry.lock": ">=3.10"},
        "poetry lock",
        {"pyproject.toml": PYPROJECT.replace("3.11", "3.10")},
    ),
    "npm-lock": Project("npm ci", NPM, {"package-lock.json": "file:tax"}, "npm install", NEEDS_TAX),
    "pnpm-lock": Project(
        "pnpm install --frozen-lockfile", NPM, {"pnpm-lock.yaml": "file:tax"}, "pnpm install", NEEDS_TAX
    ),
    "cargo-lock": Project(
        "cargo check --locked",
        CRATE | {"src/lib.rs": ""},
        {"Cargo.lock": "0.2.0"},
        "cargo generate-lockfile",
        {"Cargo.toml": CRATE["Cargo.toml"].replace("0.1.0", "0.2.0")},
    ),
    "go-mod": Project(
        "go build ./...",
        {
            "go.mod": "module shop.test/a\n\ngo 1.19\n\nreplace shop.test/tax => ./tax\n",
            "a.go": 'package a\n\nimport "shop.test/tax"\n\nvar X = tax.Rate\n',
            "tax/go.mod": "module shop.test/tax\n\ngo 1.19\n",
            "tax/tax.go": "package tax\n\nvar Rate = 1\n",
        },
        {"go.mod": "require shop.test/tax"},
    ),
    # The check fixes a copy, as it would in CI, so that the fix is left to Evo.
    "pre-commit": Project(
        'copy=$(mktemp -d); trap \'rm -rf "$copy"\' EXIT; cp -R . "$copy"; cd "$copy"; pre-commit run -a',
        {".pre-commit-config.yaml": hook("trim", "sed -i s/[[:blank:]]*$//"), "a.txt": "a  \nb\n"},
        {"a.txt": "a\nb"},
    ),
}
