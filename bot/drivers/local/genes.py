"""The genes that are written in the user's work tree."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.git import WorkTree
from bot.kernel import config
from bot.kernel.change import decode
from bot.kernel.errors import EvoError
from bot.kernel.genes.format import FOLDER
from bot.kernel.genes.reading import SUFFIXES, Written, read_gene, read_genes


@dataclass(frozen=True)
class Tested:
    file: str
    valid: bool
    examples: int
    faults: list[str]


def gene_files_in(root: Path) -> dict[str, str]:
    """Committed or not, so that a gene can be tried as soon as it is saved."""
    return {file.relative_to(root).as_posix(): decode(file.read_bytes()) for file in _under(root / FOLDER)}


def written_here() -> Written:
    """Outside a repository there are none."""
    root = repository_root()
    files = gene_files_in(root) if root else {}
    return read_genes(files, _config(root)) if files else Written([], [])


def run_examples(path: Path | None) -> Iterator[Tested]:
    """Check the gene at `path`, or each one under it. By default, the repository's."""
    root = repository_root()
    if path is None:
        files = gene_files_in(root or Path())
    else:
        files = {str(file): decode(file.read_bytes()) for file in (_under(path) if path.is_dir() else [path])}
    settings = _config(root)
    for name, text in files.items():
        try:
            gene = read_gene(name, text, settings)
        except config.ConfigError as error:
            yield Tested(name, False, 0, [str(error)])
        else:
            faults = list(gene.failing_examples(settings.matchers))
            yield Tested(name, True, len(gene.definition.examples), faults)


def _under(folder: Path) -> list[Path]:
    found = (file for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES)
    return sorted(file for file in found if file.is_file() and not file.is_symlink())


def repository_root() -> Path | None:
    try:
        return WorkTree().root
    except EvoError:
        return None


def _config(root: Path | None) -> config.Config:
    file = root and root / config.PATH
    return config.load_config(decode(file.read_bytes()) if file and file.is_file() else None)
