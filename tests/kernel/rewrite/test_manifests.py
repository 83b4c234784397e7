import pytest

from tests.kernel.rewrite.support import assert_replays, fix, proposals, reason, trees

CI = ".github/workflows/ci.yml"
LIST = "requirements.txt"
OLD, NEW, OTHER = "7a" * 20, "2b" * 20, "4c" * 20
RETIRED = "##[error]This request has failed because it uses a deprecated version of `acme/stash: {}`.\n"


def broken(python="python3.12", script=""):
    own = f'  File "/home/runner/work/shop/shop/{script}", line 1, in <module>\n' if script else ""
    return (
        f"Traceback (most recent call last):\n{own}"
        f'  File "/opt/venv/lib/{python}/site-packages/quill/x.py", line 9, in <module>\n'
        "ImportError: cannot import name 'curl' from 'quill'\n"
    )


def edit(old, new):
    return f"-|{old}\n+|{new}\n"


def taught(old, new):
    return [fix(broken(), {LIST: "attrs\n" + edit(old, new)})]


@pytest.mark.parametrize(
    ("teacher", "old", "new"),
    [
        (("==1.2", "==2.1"), ">=1.5,<3,!=2.4", ">=2.1,<3,!=2.4"),
        (("==1.2", "==2.1"), " < 3, > 1.5", " < 3, >= 2.1"),
        (("==1.2", "==2.1"), "<3", ">=2.1,<3"),
        (("==1.2", "==2"), "~=1.4", "~=2.0"),
        (("==1.2", "==2.1"), "==1.*", "==2.*"),
        (("==1.2", "==2.1"), "==2.1rc1", "==2.1"),
        (("==1.2", "==2.1.post1"), "==2.1", "==2.1.post1"),
        ((">=1,<2", ">=2,<3"), ">=1.5,!=2.2,<2.0", ">=2,!=2.2,<3"),
        (("<2", "<3"), ">=1.5,<2", ">=1.5,<3"),
        (("", "<1.5"), "~=1.2", "~=1.2,<1.5"),
        (("", "<1.5"), "==1.*", "==1.*,<1.5"),
        (("", "<1.5"), ">=1,<=1.5", ">=1,<1.5"),
        (("", "!=2.4"), ">=2,<3", ">=2,<3,!=2.4"),
    ],
)
def test_a_version_changes_and_the_targets_other_clauses_stay(teacher, old, new):
    teachers = taught(*(f"quill{spec}" for spec in teacher))
    assert_replays(teachers, broken(), {LIST: edit(f"Quill{old}  # pens", f"Quill{new}  # pens")})


@pytest.mark.parametrize(
    ("teacher", "target", "why"),
    [
        (("==1.2", "==2.1"), "quill>=1,<2", "held to >=1,<2"),
        (("", "<1.5"), "quill~=1.2.0", "nothing to change"),
        (("", "<1.5"), "quill==1.5", "would lower"),
        (("", "!=2.4"), "quill==2.4", "would lower"),
        (("<2", "<3"), "quill>=1", "nothing to change"),
        (("==1.2", "==2.1"), "quill==1.2 \\\n    --hash=sha256:ab12", "checksum"),
        (("==1.2", "==2.1"), 'quill==1.2 ; os_name == "posix" --hash=sha256:ab12', "checksum"),
        (("", "<3"), "six==1.0 --hash=sha256:ab12", "checksum"),
        (("", "<3"), "quill @ git+https://example.com/quill.git@main", "URL"),
        (("", "<3"), "-e git+https://example.com/pens.git#egg=quill", "URL"),
    ],
)
def test_a_version_that_cannot_or_need_not_change_is_left(teacher, target, why):
    assert why in reason(taught(*(f"quill{spec}" for spec in teacher)), broken(), {LIST: f"{target}\n"})


def test_only_the_requirement_for_the_python_that_failed_is_raised():
    teachers = taught("quill==1.2", "quill==2.1")
    old, new = "quill=={} ; python_version < '3.9'", 'quill=={} ; python_version >= "3.9"'
    assert_replays(
        teachers, broken(), {LIST: old.format(1.0) + "\n" + edit(new.format(1.5), new.format(2.1))}
    )
    assert_replays(
        teachers, broken("python3.8"), {LIST: edit(old.format(1.0), old.format(2.1)) + new.format(1.5) + "\n"}
    )
    assert "does not say which" in reason(
        teachers, broken("py"), {LIST: f"{old.format(1.0)}\n{new.format(1.5)}\n"}
    )


def test_an_added_requirement_keeps_its_marker():
    teacher = fix(broken(), {LIST: "attrs\n+|quill<3; python_version >= '3.12'\n"})
    target = '[project]\ndependencies = [\n    "six",\n+|    "quill<3; python_version >= \'3.12\'",\n]\n'
    assert_replays([teacher], broken(), {"pyproject.toml": target})


@pytest.mark.parametrize(
    ("path", "line"),
    [("package.json", '{{"dependencies": {{"quill": ">={} <3"}}}}'), ("Cargo.toml", 'quill = ">={}, <3"')],
)
def test_a_range_in_another_manifest_keeps_its_cap(path, line):
    log = "error: `quill` is too old for this toolchain\n"
    teacher = fix(
        log, {path: edit(*(line.replace(" <3", "").replace(',"', '"').format(v) for v in (1.2, 2.1)))}
    )
    assert_replays([teacher], log, {path: edit(line.format(1.5), line.format(2.1))})


def step(old, new):
    return {CI: "steps:\n" + edit(f"  - uses: acme/stash@{old}", f"  - uses: acme/stash@{new}")}


@pytest.mark.parametrize(
    ("old", "new"),
    [(f"{OLD}  # v4.0.2", f"{NEW}  # v4.2.0"), (f"{OLD} # tag=v4", f"{NEW} # tag=v4.2.0"), (OLD, NEW)],
)
def test_an_actions_hash_and_its_comment_change_together(old, new):
    teacher = fix(RETIRED.format(OLD), step(f"{OLD} # v4.0.2", f"{NEW} # v4.2.0"))
    target = step(old, new)
    target[CI] += f"  - uses: acme/notify@{OTHER} # v4.0.2\n"
    assert_replays([teacher], RETIRED.format(OLD), target)


@pytest.mark.parametrize(("old", "new", "why"), [("v3", "v4", "no hash"), (OLD, NEW, "no version")])
def test_a_hash_and_its_comment_never_part(old, new, why):
    log, target = RETIRED.format(old), {CI: f"jobs:\n- uses: acme/stash@{OLD} # v3.1.0\n"}
    assert why in reason([fix(log, step(old, new))], log, target)


@pytest.mark.parametrize(
    ("name", "line"), [(LIST, "quill=={}"), ("pyproject.toml", 'dependencies = ["quill=={}"]')]
)
def test_only_the_package_that_failed_is_edited(name, line):
    teachers, old = taught("quill==1.2", "quill==2.1"), line.format(1.4) + "\n"
    files = {"api/main.py": "import quill\n", "web/main.py": "import quill\n", f"api/{name}": old}
    files[f"web/{name}"] = edit(line.format(1.4), line.format(2.1))
    assert_replays(teachers, broken(script="web/main.py"), files)
    assert "which one failed" in reason(teachers, broken(), files)


def test_a_fix_from_one_package_is_not_made_there_when_another_fails():
    code, bump = (
        {"api/main.py": "import quill\n", "web/main.py": "import quill\n"},
        edit("quill==1.2", "quill==2.1"),
    )
    teacher = fix(broken(script="api/main.py"), {f"api/{LIST}": bump})
    files = code | {f"api/{LIST}": "quill==1.2\n", f"web/{LIST}": bump}
    found = proposals([teacher], broken(script="web/main.py"), trees(files)[0])
    assert [each.change.paths for each in found.candidates] == [[f"web/{LIST}"]]
