"""The genes that ship with Evo, in `bot/genes/PROJECT/NAME.yml`."""

from functools import cache
from pathlib import Path

import yaml

import bot
from bot.kernel.genes.format import Definition
from bot.kernel.genes.reading import GeneFile
from bot.kernel.memory.assets import BUILT_IN

FOLDER = Path(bot.__file__).with_name("genes")
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


@cache
def builtin_genes() -> tuple[GeneFile, ...]:
    """Every repair reads them, so this skips the line numbers and checks that the tests go through."""
    return tuple(map(_read, sorted(FOLDER.glob("*/*.yml"))))


def _read(file: Path) -> GeneFile:
    text, project = file.read_text(encoding="utf-8"), file.parent.name
    definition = Definition.model_validate(yaml.load(text, _LOADER))
    return GeneFile(f"{BUILT_IN}{project}.{file.stem}", f"{project}/{file.name}", text, definition)
