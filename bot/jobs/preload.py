"""Work that every job would repeat in its own process, done once before the workers fork."""

import importlib

import httpx

from bot.drivers.app import notes
from bot.github import certificates
from bot.kernel.memory import projections
from bot.kernel.memory.assets import Record
from bot.kernel.signals import read_log
from bot.settings import Settings


def preload(settings: Settings) -> None:
    httpx.Client(verify=certificates()).close()  # The first client imports a hundred modules.
    read_log("ValueError: the first log compiles the rules", secrets=settings.secrets)
    for record in Record.__subclasses__():
        record.model_rebuild()
    notes.templates.compile()
    projections.templates.compile()
    if settings.has_model:
        importlib.import_module("openai")
