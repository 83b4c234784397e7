import base64
import string
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.kernel.redact import MARK, holds_secret, redact
from bot.kernel.signals import read_log
from tests.kernel.signals.samples import traceback

CORE = "Zq8Lm3Vx9Rt2Wp7Kd4Hn6Bs1Yc5Jf0GaUe8Ti3"
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{CORE}{CORE[:26]}\n" * 3 + "-----END RSA PRIVATE KEY-----"
SHAPES = [
    "ghp_{}",
    "ghs_1234_eyJhbGci.{}.sig-nature",
    "github_pat_11{}",
    "glpat-{}",
    "sk-proj-{}",
    "xoxb-12-{}",
    "npm_{}",
    "eyJhbGciOiJI.eyJzdWIiOiIx.{}",
    "https://deploy:{}@git.example/shop.git",
    "postgres://shop:p@ss/{}@db.example/shop",
    "https://store.example/blob?sig={}",
    "Authorization: Basic {}",
    "AWS_SECRET_ACCESS_KEY={}",
    '"api_key": "{}"',
    "password: {}",
    "//packages.example/:_authToken={}",
]
PLACES = [
    "error: rejected {} today",
    traceback("ValueError: {}"),
    "error: upload went wrong:\n{}",
    "a.py:1:1: F821 undefined name '{}'",
    "error: " + "word " * 195 + "{}",
    "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+{}",
    "Image: {}\nerror: it broke down",
]
cores = st.randoms(use_true_random=False).map(
    lambda random: "Z7" + "".join(random.sample(string.ascii_letters + string.digits, 36))
)
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def leaks(core, text):
    return any(core[start : start + 8] in text for start in range(len(core) - 7))


@seeded
@given(cores, st.sampled_from(SHAPES), st.sampled_from(PLACES))
def test_a_planted_secret_is_nowhere_in_a_failure(core, shape, place):
    assert not leaks(core, repr(read_log(place.format(shape.format(core)))))


@seeded
@given(cores, st.sampled_from(PLACES), st.integers(1, 30))
def test_a_held_secret_is_masked_though_colours_split_it(core, place, split):
    log = place.format(f"{core[:split]}\x1b[0m{core[split:]}")
    assert not leaks(core, repr(read_log(log, secrets=[core])))


def test_a_held_secret_is_masked_in_its_encodings():
    secret = "open sesame/42"
    spellings = [secret, quote(secret, safe=""), base64.b64encode(secret.encode()).decode()]
    assert redact(" ".join(spellings), [secret, ""]) == f"{MARK} {MARK} {MARK}"


def test_a_private_key_is_masked_and_lines_keep_their_numbers():
    assert redact(f"a\n{KEY}\nb").split("\n") == ["a", *[MARK] * 5, "b"]
    assert not leaks(CORE, redact(KEY.rpartition("\n")[0]))


def test_a_private_key_is_masked_wherever_the_log_is_divided():
    log = f"error: bad key:\n{KEY}\n"
    for cut in range(0, len(log), 20):
        assert not leaks(CORE, repr(read_log([log[:cut], log[cut:]])))


@pytest.mark.parametrize(
    "code",
    [
        "token = get_token()",
        "connect(password=password, api_key=self.api_key)",
        "    password: SecretStr",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "SyntaxError: Unexpected token: punc",
        'url = f"https://{host}:8080/@scope/name"',
        'if line == "-----BEGIN PRIVATE KEY-----":',
        "uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683",
    ],
)
def test_code_that_only_handles_secrets_is_left_alone(code):
    assert redact(code) == code
    assert not holds_secret(code)


def test_a_placeholder_does_not_stop_a_patch_but_a_real_secret_does():
    assert not holds_secret(
        'DATABASE = "postgres://postgres:postgres@localhost"\npassword = "test-password-123456"'
    )
    assert all(map(holds_secret, [KEY, f"ghp_{CORE}", f'api_key = "{CORE}"', f"https://a:{CORE}@b.example"]))
    assert holds_secret("x = 'open sesame'", ["open sesame"])
