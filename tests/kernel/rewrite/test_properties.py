from hypothesis import given, settings
from hypothesis import strategies as st

from bot.kernel.change import Change, FileChange, Files
from bot.kernel.rewrite import Example, learn, propose
from bot.kernel.signals import read_log
from tests.kernel.rewrite.support import applied, change, raised

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)

FAILURE = read_log(raised("AttributeError: 'Pot' object has no attribute 'old_way'"))
EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b.c", "1", "'x)'", "[]"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["f({}, {})", "({} + {})", "d[{}, {}]"]), inner, inner
    ),
    max_leaves=4,
)
MIGRATIONS = st.sampled_from(
    [
        ("pot.old_way({0}, {1})", "pot.new_way({0}, {1})"),
        ("pot.old_way({0}, {1})", "pot.new_way({0}, {1}, safe=True)"),
        ("pot.old_way({0}, {1})", "next(pot, {0}, {1})"),
        ("stir({0}, old_way={1})", "stir({0}, new_way={1})"),
        ("stir({0}, old_way={1})", "stir({0})"),
    ]
)
FILES = st.tuples(
    st.lists(st.tuples(EXPRESSIONS, EXPRESSIONS), min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)


def written(form, file):
    sites, newline, ended = file
    lines = [f"v{number} = {form.format(*site)}  # old_way" for number, site in enumerate(sites)]
    return {"app.py": newline.join(lines) + newline * ended}


def by_rules(lesson, files):
    return [applied(files, each) for each in propose(lesson, [], FAILURE, Files(files)).candidates[:1]]


@seeded
@given(MIGRATIONS, FILES)
def test_rules_reproduce_their_teacher_and_then_change_nothing(migration, file):
    before, after = (written(form, file) for form in migration)
    lesson = learn([Example(change(before, after), FAILURE)])
    assert by_rules(lesson, before) == [after]
    assert by_rules(lesson, after) == []


@seeded
@given(MIGRATIONS, FILES)
def test_rules_carry_any_expression_and_keep_the_line_ends(migration, file):
    teacher = (written(form, ([("p", "q")], "\n", True)) for form in migration)
    lesson = learn([Example(change(*teacher), FAILURE)])
    assert by_rules(lesson, written(migration[0], file)) == [written(migration[1], file)]


SCRAPS = st.lists(
    st.sampled_from([*"()[]{},.:=\"'#-\n\n  ", "old_way", "import a", "from a import b", "a", "b", "3.7"]),
    max_size=14,
).map("".join)


@settings(seeded, max_examples=150)
@given(
    st.sampled_from(["app.py", "a.js", "a.go", "a.rs", "a.yml", "a.toml", "a.json"]), SCRAPS, SCRAPS, SCRAPS
)
def test_any_patch_that_a_check_needs_is_proposed_for_the_file_that_it_was_made_for(path, shared, old, new):
    before, after = {path: f"{shared}{old}"}, {path: f"{shared}{new}!"}
    example = Example(change(before, after), FAILURE, minimal=True)
    found = propose(learn([example]), [example], FAILURE, Files(before))
    assert after in [applied(before, each) for each in found.candidates]


@seeded
@given(st.lists(st.sampled_from(["..", ".git", ".GIT", "", "src"]), min_size=1, max_size=3))
def test_no_candidate_leaves_the_repository_or_enters_its_git_folder(folders):
    path = "/".join([*folders, "new.txt"])
    example = Example(Change((FileChange(path, None, "x\n"),)), FAILURE)
    found = propose(learn([example]), [example], FAILURE, Files({}))
    assert bool(found.candidates) == (set(folders) == {"src"})
