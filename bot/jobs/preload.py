"""Work that every job would repeat in its own process, done once before the workers fork."""

import importlib

import httpx

from bot.drivers.app import notes
from bot.github import certificates
from bot.kernel import gate, rewrite
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import load_config
from bot.kernel.genes.builtin import builtin_genes
from bot.kernel.memory import projections
from bot.kernel.memory.assets import Record
from bot.kernel.signals import read_log
from bot.settings import Settings

_CODE = "import lib\n\nlib.{}(1)\n"
_LOG = """\
Traceback (most recent call last):
  File "app.py", line 3, in <module>
    lib.old(1)
AttributeError: module 'lib' has no attribute 'old'
##[error]Process completed with exit code 1.
"""


def preload(settings: Settings) -> None:
    httpx.Client(verify=certificates()).close()  # The first client imports a hundred modules.
    _rehearse(settings)
    builtin_genes()
    for record in Record.__subclasses__():
        record.model_rebuild()
    notes.templates.compile()
    projections.templates.compile()
    if settings.has_model:
        importlib.import_module("openai")


def _rehearse(settings: Settings) -> None:
    """Learn, replay and judge a small fix, to load the patterns and schemas that a real one needs."""
    failure = read_log(_LOG, secrets=settings.secrets)
    change = Change((FileChange("app.py", _CODE.format("old"), _CODE.format("new")),))
    examples = [rewrite.Example(change, failure)]
    lesson = rewrite.Lesson.from_json(rewrite.learn(examples).to_json())
    rewrite.propose(lesson, examples, failure, Files({"app.py": _CODE.format("old")}))
    gate.judge(change, load_config("mode: suggest", ""), workflows=False, failure=failure)
