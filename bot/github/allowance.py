"""Spends GitHub's limits sparingly: reads are conditional, and writes keep under the secondary limits."""

import httpx

from bot.github.errors import RateLimited
from bot.github.sealed import Sealed, SharedCache

WRITES = (150, 60)
"""Requests and seconds. GitHub allows 900 points a minute, and a write costs five."""
CREATIONS = ((75, 60), (480, 3600))
"""GitHub allows 80 new comments, issues and the like a minute, and 500 an hour."""
KEPT_SECONDS = 2 * 86_400
LARGEST_KEPT = 2_000_000
ONE_OFF = ("since", "created", "q")
"""A query with one of these is never asked again."""


class Allowance:
    """Shared by every process that acts for one installation, or for the App itself."""

    def __init__(self, cache: SharedCache, answers: Sealed) -> None:
        self._cache, self._answers = cache, answers

    def admit_write(self, url: httpx.URL, method: str) -> None:
        """Raise `RateLimited` if GitHub would refuse one more write just now."""
        if url.path.endswith("/access_tokens"):
            return
        windows = {"writes": WRITES}
        if method == "POST" and "/repos/" in url.path:
            windows |= {f"creations:{seconds}": (most, seconds) for most, seconds in CREATIONS}
        if wait := max(self._cache.wait(f"github:{name}", *window) for name, window in windows.items()):
            raise RateLimited(wait)
        for name, (_, seconds) in windows.items():
            self._cache.hit(f"github:{name}", seconds)

    def recall(self, url: httpx.URL) -> httpx.Response | None:
        """The last answer from there. Its ETag asks GitHub whether it still holds, which is free if so."""
        if kept := self._answers.get(str(url)):
            request = httpx.Request("GET", url)
            return httpx.Response(200, headers=kept["headers"], text=kept["text"], request=request)
        return None

    def keep(self, url: httpx.URL, response: httpx.Response) -> None:
        repeats = not any(name in url.params for name in ONE_OFF)
        if "next" not in response.links and _is_full_page(url, response):
            return  # Its ETag would stay the same when another page is added after it.
        if repeats and "etag" in response.headers and len(response.content) <= LARGEST_KEPT:
            headers = {name: response.headers[name] for name in ("etag", "link") if name in response.headers}
            self._answers.set(str(url), {"headers": headers, "text": response.text}, KEPT_SECONDS)


def _is_full_page(url: httpx.URL, response: httpx.Response) -> bool:
    """A listing that is wrapped in an object carries its total, so only a bare one can hide its growth."""
    is_listing = "per_page" in url.params and response.content.startswith(b"[")
    return is_listing and len(response.json()) >= int(url.params["per_page"])
