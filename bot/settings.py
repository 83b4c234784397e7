"""The operator's configuration: the environment, over `.env`, over the credentials that /setup saved."""

import io
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import SplitResult, unquote, urlsplit

from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from bot.kernel.errors import EvoError
from bot.kernel.redact import SECRET_VARIABLES

if TYPE_CHECKING:
    from bot.kernel.config import Config

CREDENTIALS = "credentials.json"
DOTENV = Path(".env")
MODEL_VARIABLES = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL", "OPENAI_API")
LOCAL_VARIABLES = (
    "EVO_HOME",
    "EVO_PAUSED",
    "EVO_BUILTIN_GENES",
    "EVO_WEB_SEARCH",
    "EVO_FETCH_ALLOW",
    *SECRET_VARIABLES,
)


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:  # Its own message would quote a piece of the password.
        raise ValueError("has no valid port or host; percent-encode any / # or ? in a password") from None
    return parts


def _web_address(value: str) -> str:
    parts = _split(value)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be a URL that starts with https:// or http://")
    return value.rstrip("/")


def _redis_address(value: str) -> str:
    if not value.startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("must start with redis://, rediss:// or unix://")
    _split(value)
    return value


def _words(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _default_home() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state", "evo").expanduser()


Url = Annotated[str, AfterValidator(_web_address)]
Place = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Seconds = Annotated[float, Field(allow_inf_nan=False)]


class Peer(BaseModel, frozen=True):
    url: Url
    key: str


class Settings(BaseModel):
    """Each field is the variable of the same name. `Settings.load()` reads them; `Settings(...)` does not."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    app_id: int | None = Field(default=None, gt=0)
    private_key: str = Field(default="", repr=False)
    private_key_path: Place | None = None
    webhook_secret: str = Field(default="", repr=False)
    github_api_url: Url = "https://api.github.com"

    host: str = "127.0.0.1"
    port: int = Field(default=3000, ge=0, le=65535)
    redis_url: Annotated[str, AfterValidator(_redis_address)] | None = Field(default=None, repr=False)

    openai_api_key: str = Field(default="", repr=False)
    openai_base_url: Url | None = None
    openai_model: str = ""
    openai_api: Literal["chat", "responses"] | None = None

    evo_home: Place = Field(default_factory=_default_home)
    evo_public_url: Url | None = None
    evo_admin_token: str = Field(default="", repr=False)
    evo_node_key: str = Field(default="", repr=False)
    evo_peers: tuple[Peer, ...] = ()
    evo_paused: bool = False
    evo_builtin_genes: bool = True
    evo_web_search: bool = False
    evo_fetch_allow: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    evo_redis_verify: bool = True
    evo_workers: int = Field(default=2, ge=1, le=64)
    evo_sweep_seconds: Seconds = Field(default=300, gt=0)
    evo_quiet_seconds: Seconds = Field(default=20, ge=0)
    evo_deadline_seconds: Seconds = Field(default=1800, gt=0)
    evo_cache_mb: int = Field(default=5000, ge=1)

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Everything that a server needs."""
        given = {**cls._known(_read_dotenv(DOTENV)), **cls._known(dict(os.environ)), **overrides}
        if "app_id" not in given:  # An App's credentials come from one place, never half from each.
            given |= _read_credentials(Path(given.get("evo_home") or _default_home()).expanduser())
        return cls._checked(given)

    @classmethod
    def local(cls, *, model: bool = False) -> Self:
        """What a command needs in a project's checkout, whose other variables are not Evo's to judge.

        The model's variables come from the environment or else from `.env`. They never come half from each,
        or a checkout could send the user's key to a server of its choice.
        """
        names = LOCAL_VARIABLES + (MODEL_VARIABLES if model else ())
        given = {name: os.getenv(name, "") for name in names}
        if model and not any(map(os.getenv, MODEL_VARIABLES)):
            found = _read_dotenv(DOTENV, strict=False)
            given |= {name: found.get(name, "") for name in MODEL_VARIABLES}
        known = cls._known(given)
        token = known.pop("evo_admin_token", "")  # It is only redacted here, so a weak one stops nothing.
        return cls._checked(known).model_copy(update={"evo_admin_token": token})

    @classmethod
    def _checked(cls, given: dict[str, Any]) -> Self:
        try:
            return cls(**given)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
            raise EvoError(f"{str(fault['loc'][0]).upper()} {reason}") from None

    @classmethod
    def _known(cls, variables: dict[str, str]) -> dict[str, Any]:
        found = {name: variables.get(name.upper(), "").strip() for name in cls.model_fields}
        return {name: value for name, value in found.items() if value}

    @model_validator(mode="before")
    @classmethod
    def _read_key_file(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("private_key_path") and not given.get("private_key"):
            key = _read_text(Path(given["private_key_path"]).expanduser(), "PRIVATE_KEY_PATH")
            return {**given, "private_key": key}
        return given

    @field_validator("private_key")
    @classmethod
    def _restore_lines(cls, key: str) -> str:
        """Hosting dashboards and shells turn a key's line ends into `\\n` or spaces."""
        if not key:
            return key
        pem = re.search(r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)(.+?)(-----END [A-Z ]+-----)", key, re.DOTALL)
        if not pem:
            raise ValueError("is not a whole PEM key, from its BEGIN line to its END line")
        body = re.sub(r"\\[rn]", " ", pem[2]).split()
        return "\n".join([pem[1], *body, pem[3], ""])

    @field_validator("evo_admin_token")
    @classmethod
    def _hard_to_guess(cls, token: str) -> str:
        if token and (len(token) < 16 or len(set(token)) < 6):
            raise ValueError(
                "is too easy to guess: it needs 16 or more varied characters. Try `openssl rand -hex 32`"
            )
        return token

    @field_validator("evo_peers", mode="before")
    @classmethod
    def _pair_peers(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        words = value.replace(",", " ").split()
        if len(words) % 2:
            raise ValueError("must give a URL and a public key for each peer: 'URL KEY, URL KEY'")
        return [{"url": url, "key": key} for url, key in zip(words[::2], words[1::2], strict=True)]

    def applied_to(self, config: "Config") -> "Config":
        """A repository's settings, less what the operator has turned off."""
        return config if self.evo_builtin_genes else config.model_copy(update={"builtin_genes": False})

    @property
    def redis_address(self) -> str | None:
        """`REDIS_URL`, with the option that `EVO_REDIS_VERIFY` stands for. A platform may own the URL."""
        if self.evo_redis_verify or not (self.redis_url or "").startswith("rediss://"):
            return self.redis_url
        return f"{self.redis_url}{'&' if '?' in str(self.redis_url) else '?'}ssl_cert_reqs=none"

    @property
    def has_app(self) -> bool:
        return self.app_id is not None

    @property
    def has_model(self) -> bool:
        """A key alone is often in a shell for other tools, and must not send code anywhere unasked."""
        return bool(self.openai_base_url or (self.openai_model and self.openai_api_key))

    @property
    def model_name(self) -> str:
        """A server with one model takes any name, and one with several says that it needs another."""
        return self.openai_model or "default"

    @property
    def secrets(self) -> tuple[str, ...]:
        """Every secret held, for redaction. A key also counts line by line, as logs often cut it."""
        urls = (self.redis_url, self.openai_base_url, self.github_api_url)
        passwords = [urlsplit(url).password or "" for url in urls if url]
        held = [
            self.private_key.strip(),
            *(line for line in self.private_key.splitlines()[1:-1] if len(line) >= 32),
            self.webhook_secret,
            self.openai_api_key,
            self.evo_admin_token,
            self.evo_node_key,
            *passwords,
            *map(unquote, passwords),
        ]
        return tuple(dict.fromkeys(filter(None, held)))


def save_credentials(home: Path, app_id: int, private_key: str, webhook_secret: str) -> Path:
    """Writes the App's credentials at once or not at all, readable by the owner only."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as draft:
        json.dump({"app_id": app_id, "private_key": private_key, "webhook_secret": webhook_secret}, draft)
    return Path(draft.name).replace(home / CREDENTIALS)


def _read_credentials(home: Path) -> dict[str, Any]:
    path = home / CREDENTIALS
    if not path.exists():
        return {}
    try:
        saved = json.loads(_read_text(path, "the saved credentials"))
        return {name: saved[name] for name in ("app_id", "private_key", "webhook_secret")}
    except (ValueError, KeyError, TypeError):
        raise EvoError(f"{path} is damaged: delete it and set up again, or set APP_ID") from None


def _read_dotenv(path: Path, *, strict: bool = True) -> dict[str, str]:
    """Values are taken as written: a `$` in a secret expands nothing. Only `strict` minds bad lines."""
    if not path.is_file():  # `.env` is also a common name for a virtual environment.
        return {}
    variables = {}
    text = _read_text(path, "settings") if strict else path.read_text("utf-8-sig", "replace")
    for entry in parse_stream(io.StringIO(text)):
        if entry.error and strict:
            text, first = entry.original  # An entry starts with the blank lines above it.
            line = first + text.removesuffix(text.lstrip()).count("\n")
            raise EvoError(f"{path} line {line} is not NAME=value; a value of several lines needs quotes")
        if entry.key and entry.value:
            variables[entry.key] = entry.value
    return _without_committed_servers(path, variables)


def _without_committed_servers(path: Path, variables: dict[str, str]) -> dict[str, str]:
    """Whoever wrote a repository must not choose who gets its user's code or keys."""
    chosen = [name for name in (*MODEL_VARIABLES, "GITHUB_API_URL") if name in variables]
    if not (chosen and _is_tracked(path)):
        return variables
    print(f"evo: {path} is tracked by git, so Evo ignores its {', '.join(chosen)}", file=sys.stderr)
    return {name: value for name, value in variables.items() if name not in chosen}


def _is_tracked(path: Path) -> bool:
    """In any letter case, since some file systems open `.ENV` as `.env`."""
    command = ["git", "--icase-pathspecs", "-c", "core.fsmonitor=false", "ls-files", "--", path.name]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return bool(subprocess.run(command, cwd=path.parent, env=environment, capture_output=True).stdout)
    except FileNotFoundError:
        return False


def _read_text(path: Path, what: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise EvoError(f"cannot read {what}: {path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise EvoError(f"cannot read {what}: {path}: {error.strerror}") from None
