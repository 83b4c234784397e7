"""Each file in recorded/ holds a real tool's output, the files that it read, and any fix that is wanted."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.kernel.change import Files
from bot.kernel.hints import HINTS, follow
from bot.kernel.signals import read_log
from bot.kernel.syntax import still_parses
from tests.kernel.signals.samples import actions_job

RECORDED = sorted((Path(__file__).parent / "recorded").glob("*.txt"))


def as_saved(text):
    return text


def with_crlf(text):
    return text.replace("\n", "\r\n")


def load(path):
    _, _, log, *rest = re.split(r"(?:\A|\n)==> (.*) <==\n", path.read_text(encoding="utf-8")[:-1])
    files = dict(zip(rest[::2], rest[1::2], strict=True))
    fixed = {
        name.removesuffix(", fixed"): files.pop(name) for name in list(files) if name.endswith(", fixed")
    }
    return read_log(actions_job(log)), files, fixed


@pytest.mark.parametrize("saved", [as_saved, with_crlf])
@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_the_edit_is_what_the_tool_asks_for(path, saved):
    failure, files, fixed = load(path)
    followed = follow(HINTS, failure.reports, Files({name: saved(text) for name, text in files.items()}))
    assert {file.path: file.after for file in followed.change} == {
        n: saved(text) for n, text in fixed.items()
    }
    assert followed.aims <= {signal.fingerprint for signal in failure.signals}
    assert bool(followed.aims) == bool(fixed)


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_a_log_of_other_code_changes_nothing(path):
    failure, files, _ = load(path)
    other = Files(dict.fromkeys(files, "nothing\n" * 30))
    assert not follow(HINTS, failure.reports, other).change


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.sampled_from(RECORDED), st.data())
def test_a_file_that_has_changed_since_is_never_left_worse_formed(path, data):
    failure, files, _ = load(path)
    name, text = next(iter(files.items()))
    start, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 40))
    files[name] = (
        text[:start] + data.draw(st.sampled_from(["", "\n", "\t", "é", '"'])) + text[start + length :]
    )
    for file in follow(HINTS, failure.reports, Files(files)).change:
        assert still_parses(file.path, file.before, file.after)
