"""Habits of tools and CI systems that hide a cause from a plain reading."""

import re

import pytest

from bot.kernel.signals import read_log
from tests.kernel.signals.samples import NAMES, actions_job, sample, step, traceback

EXIT = "##[error]Process completed with exit code 1."


def causes(text):
    return [(signal.fingerprint, signal.file, signal.line) for signal in read_log(text).signals]


def led_by(prefix, text):
    return "".join(f"{prefix}{line}".rstrip() + "\n" for line in text.splitlines())


@pytest.mark.parametrize("name", NAMES)
def test_a_log_quoted_in_markdown_reads_as_the_plain_one(name):
    assert causes(f"It broke:\n\n{led_by('> ', sample(name))}>\n\nAny ideas?") == causes(sample(name))


@pytest.mark.parametrize("text", [traceback("KeyError: 'sku'"), "KeyError: 'sku'", "a.py:1:1: F821 no `x`"])
@pytest.mark.parametrize("mark", ["> ", ">"])
def test_a_short_quotation_reads_as_the_plain_text(mark, text):
    assert causes(led_by(mark, text)) == causes(text) != []


@pytest.mark.parametrize(
    "prefix",
    [
        "packages/shop test: ",
        "    [junit] ",
        "[CI/test]   | ",
        'Step #2 - "test": ',
        "9:41:07 AM: ",
        "[09:41:07]W:\t [Step 2/3] ",
    ],
)
def test_a_runner_s_prefix_changes_nothing(prefix):
    assert causes(led_by(prefix, sample("python"))) == causes(sample("python"))


@pytest.mark.parametrize("title", ["adds up", "Test suite failed to run", "gives no errors"])
def test_a_failed_test_is_read_whatever_its_name_and_heading(title):
    log = f" FAIL  src/cart.test.js\n  ● {title}\n\n    Cannot find module './tax' from 'cart.js'\n"
    (signal,) = read_log(log).signals
    assert (signal.tool, signal.message, signal.file) == (
        "jest",
        "Cannot find module './tax'",
        "src/cart.test.js",
    )


def test_any_class_is_an_exception_under_a_failed_test():
    thrown = "    org.mockito.exceptions.WantedButNotInvoked at CartTest.java:21\n"
    (signal,) = read_log(f"CartTest > pays() FAILED\n{thrown}").signals
    assert (signal.code, signal.file, signal.line) == ("WantedButNotInvoked", "CartTest.java", 21)
    assert read_log(thrown).signals == ()


def test_a_crashed_interpreter_names_the_frame_of_its_current_thread():
    log = (
        "Fatal Python error: Segmentation fault\n\nThread 0x01 (most recent call first):\n"
        '  File "shop/idle.py", line 3 in wait\n\nCurrent thread 0x02 (most recent call first):\n'
        '  File "shop/cart.py", line 9 in total\n'
    )
    assert [place for _, *place in causes(log)] == [["shop/cart.py", 9]]


@pytest.mark.parametrize(
    ("output", "file"),
    [
        ("my app/cart.py:2:8: F401 `os` imported but unused", "my app/cart.py"),
        ('my app/cart.py:3: error: Name "x" is not defined  [name-defined]', "my app/cart.py"),
        ("my app/cart.ts(1,2): error TS2304: Cannot find name 'x'.", "my app/cart.ts"),
        ("ERROR in app/cart.ts(1,2): error TS2304: Cannot find name 'x'.", "app/cart.ts"),
        ("E   KeyError: 'sku'\n\nmy app/cart.py:4: KeyError", "my app/cart.py"),
        ("TypeError: x is not a function\n    at total (my app/cart.js:3:4)", "my app/cart.js"),
        ("./app/page.tsx:4:1\nModule not found: Can't resolve './tax'", "app/page.tsx"),
        ("error during build:\nCould not resolve './tax' from \"src/cart.jsx\"", "src/cart.jsx"),
        ("PHP Fatal error:  Class 'Tax' not found in src/Cart.php on line 28", "src/Cart.php"),
        (
            "│ Error: Bad argument\n│\n│   with db.main,\n│\n│   on db/main.tf line 12, in resource:",
            "db/main.tf",
        ),
        ("FILE: src/Cart.php\n------\n 12 | ERROR | [x] Opening brace is misplaced", "src/Cart.php"),
        (">> Issue: [B602:shell] a call with shell=True\n   Location: ./shop/run.py:12:4", "shop/run.py"),
        ("error: Node.js could not reach https://example.com/a.json", None),
    ],
)
def test_the_file_is_found_wherever_a_tool_names_it(output, file):
    assert read_log(actions_job(output)).signals[0].file == file


@pytest.mark.parametrize(
    ("output", "infra"),
    [
        ("fatal: unable to access 'https://example.com/a/': Empty reply from server", True),
        ("##[error]Process completed with exit code 124.", True),
        ("E   AssertionError: Script returned code: 1\n\nERROR: Max retries exceeded with url: /a", True),
        ("12:00 app DEBUG ignoring error: connection refused\nerror: the total is wrong", False),
    ],
)
def test_an_outage_counts_only_where_it_ended_the_step(output, infra):
    assert (read_log(actions_job(output)).kind == "infra") is infra


def test_a_complaint_long_before_the_end_is_not_the_cause():
    log = "cache is missing\n" + "working\n" * 300 + "the widget is askew"
    assert "askew" in read_log(actions_job(log)).signals[0].message


def test_a_brief_failure_quotes_an_earlier_step_s_error_without_blaming_it():
    log = step("./build || true", "error: no compiler for widgets") + step(
        "./pack", f"error: no widget\n{EXIT}"
    )
    failure = read_log(log)
    assert [signal.message for signal in failure.signals] == ["no widget"]
    assert re.search(r"(?s)no compiler for widgets.*no widget", failure.excerpt)


def test_a_request_s_id_is_no_part_of_the_fingerprint():
    ids = ("3HG0BBBLNF1PFMI7M5SGD4EV", "TV81BUBPLUV0UCB94B42OACS")
    assert len({read_log(f"Error: no table, RequestID: {each}").fingerprint for each in ids}) == 1


@pytest.mark.parametrize(
    ("template", "one", "other", "same"),
    [
        ("error: {} files are not formatted", 3, 14, True),
        ("error: coverage of {}% is too low", 79.5, 61, True),
        ("{} 03:04:05 cannot open the till", "2025/01/02", "2025/03/04", True),
        ("error: Java {} is required", 17, 21, False),
        (
            "TypeError: Cannot read {}",
            "property 'sku' of undefined",
            "properties of undefined (reading 'sku')",
            True,
        ),
        ("a.ts(1,2): error TS2339: Property 'x' does not exist on type '{}'.", '"abc"', "string", True),
        ("a.ts(1,2): error TS2339: Property 'x' does not exist on type '{}'.", "Cart", "string", False),
        ('a.py:1: error: Module has no attribute "cwd"{}  [attr-defined]', "", '; maybe "getcwd"?', True),
    ],
)
def test_what_varies_between_runs_and_releases_is_ignored(template, one, other, same):
    assert (causes(template.format(one)) == causes(template.format(other)) != []) is same


def test_each_error_gets_the_place_beneath_it():
    log = "Error: no price\n  on a.tf line 1:\nError: no name\n  on b.tf line 2:\n"
    assert [place for _, *place in causes(log)] == [["a.tf", 1], ["b.tf", 2]]
