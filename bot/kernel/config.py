"""`.github/evo.yml`: a repository's settings, laid over its organisation's."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from bot.kernel import validation
from bot.kernel.document import ConfigError, Document
from bot.kernel.signals.matcher import Matcher

__all__ = [
    "PATH",
    "PATHS",
    "Budget",
    "Config",
    "ConfigError",
    "Limits",
    "find",
    "keys",
    "load_config",
    "schema",
]

PATH = ".github/evo.yml"
PATHS = (PATH, ".github/evo.yaml")
MISPLACED = ("evo.yml", "evo.yaml", ".evo.yml", ".evo.yaml", ".github/.evo.yml", ".github/Evo.yml")
NEVER_MATCHES = {
    r"(?:^|/)\.\.(?:/|$)|^~/|^[A-Za-z]:/|://": "write it from the root of the repository",
    r"\{[^}]*,|[,;] |/[,;]|/ +\S|\n": "give each path as its own item of the list",
    r"^#": "it would be read as a comment",
    r"^\^|\$$": "write a glob, and not a regular expression",
}


def _gitignore(typed: str) -> str:
    """Normalise a typed path into a gitignore pattern, and refuse one that could match nothing."""
    sign, pattern = ("!", typed[1:]) if typed.startswith("!") else ("", typed)
    pattern = re.sub(r"\\(?![ #!\[\]?])", "/", pattern)
    if advice := next((advice for form, advice in NEVER_MATCHES.items() if re.search(form, pattern)), None):
        raise ValueError(f"{typed[:80]!r} matches no file: {advice}")
    pattern = re.sub(r"(?:^\.(?:/|$)|/)(?:\.?/|\.$)*", "/", pattern)
    pattern = sign + ("*" if pattern == "/" else pattern)
    try:
        GitIgnoreSpec.from_lines([pattern])
    except Exception:  # pathspec passes on whatever its regular expression engine raises
        raise ValueError("it is not a gitignore pattern") from None
    return pattern


def _branch(name: str) -> str:
    return name.removeprefix("refs/heads/")


def _repository(name: str) -> str:
    owner, _, rest = name.partition("/")
    if not owner or not rest or "/" in rest:
        raise ValueError("write it as owner/name")
    return name


def _address(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise ValueError("it should start with https://")
    return url


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Positive = Annotated[int, Field(ge=1, le=10**6)]
Gitignore = Annotated[Text, AfterValidator(_gitignore)]
Repository = Annotated[Text, AfterValidator(_repository)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Limits(Section):
    mutations_per_hour: Count = Field(10, description="Fixes that Evo may push in any hour.")
    open_pull_requests: Count = Field(5, description="Evo's pull requests that may be open at once.")
    attempts_per_case: Positive = Field(
        3, description="Fixes that may get nowhere before Evo gives a case up."
    )
    rounds_per_case: Positive = Field(10, description="Fixes that Evo may stack, each on top of the last.")
    consecutive_bot_commits: Positive = Field(
        5, description="Commits in a row by any bot at the tip of a branch, after which Evo adds no more."
    )
    files: Positive = Field(50, description="Files that one fix may touch.")
    lines: Positive = Field(1000, description="Lines that one fix may add and remove, lock files aside.")
    cooling_minutes: Annotated[int, Field(ge=0, le=10_080)] = Field(
        30, description="How long the model waits after a gene is promoted. Other fixes do not wait."
    )
    failures_before_pause: Positive = Field(5, description="Cases withdrawn in a row after which Evo rests.")


class Budget(Section):
    steps: Positive = Field(40, description="Model calls in one case.")
    minutes: Positive = Field(15, description="Time that the model may work on one case.")
    tokens_per_case: Count = Field(400_000, description="Tokens that one case may spend.")
    tokens_per_day: Count = Field(2_000_000, description="Tokens that the repository may spend in a day.")


class Inherit(Section):
    model_config = ConfigDict(validate_by_name=True)

    parent: Repository | None = Field(
        None, alias="from", description="The repository to start from, in place of this one's template."
    )
    generations: Count = Field(3, description="How many times a gene may have been handed down. 0 is off.")


class Cycle(Section):
    enabled: bool = Field(False, description="Look for one improvement on a schedule.")
    every_hours: Positive = Field(8, description="Hours between cycles.")
    goal: Text | None = Field(None, description="What the cycles work toward.")
    pages: tuple[Annotated[Text, AfterValidator(_address)], ...] = Field(
        (), description="Pages that a cycle reads, if the operator allows their hosts."
    )


class Genome(Section):
    enabled: bool = Field(False, description="Let the model propose changes to its own strategies.")


AutoSource = Literal[
    "tool", "printed", "fixer", "action", "replay", "written", "builtin", "names", "log", "siblings"
]
"""The sources that can fix a pull request with no model."""


class Config(Section):
    """A repository's settings for Evo."""

    enabled: bool = Field(True, description="With false, Evo neither learns nor fixes here.")
    mode: Literal["observe", "suggest", "pull_request"] = Field(
        "pull_request", description="Only learn, put fixes in comments, or open pull requests."
    )
    label: Annotated[Text, Field(max_length=50)] = Field(
        "evolve", description="The label that hands an issue to Evo."
    )
    protected_paths: tuple[Gitignore, ...] = Field(
        (), description="Gitignore patterns for files that Evo never changes. Letter case is ignored."
    )
    ignore_checks: tuple[Text, ...] = Field((), description="Globs for names of checks that Evo ignores.")
    allow_workflow_edits: bool = Field(False, description="Let fixes change workflows and local actions.")
    allow_dependabot: bool = Field(False, description="Let fixes build on Dependabot's branches.")
    allow_unreviewed_model: bool = Field(
        False,
        description="Push a model's code unseen, though no writer asked or an outsider's text led to it.",
    )
    auto_apply: tuple[AutoSource, ...] = Field(
        (), description="Sources whose fixes go straight onto a pull request's branch."
    )
    builtin_genes: bool = Field(True, description="Use Evo's own knowledge of libraries' migrations.")
    commit_prefix: Annotated[str, Field(max_length=50)] | None = Field(
        None, description="How Evo's titles and commit subjects begin. By default, as the history's do."
    )
    sign_off: bool | None = Field(
        None, description="Add Signed-off-by to Evo's commits. By default, if the history has it."
    )
    rerun_flaky: bool = Field(False, description="Rerun a job once when its failure looks like a flake.")
    learn_from: tuple[Annotated[Text, AfterValidator(_branch)], ...] = Field(
        (), description="Branches that teach, besides the default one."
    )
    limits: Limits = Limits()
    budget: Budget = Budget()
    fixers: dict[Text, Text] = Field({}, description="Commands, by name, that Evo may ask CI to run.")
    matchers: tuple[Matcher, ...] = Field((), description="Patterns for the logs of in-house tools.")
    trust: tuple[Repository, ...] = Field(
        (), description="Globs (owner/name) for repositories whose genes need no approval here."
    )
    share: bool = Field(
        False, description="Share a private repository's genes and name with the installation's private ones."
    )
    publish: bool = Field(
        False, description="Publish a public repository's own promoted genes to the operator's peers."
    )
    inherit: Inherit = Inherit()
    cycle: Cycle = Cycle()
    genome: Genome = Genome()

    def trusts(self, repository: str) -> bool:
        return any(fnmatchcase(repository.lower(), glob.lower()) for glob in self.trust)


def find(read: Callable[[str], str | None]) -> str | None:
    """Return the text of a repository's settings, if any. Raise if there are two files or a misplaced one."""
    texts = [text for path in PATHS if (text := read(path)) is not None]
    if len(texts) > 1:
        raise ConfigError(f"both {PATHS[0]} and {PATHS[1]} exist; keep one of them")
    if not texts and (path := next((path for path in MISPLACED if _is_ours(read(path))), None)):
        raise ConfigError(f"{path} is not where Evo reads its settings; move it to {PATH}")
    return next(iter(texts), None)


def _is_ours(text: str | None) -> bool:
    """Whether the text is Evo's configuration, and not another tool's file of the same name."""
    try:
        return bool(text and _checked(Document(PATH, text)))
    except ConfigError:
        return False


def load_config(repository_text: str | None, organisation_text: str | None = None) -> Config:
    """Load a repository's settings over its organisation's.

    Sections merge key by key. Any other value, a list too, replaces the organisation's.
    """
    organisation = _checked(Document(f"the organisation's {PATH}", organisation_text or ""))
    repository = _checked(Document(PATH, repository_text or ""))
    return Config.model_validate(_overlay(organisation, repository))


def _overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    sections = {key for key, value in over.items() if isinstance(value, dict) and key in under}
    return {**under, **over, **{key: _overlay(under[key], over[key]) for key in sections}}


def _checked(document: Document) -> Mapping[str, Any]:
    validation.validate(document, Config)
    return document.data


def schema() -> dict[str, Any]:
    """The JSON Schema that editors check `evo.yml` with."""
    return validation.schema(Config, PATH)


def keys() -> dict[str, Mapping[str, Any]]:
    """Every key in dotted form, with its JSON Schema."""
    return validation.keys(Config)
