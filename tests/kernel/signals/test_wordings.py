"""One cause has one fingerprint, whichever version, runner or wrapper reports it."""

import pytest

from bot.kernel.signals import read_log
from tests.kernel.signals.samples import traceback

MYPY = 'Incompatible types in assignment (expression has type "str", variable has type "int")'
PRETTY = (
    'shop/cart.py:1: error: Incompatible types in assignment (expression has type\n"str", variable has type '
    '"int")  [assignment]\n    total: int = "a"\n                 ^~~\nFound 1 error in 1 file\n'
)
GOAL = "Failed to execute goal org.shop:size-plugin:{}:check ({}) on project cart: The jar is too large"
PHP = "PHP Fatal error:  Uncaught Error: Call to undefined function is_real() in /app/src/Num.php:3\n"
NO_GETARGSPEC = traceback("AttributeError: module 'inspect' has no attribute 'getargspec'")


def ruby(message):
    return f"lib/cart.rb:2:in `total': {message} (NoMethodError)"


def led_by(prefix, text):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


ALIKE = [
    (
        NO_GETARGSPEC,
        traceback("ImportError: cannot import name 'getargspec' from 'inspect' (/lib/inspect.py)"),
        traceback("ImportError: cannot import name getargspec", statement="from inspect import getargspec"),
        led_by("[21](https://ci.example/jobs/7#L21)", NO_GETARGSPEC),
        "------\n > [2/2] RUN python a.py:\n"
        + led_by("112.4 ", NO_GETARGSPEC)
        + '------\nERROR: failed to solve: process "python a.py" did not complete successfully: exit code: 1',
    ),
    (
        traceback("ModuleNotFoundError: No module named 'werkzeug.contrib'"),
        traceback("ImportError: cannot import name 'contrib' from 'werkzeug'"),
    ),
    (traceback("ImportError: No module named six"), traceback("ModuleNotFoundError: No module named 'six'")),
    (
        traceback("TypeError: __init__() got an unexpected keyword argument 'loop'"),
        traceback("TypeError: Queue.__init__() got an unexpected keyword argument 'loop'"),
    ),
    (
        "TypeError: sum is not a function\n    at total (src/cart.js:3:1)",
        "● adds\n\n  TypeError: (0 , _prices.sum) is not a function\n\n  at total (src/cart.js:3:1)",
    ),
    (
        "Error: Cannot find module 'left-pad'\n    at total (src/cart.js:3:1)",
        "● Test suite failed to run\n\n  Cannot find module 'left-pad' from 'src/cart.js'",
    ),
    (
        ruby("undefined method `exists?' for File:Class"),
        ruby("undefined method 'exists?' for class File"),
        "NoMethodError:\n  undefined method `exists?' for File:Class\n# ./lib/boot.rb:2:in `<top>'",
    ),
    (
        ruby("undefined method `sum' for #<Cart:0x000055d1>"),
        ruby("undefined method 'sum' for an instance of Cart"),
    ),
    (
        PHP + "Stack trace:\n#0 /app/bin/run.php(9): show()",
        PHP + "Stack trace:\n#0 [internal function]: show()",
    ),
    ("Would reformat: a.py", "a.py:2:1: unformatted: File would be reformatted"),
    ("e: Feed.kt:1:1 Unresolved reference: newest", "e: Feed.kt:1:1 Unresolved reference 'newest'."),
    ('a.go:3:2: imported and not used: "os"', 'a.go:3:2: "os" imported and not used'),
    ("a.c:1:1: error: 'sum' undeclared", "a.c:1:1: error: use of undeclared identifier 'sum'"),
    (f"shop/cart.py:1: error: {MYPY}  [assignment]", PRETTY),
    (
        f"[ERROR] {GOAL.format('1.0', 'default')}",
        f"[ERROR] {GOAL.format('1.1', 'size')} -> [Help 1]\n"
        f"org.apache.maven.lifecycle.LifecycleExecutionException: {GOAL.format('1.1', 'size')}\n"
        "    at org.apache.maven.Main.run(Main.java:3)\n"
        "Caused by: org.apache.maven.plugin.MojoExecutionException: The jar is too large\n"
        "    at org.shop.Size.check(Size.java:3)",
    ),
    ("error: no price for shop.Cart@5e9f23", "error: no price for shop.Cart@12345678"),
    (
        "error: cannot bind [::1]:40312",
        "error: cannot bind 127.0.0.1:51234",
        "error: cannot bind ('::1', 8, 0, 0)",
    ),
]


@pytest.mark.parametrize("logs", ALIKE, ids=range(len(ALIKE)))
def test_one_cause_has_one_fingerprint(logs):
    assert len({read_log(log).fingerprint for log in logs}) == 1


def test_those_causes_stay_apart():
    assert len({read_log(logs[0]).fingerprint for logs in ALIKE}) == len(ALIKE)


def test_a_gene_that_kept_only_the_first_line_of_a_message_still_answers_it():
    kept = read_log(PRETTY.split("\n")[0])
    assert read_log(PRETTY).signals[0].aliases == (kept.fingerprint,)


def test_terraform_tells_one_argument_from_another():
    box = '│ Error: Unsupported argument\n│ \n│   on a.tf line 4:\n│ \n│ No argument is named "{}".'
    assert read_log(box.format("size")).fingerprint != read_log(box.format("zone")).fingerprint


def test_php_points_at_the_throw_and_not_at_its_caller():
    (signal,) = read_log(PHP + "Stack trace:\n#0 /app/bin/run.php(9): show()").signals
    assert (signal.file, signal.line) == ("src/Num.php", 3)


@pytest.mark.parametrize(
    "probe",
    [
        "/tmp/b/_try.c:6: undefined reference to `cbrt'\nSuccessfully installed shop\n",
        "conftest.c:6:1: error: unknown type name 'bool'\n",
    ],
)
def test_a_compiler_probe_is_no_cause(probe):
    failure = read_log(f"{probe}FAIL: shop.tests.TestCart.test_total\n-----\n{traceback('AssertionError')}")
    assert [signal.tool for signal in failure.signals] == ["unittest"]


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ('Your bundle only supports platforms ["java"] but your local platform\nis x86_64-linux.', "java"),
        ("  - shop/mail 1.0 requires php ^7.4 -> your php version (8.3) does not satisfy that.", "shop/mail"),
        ("error: externally-managed-environment", "externally"),
    ],
)
def test_package_managers_fail_for_configuration(output, words):
    failure = read_log(output)
    assert (failure.kind, words in failure.signals[0].message) == ("config", True)
