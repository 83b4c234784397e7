import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bot import sources
from bot.kernel.config import Config, ConfigError, find, keys, load_config, schema

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "configuration.md").read_text()
EXAMPLES = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
FILE = "mode: suggest\nprotected_paths:\n  - docs/\nlimits:\n  files: 3\n"


@pytest.mark.parametrize("text", [None, "", "\ufeff", "---\n", "# nothing yet\n", "limits:\n  # files: 3\n"])
def test_a_file_that_says_nothing_gives_the_defaults(text):
    assert load_config(text) == Config()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FILE,
        FILE.replace("\n", "\r\n"),
        FILE.replace("\n", "\r"),
        FILE.replace("\n", " \t\n"),
        FILE.strip(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    assert load_config(text) == Config(mode="suggest", protected_paths=("docs/",), limits={"files": 3})


def test_the_repository_overrides_its_organisation_key_by_key():
    organisation = (
        "label: heal\nprotected_paths: [infra/]\nlimits: {files: 9, lines: 90}\nfixers: {fmt: make fmt}"
    )
    config = load_config(FILE + "fixers: {lock: uv lock}", organisation)
    assert (config.label, config.mode, config.protected_paths) == ("heal", "suggest", ("docs/",))
    assert (config.limits.files, config.limits.lines, set(config.fixers)) == (3, 90, {"fmt", "lock"})


def test_values_mean_what_their_key_needs():
    config = load_config("label: no\nenabled: off\nlearn_from: [1.10]\ninherit: {from: acme/template}")
    assert (config.label, config.enabled, config.learn_from) == ("no", False, ("1.10",))
    assert config.inherit.parent == "acme/template"


def test_repositories_are_matched_by_glob():
    config = load_config("trust: [Acme/*]")
    assert [config.trusts(name) for name in ("acme/api", "acme-evil/api")] == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nprotected-path: [a]", "line 2: unknown key 'protected-path'; did you mean 'protected_paths'?"),
        ("limits:\n  fiels: 3", "line 2: unknown key 'limits.fiels'; did you mean 'limits.files'?"),
        ("open_pull_requests: 3", "did you mean 'limits.open_pull_requests'?"),
        ("genome:\n  xyzzy: 1", "the keys here are enabled"),
        ("label: a\nmode: suggest\nlabel: b", "line 3: duplicate key 'label', first set on line 1"),
        ("limits:\n\tfiles: 3", "line 2: YAML does not allow a tab here"),
        ("limits:\n\xa0\xa0files: 3", "line 2: YAML does not allow a non-breaking space"),
        ("enabled: maybe", "line 1: enabled should be true or false, not 'maybe'"),
        ("mode: pr", "mode should be 'observe', 'suggest' or 'pull_request', not 'pr'"),
        ("limits:\n  files: true", "line 2: limits.files should be a whole number"),
        ("limits:\n  files: 0", "limits.files should be greater than or equal to 1"),
        ("limits: 3", "limits should be indented `key: value` lines"),
        ("protected_paths: docs/", "protected_paths should be a list"),
        ("protected_paths:\n  - a\n  - *.lock", "line 3: put quotes around a value that starts with *"),
        ("protected_paths:\n  - !keep", "line 2: put quotes around a value that starts with !"),
        ("protected_paths:\n  - a\n  - '!'", "line 3: protected_paths is invalid"),
        ("protected_paths: [“docs/”]", "line 1: use straight quotes"),
        ("```yaml\nmode: suggest\n```", "line 1: remove the Markdown fence"),
        ("trust: [acme]", "write it as owner/name"),
        ("label: 'open\nmode: suggest", "line 1: invalid YAML"),
        ("enabled:false", "a space after each colon"),
        ("label: !!python/name:os.system", "line 1"),
        ("l\0a\0b\0", "save the file as UTF-8"),
        ("matchers:\n  - name: t\n    patern: x", "line 3: unknown key 'matchers.patern'; did you mean"),
        ("matchers:\n  - {name: t, pattern: '^E1 ', examples: [other]}", "line 2: matchers is invalid"),
        ("#" * 70_000, "longer than 64,000 characters"),
        ("a: " + "[" * 5000, "nested too deeply"),
        ("a: &a [*a]", "nested more than"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "5,000 values",
        ),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_mistake_is_named_with_its_file_and_line(text, message):
    with pytest.raises(ConfigError, match=rf"^\.github/evo\.yml.*{re.escape(message)}"):
        load_config(text)


def test_a_mistake_in_the_organisations_file_is_not_hidden_by_an_override():
    with pytest.raises(ConfigError, match=r"^the organisation's \.github/evo\.yml, line 1"):
        load_config("mode: suggest", "mode: loud")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, len(FILE)), st.text(":-[]{}&*!|>'\"%@`?<\\\t\n\x85 aU0", max_size=6))
def test_any_slip_gives_a_config_or_one_line(at, slip):
    try:
        assert isinstance(load_config(FILE[:at] + slip + FILE[at:]), Config)
    except ConfigError as error:
        assert re.fullmatch(r"\.github/evo\.yml, line \d+: .+", str(error))


def test_the_published_schema_is_current():
    """The end of docs/architecture.md says how to write it again."""
    assert json.loads((DOCS / "evo.schema.json").read_text()) == schema()


def test_the_page_lists_every_key_with_its_default():
    listed = dict(re.findall(r"^\| `([\w.]+)` \| `?([^|\n]*?)`? ?\| .+ \|$", PAGE, re.MULTILINE))
    leaves = {key: field for key, field in keys().items() if "$ref" not in field}
    assert listed.keys() == leaves.keys()
    assert {key: yaml.safe_load(text) for key, text in listed.items()} == {
        key: field.get("default", "required") for key, field in leaves.items()
    }


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_pages_examples_load_and_fit_the_schema(example):
    assert load_config(example) != Config()
    jsonschema.validate(yaml.safe_load(example), schema())


@pytest.mark.parametrize(
    "typed", ["../db", "~/shop/db", "C:\\shop", "db/, docs/", "db/ docs/", "*.{a,b}", "^db/"]
)
def test_a_protected_path_that_can_match_nothing_is_an_error(typed):
    with pytest.raises(ConfigError, match=r"line 1: .* matches no file"):
        load_config(f"protected_paths: ['{typed}']")


def test_settings_are_found_under_either_extension_and_never_passed_over():
    assert find({".github/evo.yaml": "mode: observe"}.get) == "mode: observe"
    assert find({"evo.yml": "population: 100"}.get) is None
    with pytest.raises(ConfigError, match="keep one"):
        find({".github/evo.yaml": "", ".github/evo.yml": ""}.get)
    with pytest.raises(ConfigError, match="move it"):
        find({".evo.yml": "mode: observe"}.get)


def test_auto_apply_takes_each_source_that_can_fix_a_pull_request_with_no_model():
    names = sorted({source.NAME for source in sources.KNOWN} - {"hold"})
    assert sorted(keys()["auto_apply"]["items"]["enum"]) == names
    with pytest.raises(ConfigError, match=r"line 1.*'tool'"):
        load_config("auto_apply: [tools]\n")
