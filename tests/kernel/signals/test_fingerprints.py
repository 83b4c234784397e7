import re

import pytest

from bot.kernel.signals import read_log, read_report, read_warnings
from tests.kernel.signals.samples import NAMES, actions_job, sample, stamped, step, traceback


def fingerprint(text):
    failure = read_log(text)
    assert failure.signals
    return failure.fingerprint


@pytest.mark.parametrize(
    "names",
    [
        "python unittest pytest-long pytest-short pytest-native pytest-line pytest-no",
        "node jest mocha vitest node-test",
        "ruff flake8",
        "javac gradle",
        "go-test go-test-verbose",
    ],
)
def test_one_cause_has_one_fingerprint_through_any_runner(names):
    assert len({fingerprint(sample(name)) for name in names.split()}) == 1


@pytest.mark.parametrize("name", NAMES)
def test_how_a_log_was_saved_changes_nothing(name):
    text = sample(name)
    forms = [
        "\ufeff" + text.replace("\n", "\r\n"),
        re.sub(r"(\w+)", "\x1b[1;31m\\1\x1b[0m", text),
        stamped(text, prefix="build (3.12)\tRun tests\t"),
        re.sub(r"(?m)^", "build\tRun tests\t", text + "\n\n"),
        text.replace(" ", "\xa0"),
        text.replace("/home/runner/work/shop/shop", "/builds/acme/store"),
    ]
    assert {fingerprint(form) for form in forms} == {fingerprint(text)}


@pytest.mark.parametrize("name", [name for name in NAMES if "green" not in name])
def test_a_job_around_the_output_changes_nothing(name):
    assert fingerprint(actions_job(sample(name))) == fingerprint(sample(name))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "AttributeError: 'CartTest' object has no attribute 'assertEquals'",
            "AttributeError: 'Kiln' object has no attribute 'assertEquals'. Did you mean: 'assertEqual'?",
        ),
        ("ImportError: cannot import name 'a' from 'b'", "AttributeError: module 'b' has no attribute 'a'"),
        ("UserWarning: The 'warn' method is deprecated", "UserWarning: The 'warn' function is deprecated"),
        ("OSError: no /tmp/tmpa81bc9x/run-1/a.txt", r"OSError: no C:\Temp\run-2\a.txt"),
        ("TypeError: <Cart at 0x7f12aa979a90> took 1.5s", "TypeError: <Cart at 0x7f41bffe5a90> took 20ms"),
        (
            "OSError: 10.1.0.8:5277 left at 2025-01-02 10:00:01",
            "OSError: 10.9.0.2:80 left at 2024-11-12 09:10:11",
        ),
        (
            "DeprecationWarning: utcnow() is deprecated.",
            "DeprecationWarning: utcnow() is deprecated. Now is better.",
        ),
    ],
)
def test_what_varies_is_ignored(one, other):
    assert fingerprint(traceback(one)) == fingerprint(traceback(other, "/srv/kiln/heat.py", "fire()"))


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        (traceback("AttributeError: module 'numpy' has no attribute '{}'"), "float", "int"),
        (traceback("AttributeError: '{}' object has no attribute 'append'"), "DataFrame", "NoneType"),
        (traceback("AssertionError: {}"), "5 != 6", "1 != 2"),
        (traceback("AssertionError", statement="assert {}"), "cart.open", "order.paid"),
        (traceback("DeprecationWarning: This function is deprecated. Please call {}()"), "randint", "choice"),
        ("ERROR: No matching distribution found for {}", "opencv==4.5.1.48", "opencv==4.5.1.49"),
        ("##[error]The version '{}' with architecture 'x64' was not found for Ubuntu 24.04.", "3.7", "3.41"),
        ("a.c:1:10: fatal error: {}: No such file or directory", "zlib.h", "png.h"),
        ("a.py:1:1: F401 '{}' imported but unused", "os", "re"),
        ("sh: 1: {}: not found", "pnpm", "yarn"),
        (
            "##[group]Run {}\n##[endgroup]\n##[error]Process completed with exit code 1.",
            "test -f a",
            "cmp a b",
        ),
    ],
)
def test_what_identifies_is_kept(template, one, other):
    assert fingerprint(template.format(one)) != fingerprint(template.format(other))


def test_assertions_that_read_alike_stay_apart():
    signals = read_log(sample("pytest-assertions")).signals
    assert [signal.message for signal in signals] == ["assert 2 == 3", "assert False", "assert False"]
    assert len({signal.fingerprint for signal in signals}) == 3


def test_each_of_several_causes_keeps_the_fingerprint_that_it_has_alone():
    parts = [traceback("KeyError: 'price'"), sample("flake8"), sample("pytest-short")]
    failure = read_log("\n".join(parts))
    assert {signal.fingerprint for signal in failure.signals} == set(map(fingerprint, parts))
    assert failure.fingerprint == fingerprint("\n".join(parts[1:2] + parts[:1] + parts[2:]))


def test_one_cause_in_many_places_is_one_signal_with_every_site():
    log = "a.py:3:80: E501 line too long (88 > 79 characters)\nb.py:9:89: E501 Line too long (120 > 88)"
    (signal,) = read_log(log).signals
    assert signal.sites == (("a.py", 3), ("b.py", 9))


@pytest.mark.parametrize(
    ("green", "red"),
    [
        ("pytest-green", "pytest-warning-as-error"),
        ("cargo-green", "cargo-denied"),
        ("gcc-green", "gcc-werror"),
    ],
)
def test_a_warning_has_the_fingerprint_of_the_error_that_it_will_become(green, red):
    warnings = read_warnings(step("make", sample(green)) + step("./try || true", "error: not fatal"))
    assert warnings.fingerprint == fingerprint(sample(red))
    assert read_log(warnings.evidence).signals == warnings.signals


def test_an_annotation_has_the_fingerprint_of_the_same_line_in_a_log():
    annotations = [
        {"path": "a.py", "start_line": 1, "annotation_level": "notice", "message": "Nice work"},
        {
            "path": "b.py",
            "start_line": 4,
            "annotation_level": "failure",
            "message": "F401 'os' imported but unused",
        },
    ]
    (signal,) = read_report("1 problem", None, annotations).signals
    assert (signal.file, signal.line, signal.fingerprint) == ("b.py", 4, fingerprint(sample("flake8")))


def test_a_check_without_annotations_is_read_from_its_output_or_its_title():
    assert read_report("Red", f"```\n{sample('python')}```", []).fingerprint == fingerprint(sample("python"))
    assert read_report("Coverage fell by 2%", None, []).signals[0].message == "Coverage fell by 2%"
    assert read_report(None, None, []).signals == ()
