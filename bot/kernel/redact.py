"""Masks secrets. Whatever is stored, shown or sent to a model passes through here."""

import base64
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from bot.kernel.credentials import Kind, credentials

SECRET_VARIABLES = ("OPENAI_API_KEY", "WEBHOOK_SECRET", "EVO_ADMIN_TOKEN", "EVO_NODE_KEY")
"""Evo's own secrets, as a local command finds them in its environment."""
MARK = "[redacted]"
SHORTEST = 6
"""A held secret shorter than this would match ordinary words."""

_SOURCE_FILE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|go|rs|java|kts?|scala|cs|php|swift|[ch](?:pp)?|cc|rb)$"
)
_TOKEN = re.compile(
    r"""gh[pour]_[A-Za-z0-9]{20,} | ghs_[\w.-]{20,} | github_pat_\w{20,}
    | gl(?:pat|cbt|dt|rt|ptt)-[\w.-]{20,} | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{35}
    | xox[abeprs]-[\w-]{10,} | hooks\.slack\.com/services/[\w/]{20,} | pypi-AgE[\w-]{20,}
    | discord(?:app)?\.com/api/webhooks/[\w/-]{20,} | webhook\.office\.com/[\w/@-]{20,}
    | hooks\.(?:slack|zapier)\.com/(?:workflows|triggers|hooks)/[\w/]{12,} | (?<=/bot)\d{6,12}:[\w-]{30,}
    | whsec_[A-Za-z0-9]{24,} | shp(?:at|ss|ca)_[a-f0-9]{32} | do[por]_v1_[a-f0-9]{64} | hvs\.[\w-]{24,}
    | npm_[A-Za-z0-9]{36,} | dckr_pat_[\w-]{20,} | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}
    | \b(?: sk-(?:proj|ant|svcacct|admin|or)-[\w-]{20,} | sk-[A-Za-z0-9]{20,} | hf_[A-Za-z0-9]{30,}
          | ya29\.[\w-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,} )
    | (?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*""",
    re.VERBOSE | re.ASCII,
)
_KEY_HEADER = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Up to the footer or, in a key that was cut short, for as long as the lines look like one.
_KEY = re.compile(
    _KEY_HEADER + r"(?:(?:(?!-----).){0,8000}-----END [A-Z ]{0,30}-----|(?:(?:\s|\\[rn])*[\w+/=]{16,})*)",
    re.DOTALL,
)
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")
_URL_USER = re.compile(
    r"(?<=://)(?:[^\s/:@]{0,200}:(?!\d{1,5}/)(?P<password>(?:(?!://)[^\s\"']){1,2000})|[\w-]{20,200})(?=@(?!sha256:))"
)
_DSN_USER = re.compile(r"(?<![^\s\"'=(])[\w.-]{1,99}+:(?P<password>\S{1,200}?)(?=@(?:tcp|unix)\()")
_PRESENTED = re.compile(
    r"""(?i)(authorization["']?[:=,]\ ?["']?(?:bearer|basic|token)\ | \bbearer\ (?=[\w.~+/=-]{16})
    | [?&](?:sig|signature|x-amz-signature|x-goog-signature|key|(?:access_)?token)=
    | \bcurl\b[^\n]{0,200}?(?:-u|--user)["',\ ]{1,4}[\w.@-]{1,99}:
    | \b(?:mysql\w*|mariadb)\b[^\n]{0,200}?[ "'](?-i:-p) | \bredis-cli\b[^\n]{0,200}?[ "']-a["',\ ]{1,4}
    | \b(?:sshpass|(?:docker|podman|az)\W{1,4}login|mongo\w*|twine|sqlcmd)\b[^\n]{0,200}?[ "']-p["',\ ]{1,4}
    | \bidentified\ by\ ' | \b(?:with|encrypted)\ password\ '
    | \b(?:auth=|BasicAuth)\(["'][^"'\n]{1,99}["'],\ ?["']
    )(?![$<{\[]|\*{3})[^\s"']{4,}""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"(?i)^[$%<{\[*]|[({]|example|dummy|fake|test|changeme|your|xxxx")


def redact(text: str, secrets: Iterable[str] = (), *, path: str = "") -> str:
    """Mask the given secrets, anything shaped like a token, and each value that is named like a secret.

    Give the `path` if the text is a file's: it tells a variable from a value that has no quotes.
    """
    text = _TOKEN.sub(MARK, mask_held(text, secrets))
    text = _URL_USER.sub(MARK, text)
    text = _DSN_USER.sub(MARK, text) if "@tcp(" in text or "@unix(" in text else text
    text = _PRESENTED.sub(rf"\1{MARK}", text)
    pieces, done = [], 0
    for found in credentials(text, _kind(path)):
        pieces += [text[done : found.start], _masked_lines(text[found.start : found.end])]
        done = found.end
    return "".join(pieces) + text[done:]


def mask_held(text: str, secrets: Iterable[str]) -> str:
    """Mask the given secrets and private keys. Call this before cutting a text, which could split one."""
    for spelling in _spellings(tuple(secrets)):
        text = text.replace(spelling, _masked(spelling))
    return _KEY.sub(lambda key: _masked(key[0]) if _KEY_BODY.search(key[0]) else key[0], text)


def holds_secret(text: str, secrets: Iterable[str] = ()) -> bool:
    """Whether the text surely holds a secret. Code that only handles secrets does not count."""
    return (
        mask_held(text, secrets) != text
        or _TOKEN.search(text) is not None
        or any(_random(url["password"] or url[0], 8) for url in _URL_USER.finditer(text))
        or any(found.literal and _is_key(text[found.start : found.end]) for found in credentials(text))
    )


def _kind(path: str) -> Kind:
    return "code" if _SOURCE_FILE.search(path) else "settings" if path else "log"


def _masked_lines(value: str) -> str:
    """Mask each line of a value, and keep its line ends and indentation."""
    return re.sub(r"\S[^\r\n]*", MARK, value)


def _masked(secret: str) -> str:
    """Return one mask for each line of the secret, so that line numbers do not change."""
    return MARK + f"\n{MARK}" * secret.count("\n")


@lru_cache(maxsize=8)
def _spellings(secrets: tuple[str, ...]) -> list[str]:
    """Each secret as it may be printed: whole, line by line, in a URL or in base64. Longest first."""
    spellings = set()
    for secret in filter(lambda secret: len(secret) >= SHORTEST, map(str.strip, secrets)):
        raw = secret.encode(errors="replace")
        spellings |= {secret, quote(raw, safe="")}
        spellings |= {base64.b64encode(user + raw).decode() for user in (b"", b"x-access-token:")}
        spellings |= {line for line in secret.splitlines() if len(line) >= SHORTEST and "-----" not in line}
    return sorted(spellings, key=lambda spelling: (-len(spelling), spelling))


def _is_key(value: str) -> bool:
    """Whether a value looks generated. Words and numbers that are joined, as in `profile_v2_2024`, do not."""
    parts = re.split(r"[_.:/-]", value)
    is_words = len(parts) > 1 and all(
        re.fullmatch(r"[A-Z]?[a-z]*\d{0,4}|[A-Z]+\d{0,4}", part) for part in parts
    )
    return _random(value, 16) and not is_words


def _random(value: str, length: int) -> bool:
    mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return bool(len(value) >= length and mixed and " " not in value and not _PLACEHOLDER.search(value))
