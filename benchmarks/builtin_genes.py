"""Runs each built-in gene against real old and new versions of its project.

An example must pass in one era and fail in the next. The gene is given that real log, and its edit must pass
there and print what the old code printed. Each renamed name must be missing in some era where its new name
exists. Needs micromamba and a package index.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bot.kernel.change import Edited, Files
from bot.kernel.genes.builtin import builtin_genes
from bot.kernel.genes.editing import change_of
from bot.kernel.genes.examples import path_of
from bot.kernel.genes.format import Definition, Example
from bot.kernel.genes.matching import answered
from bot.kernel.rewrite.declared import Unsure
from bot.kernel.signals import read_log

ERAS = {
    "2018": "python=3.7 numpy==1.16.6 pandas==0.25.3 django==1.11.29 flask==1.0.4 werkzeug==0.16.1"
    " jinja2==2.10.3 markupsafe==1.1.1 itsdangerous==1.1.0 pytest==3.10.1 pillow==6.2.2 pyyaml==5.3.1"
    " urllib3==1.25.11 pydantic==1.4 sqlalchemy==1.3.24 setuptools==59.8.0 six",
    "2020": "python=3.9 numpy==1.19.5 pandas==1.1.5 django==2.2.28 flask==1.1.4 markupsafe==2.0.1"
    " pytest==6.1.2 pillow==8.0.1 pyyaml==5.4.1 urllib3==1.26.20 pydantic==1.7.4 sqlalchemy==1.3.24"
    " setuptools==59.8.0 six",
    "2021": "python=3.9 numpy==1.21.6 pandas==1.3.5 django==3.2.25 flask==2.0.3 werkzeug==2.0.3"
    " jinja2==3.0.3 itsdangerous==2.0.1 pytest==6.2.5 pillow==8.4.0 pyyaml==5.4.1 urllib3==1.26.20"
    " pydantic==1.8.2 sqlalchemy==1.4.54 setuptools==59.8.0 six",
    "2023": "python=3.11 numpy==1.26.4 pandas==1.5.3 django==4.2.20 flask==2.2.5 werkzeug==2.2.3"
    " pytest==7.4.4 pillow==9.5.0 pyyaml==6.0.2 urllib3==1.26.20 pydantic==1.10.21 sqlalchemy==1.4.54"
    " setuptools==69.5.1 six",
    "2025": "python=3.13 numpy==2.2.6 pandas==2.2.3 django==5.2.8 flask==3.1.2 pytest==8.3.5 pillow==11.3.0"
    " pyyaml==6.0.2 urllib3==2.5.0 pydantic==2.11.9 sqlalchemy==2.0.44 six",
    "2026": "python=3.14 numpy==2.5.5 pandas==3.1.2 django==6.1.4 flask==3.1.3 pytest==9.2.0 pillow==13.0.0"
    " pyyaml==6.0.5 urllib3==2.8.1 pydantic==2.14.4 sqlalchemy==2.1.10 six",
    "node20": "nodejs=20",
    "node25": "nodejs=25",
}
"""Each is what conda-forge gives, and then what the package index gives."""

DJANGO = """
import django, django.conf
backend = "django.template.backends.django.DjangoTemplates"
loaders = [("django.template.loaders.locmem.Loader", {"page.html": "Hello {{ name }}"})]
django.conf.settings.configure(
    SECRET_KEY="key",
    STATIC_URL="/static/",
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.staticfiles"],
    TEMPLATES=[{"BACKEND": backend, "OPTIONS": {"loaders": loaders}}],
)
django.setup()
"""
EXISTING = """
import builtins, importlib, json, sys

def exists(name):
    head, *rest = name.split(".")
    try:
        found = getattr(builtins, head, None) or importlib.import_module(head)
        for part in rest:
            head += "." + part
            found = getattr(found, part) if hasattr(found, part) else importlib.import_module(head)
    except Exception:
        return False
    return True

print(json.dumps([name for name in json.load(sys.stdin) if exists(name)]))
"""


@dataclass(frozen=True)
class Ran:
    passed: bool
    printed: str
    log: str


@dataclass(frozen=True)
class Breakage:
    old: str
    new: str
    green: Ran
    red: Ran


class Eras:
    def __init__(self, cache: Path) -> None:
        self._cache = cache.resolve()

    def of(self, project: str) -> list[str]:
        return (
            [] if project == "actions" else [e for e in ERAS if e.startswith("node") == (project == "node")]
        )

    def program(self, era: str) -> Path:
        runtime, *packages = ERAS[era].split()
        folder = self._cache / era
        program = folder / "bin" / ("python" if packages else "node")
        if not program.exists():
            subprocess.run(["micromamba", "create", "-qyp", folder, "-c", "conda-forge", runtime], check=True)
            if packages:
                subprocess.run([program, "-m", "pip", "install", "-q", *packages], check=True)
        return program

    def run(self, era: str, project: str, path: str, text: str) -> Ran:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "test_any.py").write_text("def test_nothing(): pass\n")
            Path(folder, path).write_text(text)
            by_pytest = project == "pytest" and path != "app.py"
            arguments = ["-m", "pytest"] if by_pytest else [path]
            if project == "django":
                arguments = ["-c", f"{DJANGO}import app"]
            command = [self.program(era), *arguments]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            log = (done.stdout + done.stderr).replace(f"{folder}/", "")
            return Ran(done.returncode == 0, "" if by_pytest else done.stdout, log)

    def breakage(self, project: str, path: str, text: str) -> Breakage | None:
        """The first era in which the text fails, after one in which it passed."""
        last: tuple[str, Ran] | None = None
        for era in self.of(project):
            ran = self.run(era, project, path, text)
            if ran.passed:
                last = era, ran
            elif last:
                return Breakage(last[0], era, last[1], ran)
        return None

    def existing(self, era: str, names: list[str]) -> set[str]:
        command = [self.program(era), "-W", "ignore", "-c", DJANGO + EXISTING]
        return set(json.loads(subprocess.check_output(command, input=json.dumps(names), text=True)))


def verdict(eras: Eras, project: str, gene: Definition, example: Example) -> tuple[str, str]:
    path, before = path_of(gene, example), example.before or ""
    if not (broken := eras.breakage(project, path, before)):
        return "not run", "no two eras show it"
    signals, tree = answered(gene, read_log(broken.red.log)), Files({path: before})
    if not signals:
        return "wrong", f"it does not answer the log: {broken.red.log[-300:]}"
    try:
        after = Edited(tree, change_of(gene, signals, tree)).read(path) or ""
    except Unsure as doubt:
        return "wrong", str(doubt)
    fixed = eras.run(broken.new, project, path, after)
    if not fixed.passed or fixed.printed != broken.green.printed:
        return "wrong", f"{broken.old} printed {broken.green.printed!r}, {broken.new} {fixed.log[-300:]!r}"
    return "right", f"{broken.old} to {broken.new}"


def renames(eras: Eras, genes: list[Definition]) -> Counter[str]:
    """A rename to a function that the gene defines is left to its examples."""
    pairs = [pair for gene in genes for rule in gene.rules for pair in rule.rename.items()]
    pairs = [(old, new) for old, new in pairs if not any(f" {new}" in s for g in genes for s in g.define)]
    found = [eras.existing(era, [name for pair in pairs for name in pair]) for era in eras.of("python")]
    counts: Counter[str] = Counter()
    for old, new in pairs:
        if not any(new in names for names in found):
            outcome = "wrong"
        else:
            outcome = (
                "right" if any(new in names and old not in names for names in found) else "not yet removed"
            )
        counts[outcome] += 1
        if outcome != "right":
            print(f"{outcome:8} {old} -> {new}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for the environments")
    parser.add_argument("projects", nargs="*", help="only genes that begin so, such as django or python/imp")
    options = parser.parse_args()
    eras, counts, projects = Eras(options.cache), Counter[str](), tuple(options.projects)
    genes = [each for each in builtin_genes() if each.name.startswith(projects or "")]
    for gene in genes:
        for example in gene.definition.examples:
            outcome, detail = verdict(eras, gene.name.partition("/")[0], gene.definition, example)
            counts[outcome] += 1
            print(f"{outcome:8} {gene.id}: {detail}", flush=True)
    names = renames(eras, [gene.definition for gene in genes])
    print(f"{len(genes)} genes. Examples: {dict(counts)}. Renames: {dict(names)}.")
    sys.exit(bool(counts["wrong"] or names["wrong"]))


if __name__ == "__main__":
    main()
