from hypothesis import given, settings
from hypothesis import strategies as st

from bot.cli.inputs import read_text
from bot.kernel.errors import EvoError
from bot.kernel.signals import read_log
from bot.kernel.signals.quoting import EVIDENCE_BYTES, EXCERPT_CHARACTERS
from tests.kernel.signals.samples import NAMES, actions_job, sample

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
LINES = actions_job("".join(map(sample, NAMES))).splitlines()
runs = st.builds(lambda at, count: LINES[at : at + count], st.integers(0, len(LINES)), st.integers(1, 25))
shuffled_logs = st.lists(runs | st.lists(st.text(), max_size=2), max_size=8).map(
    lambda parts: "\n".join(line for part in parts for line in part)
)


def check(text):
    failure = read_log(text)
    assert len(failure.excerpt) <= EXCERPT_CHARACTERS
    assert len(failure.evidence.encode()) <= EVIDENCE_BYTES
    assert read_log(failure.evidence).signals == failure.signals
    return failure


def test_any_bytes_give_a_result_or_a_clear_refusal(tmp_path):
    path = tmp_path / "job.log"

    @seeded
    @given(st.binary(), st.sampled_from([b"", b"error: a line of text, and then " * 9]))
    def read(data, start):
        path.write_bytes(start + data)
        try:
            check(read_text(path))
        except EvoError as error:
            assert "is not UTF-8 text" in str(error)

    read()


@seeded
@given(shuffled_logs)
def test_torn_and_mixed_logs_give_bounded_evidence_that_reads_the_same(text):
    check(text)


@seeded
@given(shuffled_logs, st.integers(1, 200))
def test_a_log_in_pieces_reads_as_it_does_whole(text, size):
    text = text.replace("\n", "\r\n")
    assert read_log([text[at : at + size] for at in range(0, len(text), size)]) == read_log(text)


def test_a_flood_of_errors_keeps_the_first_causes():
    failure = check("".join(f"m{n}.py:1:1: F821 undefined name 'x{n % 50}'\n" for n in range(3000)))
    assert [signal.symbols for signal in failure.signals] == [(f"x{n}",) for n in range(20)]


def test_half_of_a_surrogate_pair_is_dropped():
    assert check("error: odd \ud83d text").signals[0].message == "odd  text"
