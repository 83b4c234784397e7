import pytest

from bot.kernel.signals import read_log
from tests.kernel.signals.samples import NAMES, actions_job, sample, traceback

# log: tool, code, part of the message, file, line, kind
REAL = {
    "black": ("black", "format", "would reformat", "shop/cart.py", None, "code"),
    "cargo-test": ("cargo test", "panic", "left: 1 right: 2", "src/lib.rs", 6, "code"),
    "clippy": ("clippy", "needless_return", "unneeded `return`", "src/lib.rs", 2, "code"),
    "cmake": ("cmake", None, "FindBasket.cmake", "CMakeLists.txt", 3, "config"),
    "dotnet": ("dotnet", "CS0103", "'Sum' does not exist", "Cart.cs", 2, "code"),
    "eslint": ("eslint", "no-unused-vars", "'unused'", "src/cart.js", 2, "code"),
    "flake8": ("flake8", "F401", "'os' imported", "shop/cart.py", 1, "code"),
    "gcc": ("gcc", None, "basket.h: No such file", "src/cart.c", 1, "code"),
    "go-build": ("go", None, "undefined: os", "cart.go", 4, "code"),
    "go-panic": ("go", "panic", "index out of range", "cart.go", 4, "code"),
    "go-test": ("go test", None, "Total() = 2, want 3", "cart_test.go", 7, "code"),
    "gofmt": ("diff", "diff", "cart.go differs", "cart.go", None, "code"),
    "gradle": ("javac", None, "method sum()", "src/main/java/shop/Cart.java", 3, "code"),
    "gradle-script": ("gradle", None, "Could not find method compile()", "build.gradle", 2, "config"),
    "jest": ("jest", "TypeError", "prices.sum is not", "src/cart.js", 3, "code"),
    "jest-assertion": ("jest", None, "Expected: 3 Received: 2", "cart.test.js", 2, "code"),
    "ld": ("ld", None, "undefined reference to `total'", None, None, "code"),
    "maven-offline": ("maven", None, "could not be resolved", None, None, "infra"),
    "mocha": ("mocha", "TypeError", "prices.sum is not", "src/cart.js", 3, "code"),
    "mypy": ("mypy", "return-value", "Incompatible return", "shop/cart.py", 4, "code"),
    "node": ("node", "TypeError", "prices.sum is not", "src/cart.js", 3, "code"),
    "npm": ("npm", "ERESOLVE", 'peer react@"^18.2.0"', None, None, "config"),
    "pip": ("pip", "no-distribution", "six==99.0", None, None, "config"),
    "pnpm": ("pnpm", "ERR_PNPM_NO_LOCKFILE", "frozen-lockfile", None, None, "config"),
    "poetry": ("poetry", "stale-lock", "poetry.lock", None, None, "config"),
    "pre-commit": ("pre-commit", "black", "modified files", "shop/cart.py", None, "code"),
    "prettier": ("prettier", "format", "src/cart.js", "src/cart.js", None, "code"),
    "pytest-line": ("pytest", "ImportError", "'Mapping'", "shop/cart.py", 2, "code"),
    "pytest-long": ("pytest", "ImportError", "'Mapping'", "shop/cart.py", 2, "code"),
    "pytest-short": ("pytest", "ImportError", "'Mapping'", "shop/cart.py", 2, "code"),
    "pytest-syntax": ("pytest", "SyntaxError", "invalid syntax", "tests/test_cart.py", 1, "code"),
    "python": ("python", "ImportError", "'Mapping'", "shop/cart.py", 2, "code"),
    "ruff": ("ruff", "F401", "`os` imported", "shop/cart.py", 1, "code"),
    "ruff-format-check": ("ruff", "format", "reformatted", "shop/cart.py", 2, "code"),
    "rustc": ("rustc", "E0308", "expected `u8`", "src/lib.rs", 2, "code"),
    "rustfmt": ("rustfmt", "format", "Diff in", "src/lib.rs", 1, "code"),
    "tox": ("tox", "external-command", "make is not allowed", None, None, "config"),
    "tsc": ("tsc", "TS2322", "not assignable", "src/cart.ts", 1, "code"),
    "unittest": ("unittest", "ImportError", "'Mapping'", "shop/cart.py", 2, "code"),
    "uv": ("uv", "conflict", "six==99.0", None, None, "config"),
    "vitest": ("vitest", "TypeError", "prices.sum is not", "src/cart.js", 3, "code"),
}

# Written in each tool's style, for tools that need a daemon, a registry or a runner.
WRITTEN = {
    "##[error]This request has been automatically failed because it uses a deprecated version of "
    "`actions/cache: v2`.": ("actions", "actions/cache", None, "config"),
    "##[error]The version '3.7' with architecture 'x64' was not found for Ubuntu 24.04.": (
        ("actions", "3.7", None, "config")
    ),
    "##[error]HttpError: Resource not accessible by integration": ("actions", "Resource", None, "config"),
    "Dockerfile:1\n----\n   1 | >>> FROM shop:0\n----\nERROR: failed to solve: shop:0: failed to resolve "
    "source metadata for hub.example/shop:0: hub.example/shop:0: not found": (
        ("docker", "shop:0: not found", "Dockerfile", "config")
    ),
    "[ERROR] /home/runner/work/a/a/src/A.java:[3,22] package javax.xml.bind does not exist": (
        ("javac", "javax.xml.bind", "src/A.java", "code")
    ),
    "[ERROR] adds(shop.CartTest)  Time elapsed: 0.01 s  <<< FAILURE!\n"
    "java.lang.AssertionError: expected:<3> but was:<2>\n\tat org.junit.Assert.fail(Assert.java:89)\n"
    "\tat shop.CartTest.adds(CartTest.java:3)": ("maven", "expected:<3>", "shop/CartTest.java", "code"),
    "  Failed Adds [3 ms]\n  Error Message:\n   Assert.Equal() Failure\nExpected: 3\n  Stack Trace:\n"
    r"     at Shop.Adds() in D:\a\shop\shop\CartTests.cs:line 9": (
        ("dotnet test", "Assert.Equal()", "CartTests.cs", "code")
    ),
    "  1) Cart adds\n     Failure/Error: expect(total).to eq 3\n\n       expected: 3\n"
    "     # ./spec/cart_spec.rb:5:in `block'": ("test", "expected: 3", "spec/cart_spec.rb", "code"),
    "In run.sh line 3:\necho $name\n     ^---^ SC2086 (info): Double quote to prevent globbing.": (
        ("shellcheck", "Double quote", "run.sh", "code")
    ),
    "  Line   src/Cart.php\n ------ ---\n  12     Call to an undefined method Cart::sum().": (
        ("phpstan", "Cart::sum", "src/Cart.php", "code")
    ),
    "│ Error: Unsupported argument\n│ \n│   on main.tf line 12, in resource:": (
        ("terraform", "Unsupported argument", "main.tf", "code")
    ),
    "app/cart.rb:3:5: C: Style/StringLiterals: Prefer single quotes.": (
        "log",
        "Prefer",
        "app/cart.rb",
        "code",
    ),
    "src/Cart.hs:38:10: error:\n    Variable not in scope: tally": ("log", "tally", "src/Cart.hs", "code"),
    "These files are not sorted:\ndata/names.txt": ("log", "not sorted", "data/names.txt", "code"),
    "checking\nall 3 widgets are askew": ("log", "widgets are askew", None, "code"),
    "sh: 1: pnpm: not found": ("shell", "pnpm", None, "config"),
}


@pytest.mark.parametrize("name", REAL)
def test_a_tool_gives_its_one_cause(name):
    tool, code, words, *rest = REAL[name]
    failure = read_log(sample(name))
    (signal,) = failure.signals
    assert (signal.tool, signal.code, signal.file, signal.line, failure.kind) == (tool, code, *rest)
    assert words in signal.message


@pytest.mark.parametrize("output", WRITTEN)
def test_other_output_gives_its_cause(output):
    tool, words, file, kind = WRITTEN[output]
    failure = read_log(actions_job(output))
    signal = failure.signals[0]
    assert (signal.tool, signal.file, failure.kind) == (tool, file, kind)
    assert words in signal.message and words in failure.excerpt
    assert read_log(failure.evidence).signals == failure.signals


@pytest.mark.parametrize("name", NAMES)
def test_the_evidence_gives_the_same_signals_again(name):
    failure = read_log(sample(name))
    again = read_log(failure.evidence)
    assert failure.signals
    assert (again.signals, again.fingerprint, again.evidence) == (
        (failure.signals, failure.fingerprint, failure.evidence)
    )


@pytest.mark.parametrize(
    "output",
    [
        "curl: (6) Could not resolve host: packages.example",
        "wget: server returned error: HTTP/1.1 502 Bad Gateway",
        "npm error code ECONNRESET\nnpm error network aborted by the peer",
        "Error: API rate limit exceeded for installation",
        "a.c:1:1: error: cannot write\ncp: error writing 'a.o': No space left on device",
        "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
        "##[error]Process completed with exit code 137.",
        "##[error]The operation was canceled.",
        "WARNING: Retrying (Retry(total=0)) after connection broken\n"
        "ERROR: No matching distribution found for six",
        traceback("requests.exceptions.ConnectionError: Max retries exceeded with url: /"),
    ],
)
def test_trouble_with_machines_is_infra(output):
    assert read_log(actions_job(output)).kind == "infra"


@pytest.mark.parametrize(
    "output",
    [
        traceback("AssertionError: expected status 503, got 200"),
        traceback("ImportError: cannot import name 'TimeoutError' from 'shop'"),
        "test_connection_refused PASSED\n" + traceback("KeyError: 'price'"),
        "WARNING: Retrying after connection reset by peer\na.py:1:1: F401 'os' imported but unused",
    ],
)
def test_the_words_of_an_outage_do_not_make_one(output):
    assert read_log(actions_job(output)).kind == "code"


def test_a_frame_in_a_dependency_is_marked_and_is_no_site():
    (signal,) = read_log(
        "shop/cart.py:8: in total\n    return plot.draw(rows)\n"
        "/opt/venv/lib/python3.12/site-packages/plot/axes.py:41: in draw\n    np.float\n"
        "E   AttributeError: module 'numpy' has no attribute 'float'\n"
    ).signals
    assert signal.in_dependency
    assert signal.sites == (("shop/cart.py", 8),)
    assert signal.symbols == ("numpy", "float")


def test_a_frame_in_the_runtime_leaves_the_fault_with_its_caller():
    (signal,) = read_log(sample("pytest-warning-as-error")).signals
    assert (signal.file, signal.in_dependency) == ("tests/test_cart.py", False)


def test_an_exception_that_was_handled_or_only_logged_is_no_cause():
    handled = traceback("KeyError: 'a'") + "\nDuring handling of the above exception, another occurred:\n\n"
    assert [signal.code for signal in read_log(handled + traceback("ValueError: no a")).signals] == [
        "ValueError"
    ]
    logged = "ERROR:shop:no stock\n" + traceback("KeyError: 'a'")
    assert [signal.code for signal in read_log(logged + sample("unittest")).signals] == ["ImportError"]


def test_a_failure_in_a_docker_build_gives_the_cause_and_then_the_instruction():
    cause, setting = read_log(
        "#7 1.204 ERROR: No matching distribution found for six==99.0\nDockerfile:4\n----\n"
        'ERROR: failed to solve: process "pip install ." did not complete successfully: exit code: 1'
    ).signals
    assert cause.fingerprint == read_log(sample("pip")).fingerprint
    assert (setting.file, setting.line) == ("Dockerfile", 4)
