import pytest
from pydantic import ValidationError

from bot.kernel.signals import read_log, read_warnings
from bot.kernel.signals.matcher import Matcher

FIELDS = {
    "name": "widgets",
    "pattern": r"^(?P<severity>HALT|WARN) (?P<code>W\d+) (?P<file>\S+)@(?P<line>\d+) (?P<message>.+)",
    "examples": ["HALT W12 a.widget@3 too round"],
}


def test_a_matcher_reads_an_in_house_tool():
    matchers = [Matcher(**FIELDS, kind="config")]
    failure = read_log("starting\nHALT W7 ui/dial.widget@14 needs a label\nerror: gave up", matchers=matchers)
    (signal,) = failure.signals
    assert (signal.tool, signal.code, signal.file, signal.line) == ("widgets", "W7", "ui/dial.widget", 14)
    assert failure.kind == "config"
    assert read_log(failure.evidence, matchers=matchers).signals == failure.signals
    assert read_log("HALT W7 b.widget@2 needs a label", matchers=matchers).fingerprint == failure.fingerprint
    assert read_log("HALT W8 b.widget@2 needs a label", matchers=matchers).fingerprint != failure.fingerprint
    assert (
        read_warnings("WARN W7 b.widget@2 needs a label", matchers=matchers).fingerprint
        == failure.fingerprint
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"examples": ["all is well"]}, "does not match its example"),
        ({"examples": []}, "at least 1"),
        ({"examples": ["HALT W1 a@1 x\nHALT W1 a@1 x"]}, "one line"),
        ({"counter_examples": ["HALT W1 a@1 fine"]}, "matches its counter-example"),
        ({"pattern": r"(HALT) \1"}, "not valid RE2"),
        ({"pattern": "HALT)|(?:x"}, "not valid RE2"),
        ({"pattern": "HALT (?P<path>.+)"}, "group 'path'"),
        ({"pattern": ".*"}, "matches any line"),
        ({"pattern": "HALT.{0,400}"}, "too complex"),
        ({"run": "rm -r ."}, "Extra inputs"),
    ],
)
def test_a_bad_matcher_is_refused_with_the_reason(change, reason):
    with pytest.raises(ValidationError, match=reason):
        Matcher(**FIELDS | change)


def test_a_pattern_that_would_backtrack_for_ever_ends():
    matcher = Matcher(name="slow", pattern="(a+)+b", examples=["aab"])
    assert read_log(("a" * 900 + "\n") * 50, matchers=[matcher]).signals == ()
