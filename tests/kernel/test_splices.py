from bot.kernel import splices
from bot.kernel.change import EXECUTABLE, Change, FileChange, Files


def test_a_change_comes_back_exactly_and_only_its_new_lines_are_kept():
    before = {"a.py": "KEY = 'hidden'\r\nold\r\nsame\r\nlast", "gone.py": "hidden\n"}
    change = Change(
        (
            FileChange("a.py", before["a.py"], "KEY = 'hidden'\r\nnew \udcff\r\nsame\r\nlast\r\nmore"),
            FileChange("gone.py", before["gone.py"], None),
            FileChange("run.sh", None, "", EXECUTABLE),
        )
    )
    kept = splices.dumps(change)
    assert splices.loads(kept, Files(before)) == change
    assert "hidden" not in kept and kept.isascii()
