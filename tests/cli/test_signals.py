import gzip
import json
import sys

import pytest

from bot.cli import inputs, main
from tests.kernel.signals.samples import actions_job, sample


@pytest.fixture
def evo(tmp_path, monkeypatch, capsys):
    """Runs `evo signals` in an empty repository, on a log with the given bytes."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def run(data, *options, log="job.log"):
        (tmp_path / "job.log").write_bytes(data)
        monkeypatch.setattr(sys, "argv", ["evo", "signals", log, *options])
        with (tmp_path / "job.log").open() as stdin, pytest.raises(SystemExit) as end:
            monkeypatch.setattr(sys, "stdin", stdin)
            main()
        return end.value.code or 0, *capsys.readouterr()

    return run


def test_json_has_the_documented_shape(evo):
    status, out, err = evo(actions_job(sample("flake8")).encode(), "--json", log="-")
    report = json.loads(out)
    assert (status, err, report["kind"]) == (0, "", "code")
    assert "F401 'os' imported but unused" in report["excerpt"]
    expected = {"tool": "flake8", "code": "F401", "file": "shop/cart.py", "line": 1}
    assert expected.items() <= report["signals"][0].items()


def test_the_default_output_is_for_people_and_knows_the_local_checkout(evo, tmp_path):
    _, out, _ = evo(f"{tmp_path}/shop/cart.py:1:1: F401 'os' imported but unused".encode())
    assert "1. flake8 F401: 'os' imported but unused\n   at shop/cart.py:1\n" in out


def test_a_log_without_a_cause_exits_1(evo):
    assert evo(b"") == (1, "", "evo: no cause found in this log\n")


def test_warnings_are_listed_on_request(evo):
    _, out, _ = evo((sample("gcc-green") + sample("flake8")).encode(), "--warnings", "--json")
    assert [signal["code"] for signal in json.loads(out)["signals"]] == ["-Wunused-variable"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_other_unicode_encodings_give_the_same_result(evo, encoding):
    assert evo(sample("vitest").encode(encoding)) == evo(sample("vitest").encode())


def test_a_legacy_encoding_keeps_the_fingerprint_and_is_pointed_out(evo):
    log = "error: the café is closed until further notice"
    _, out, err = evo(log.encode("cp1252"), "--json")
    assert json.loads(out)["fingerprint"] == json.loads(evo(log.encode(), "--json")[1])["fingerprint"]
    assert "not UTF-8" in err


def test_what_cannot_be_read_exits_2_with_the_cause(evo, monkeypatch):
    monkeypatch.setattr(inputs, "LIMIT_MB", 1)
    for (status, out, err), cause in [
        (evo(gzip.compress(sample("vitest").encode())), "not UTF-8 text"),
        (evo(b"", log="absent.log"), "cannot read absent.log: No such file"),
        (evo(b"x" * (2 << 20)), "larger than the limit of 1 MB"),
    ]:
        assert (status, out) == (2, "")
        assert cause in err and err.count("\n") == 1


def test_the_repositorys_matchers_apply(evo, tmp_path):
    (tmp_path / ".github").mkdir()
    (tmp_path / ".github/evo.yml").write_text(
        "matchers:\n- name: widgets\n  pattern: 'HALT (?P<message>.+)'\n  examples: [HALT too round]\n"
    )
    assert "1. widgets: too square" in evo(b"HALT too square")[1]
