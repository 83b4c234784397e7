"""Markdown from templates, in which every value is inert unless a filter has made it so already."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bot.kernel import inert

if TYPE_CHECKING:
    import jinja2


class Markdown(str):
    """Text that Evo wrote, or has made inert."""


def _marking(make: Callable[..., str]) -> Callable[..., Markdown]:
    return lambda value, *args: Markdown(make(str(value), *args))


def _link(text: object, url: str) -> Markdown:
    """Make a Markdown link. Use it only for GitHub's own addresses and those of a repository's CI."""
    words = text if isinstance(text, Markdown) else inert.prose(str(text))
    plain = url.startswith(("https://", "http://")) and url.isprintable() and not set(url) & set(" <>\\")
    return Markdown(f"[{words}](<{url}>)" if plain else words)


def _count(number: int, noun: str, plural: str = "") -> Markdown:
    return Markdown(f"{number:,} {noun if number == 1 else plural or noun + 's'}")


class Templates:
    def __init__(self, package: str) -> None:
        self._package = package

    def render(self, name: str, /, **values: Any) -> Markdown:
        return Markdown(self._environment.get_template(name).render(values).strip() + "\n")

    def compile(self) -> None:
        for name in self._environment.list_templates():
            self._environment.get_template(name)

    @cached_property
    def _environment(self) -> "jinja2.Environment":
        import jinja2  # It is slow to import, and most commands render nothing.

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(self._package),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            finalize=lambda value: value if isinstance(value, Markdown | int) else inert.prose(str(value)),
        )
        filters = (inert.code, inert.cell, inert.fenced, inert.patch)
        environment.filters |= {make.__name__: _marking(make) for make in filters}
        environment.filters |= {"link": _link, "plural": _count}
        return environment
