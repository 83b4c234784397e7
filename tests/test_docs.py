"""The manual says what the product does."""

import re
from pathlib import Path
from typing import get_args

import pytest
import typer

from bot import cli
from bot.features.commands import HANDLERS
from bot.kernel.commands import COMMANDS
from bot.kernel.memory.events import Event

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DOCUMENTED_FOLDERS = ("bot/kernel/signals", "bot/network", "tests")
OTHER_PAGES = [ROOT / "CHANGELOG.md", *(ROOT / folder / "README.md" for folder in DOCUMENTED_FOLDERS)]
MANUAL = (ROOT / "docs/commands.md").read_text()


def leaves(command, words=("evo",)):
    if not hasattr(command, "commands") or command.invoke_without_command:
        yield (
            " ".join(words),
            {name for param in command.params for name in param.opts if name.startswith("--")},
        )
    for name, inner in getattr(command, "commands", {}).items():
        yield from leaves(inner, (*words, name))


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_command_and_option_is_listed_and_no_other():
    rows = re.findall(r"^\| `(evo(?: [a-z]+)+)[^|]*\|([^|]*)\|[^|]+\|$", MANUAL, re.MULTILINE)
    listed = {name: set(re.findall(r"--[\w-]+", options)) for name, options in rows}
    assert listed == dict(leaves(typer.main.get_command(cli.build())))


def test_every_comment_command_is_listed_and_has_a_handler():
    listed = dict(re.findall(r"^\| `/evo (\w+) ?([^`]*)`", MANUAL, re.MULTILINE))
    assert listed == {name: usage.argument for name, usage in COMMANDS.items()}
    assert {*HANDLERS, "help"} == set(COMMANDS)


def test_every_event_is_listed():
    table = (ROOT / "docs/store.md").read_text().partition("`event.type`")[2].partition("\n\n")[0]
    types = {event.model_fields["type"].default for event in get_args(get_args(Event)[0])}
    assert set(re.findall(r"`(\w+)`", table)) == types


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/(\w+\.md)\)", PAGES[0].read_text())) == {page.name for page in PAGES[1:]}


@pytest.mark.parametrize("page", PAGES + OTHER_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
