from bot.kernel.change import Change, FileChange
from bot.kernel.memory.evidence import Evidence
from bot.kernel.signals import read_log
from bot.kernel.syntax import parses
from tests.kernel.signals.samples import traceback

FAR = 'import collections\n# Ask Ada for the door code\nNOTE = """The merger closes\nin March"""\n'
NEAR = "PASSWORD = 'Tr0ub4dor&3x'\nLABEL = 'a label that is near the fix'\nKIND = collections.Mapping\n"
BEFORE = FAR + "x = 1\n" * 30 + NEAR
FIX = Change((FileChange("settings.py", BEFORE, BEFORE.replace("s.Mapping", "s.abc.Mapping")),))


def test_text_far_from_a_fix_is_not_kept_and_lines_keep_their_numbers():
    (kept,) = Evidence.of(FIX, read_log(traceback("AttributeError: Mapping"))).change
    for text in (kept.before, kept.after):
        assert not any(word in text for word in ("Ada", "merger", "March", "Tr0ub4dor"))
        assert "import collections" in text and "near the fix" in text
        assert text.count("\n") == BEFORE.count("\n") and parses("settings.py", text)
    assert Change((kept,)).digest == FIX.digest


def test_evidence_that_was_stored_with_a_secret_is_read_without_it():
    name, blobs = Evidence(FIX, "RuntimeError: DB_PASSWORD=Xy;Zq8vN3xK7").blobs()
    assert b"Tr0ub4dor" in b"".join(blobs.values())
    loaded = repr(Evidence.load(name, blobs.__getitem__))
    assert "Tr0ub4dor" not in loaded and "Zq8vN3xK7" not in loaded
