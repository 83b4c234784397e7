import pytest

from tests.kernel.rewrite.support import applied, assert_replays, fix, proposals, reason

CI = ".github/workflows/ci.yml"
NO_PYTHON = "##[error]The version '3.7' with architecture 'x64' was not found for Ubuntu 24.04.\n"
DROPPED = fix(NO_PYTHON, {CI: "matrix:\n-|  python: ['3.7', '3.8']\n+|  python: ['3.8']\n"})
RETIRED = (
    "##[error]This request has been automatically failed because it uses a deprecated version of "
    "`actions/cache: v2`.\n"
)
IN_DEPENDENCY = """Traceback (most recent call last):
  File "/opt/venv/lib/python3.12/site-packages/frame/x.py", line 9, in <module>
ImportError: cannot import name 'curl' from 'quill' (/opt/venv/lib/python3.12/site-packages/quill/__init__.py)
"""
CAPPED = fix(IN_DEPENDENCY, {"requirements.txt": "frame\n+|quill<3\n"})
RAISED = fix(IN_DEPENDENCY, {"requirements.txt": "-|frame==1.2\n+|frame==2.0\nother\n"})


@pytest.mark.parametrize(
    "target",
    [
        "-|py: [3.9, 3.7]\n+|py: [3.9]\nredis: ['3.7', '4']\n",
        "python-version:\n-|  - '3.7'\n  - '3.7.1'\n  - pypy-3.7\n",
        'py:\n-|- "3.7"  # oldest\n- "3.9"\n',
        'py: [\n-|  "3.7",\n  "3.9",\n]\n',
    ],
)
def test_a_list_item_is_removed_from_any_style_of_list(target):
    assert_replays([DROPPED], NO_PYTHON, {".github/workflows/other.yaml": target})


@pytest.mark.parametrize("target", ["py: ['3.7']\n", "py:\n  - 3.7\n", "a: [{py: '3.7', os: x}]\n"])
def test_the_only_version_is_not_removed(target):
    assert reason([DROPPED], NO_PYTHON, {CI: target})


def test_a_version_that_would_remain_elsewhere_is_declined():
    assert "also uses 3.7" in reason([DROPPED], NO_PYTHON, {CI: "py: [3.7, 3.9]\ndocs:\n  python: 3.7\n"})


def test_a_replaced_version_keeps_the_targets_quotes_and_is_not_listed_twice():
    teacher = fix(NO_PYTHON, {CI: "-|python-version: 3.7\n+|python-version: '3.10'\n"})
    target = """
        -|a: {python: "3.7"}
        -|b: {python: 3.7}
        -|py: ['3.7', '3.10']
        +|a: {python: "3.10"}
        +|b: {python: '3.10'}
        +|py: ['3.10']
    """
    assert_replays([teacher], NO_PYTHON, {CI: target})


def test_only_the_blamed_version_of_the_blamed_action_is_raised():
    teacher = "-|- uses: actions/checkout@v2\n-|- uses: actions/cache@v2\n"
    teacher += "+|- uses: actions/checkout@v4\n+|- uses: actions/cache@v4\n"
    target = """
        - uses: actions/checkout@v2
        -|- uses: "actions/cache@v2.1.6"
        +|- uses: "actions/cache@v4"
        - uses: actions/cache@v5
        # - uses: actions/cache@v2
    """
    assert_replays([fix(RETIRED, {CI: teacher})], RETIRED, {CI: target})


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "-|Quill[fast]>=2 ; os_name == 'nt'\n+|Quill[fast]>=2,<3 ; os_name == 'nt'\n"},
        {"requirements/base.txt": "-|quill  # pens\n+|quill<3  # pens\nquill-extras\n"},
        {"requirements.txt": "-|frame==1\n+|frame==1\n+|quill<3\n", "docs/requirements.txt": "sphinx\n"},
        {
            "pyproject.toml": '[project]\nkeywords = ["quill"]\ndependencies = [\n'
            '    "frame",\n+|    "quill<3",\n]\n'
        },
        {
            "setup.py": "-|setup(install_requires=['quill', 'a'])\n"
            "+|setup(install_requires=['quill<3', 'a'])\n"
        },
        {"setup.cfg": "[options]\ninstall_requires =\n    frame\n+|    quill<3\nzip_safe = no\n"},
    ],
)
def test_a_limit_goes_wherever_the_target_keeps_its_requirements(files):
    assert_replays([CAPPED], IN_DEPENDENCY, files)


def test_a_version_is_raised_with_the_targets_operator():
    assert_replays([RAISED], IN_DEPENDENCY, {"requirements.txt": "a\n-|frame>=0.9\n+|frame>=2.0\n"})


def test_a_version_is_never_lowered():
    assert reason([RAISED], IN_DEPENDENCY, {"requirements.txt": "frame==2.10\nother\n"})
    assert "would lower" in reason([CAPPED], IN_DEPENDENCY, {"requirements.txt": "frame\na\nquill==3.1\n"})


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("package.json", '{{"dependencies": {{"gadget": "^{}", "gadget-x": "^1.0.0"}}}}\n'),
        ("Cargo.toml", '[dependencies]\ngadget = {{ version = "{}", features = ["a"] }}\n'),
        ("go.mod", "require (\n\texample.com/gadget v{}\n)\n"),
        ("Dockerfile", "FROM gadget:{}-slim\n"),
        (".pre-commit-config.yaml", "repos:\n- repo: https://example.com/x/gadget\n  rev: {}\n"),
    ],
)
def test_versions_in_other_manifests(path, line):
    def marked(old):
        return "".join(
            f"{mark}|{each}"
            for mark, v in (("-", old), ("+", "2.1.0"))
            for each in line.format(v).splitlines(True)
        )

    log = "error: `gadget` is too old for this toolchain\n"
    teacher = fix(log, {path: marked("1.4.0")})
    assert_replays([teacher], log, {path: marked("1.9.2")})
    assert reason([teacher], log, {path: line.format("3.0.0")})


def test_a_key_is_removed_whatever_its_value():
    log = "error: unknown key `use_legacy` in the configuration\n"
    teacher = fix(log, {"tool.yml": "build:\n-|  use_legacy: true\n  fast: true\n"})
    assert_replays([teacher], log, {"tool.yml": "build:\n    a: 1\n-|    use_legacy:\n-|        - x\nb: 2\n"})


def test_a_json_key_is_removed_with_the_comma_before_it():
    log = "error TS5102: Option 'oldCheck' has been removed. Please remove it from your configuration.\n"
    teacher = fix(log, {"tsconfig.json": '{\n-|  "oldCheck": true,\n  "strict": true\n}\n'})
    target = '{\n-|  "a": 1,\n-|  "oldCheck": false\n+|  "a": 1\n}\n'
    assert_replays([teacher], log, {"tsconfig.json": target})


def test_a_key_is_added_beside_the_step_that_needs_it_in_the_targets_indentation():
    log = "##[error]Input required and not supplied: `distribution` for `setup-java`\n"
    teacher = """
        jobs:
          build:
            steps:
              - uses: actions/setup-java@v4
                with:
                  java-version: 17
        +|          distribution: temurin
    """
    target = """
        jobs:
            test:
                steps:
                -   uses: actions/setup-node@v4
                    with:
                        node-version: 20
                -   name: Java
                    uses: actions/setup-java@v3
                    with:
                        java-version: 11
        +|                distribution: temurin
    """
    assert_replays([fix(log, {CI: teacher})], log, {".github/workflows/test.yml": target})


def test_a_key_is_added_to_its_section():
    log = "error: the option `loop_scope` is unset\n"
    teacher = fix(log, {"pyproject.toml": '[tool.t]\na = 1\n+|loop_scope = "function"\n'})
    target = '[tool.t]\nb = [\n  "x",\n]\n+|loop_scope = "function"\n\n[tool.u]\nc = 1\n'
    assert_replays([teacher], log, {"pyproject.toml": target})


def test_a_command_changes_but_a_file_and_a_package_of_that_name_do_not():
    log = "/home/runner/work/_temp/1.sh: line 1: stack-up: command not found\n"
    teacher = fix(log, {CI: "-|- run: stack-up start\n+|- run: stack up start\n"})
    target = "-|- run: stack-up -f stack-up.yml build\n+|- run: stack up -f stack-up.yml build\n"
    assert_replays([teacher], log, {CI: target})
    assert_replays([teacher], log, {"Makefile": "all:\n-|\tstack-up stop\n+|\tstack up stop\n"})


def test_a_word_is_inserted_once_and_only_where_it_is_a_command():
    log = "error: `tidy <path>` has been removed. Use `tidy check <path>` instead.\n"
    teacher = fix(log, {CI: "-|- run: tidy .\n+|- run: tidy check .\n"})
    target = "- run: pip install tidy\n-|- run: tidy src tests\n+|- run: tidy check src tests\n"
    assert_replays([teacher], log, {CI: target})


def test_a_shell_line_is_rebuilt_with_or_without_its_quotes():
    log = "##[warning]The `set-output` command is deprecated and will be disabled soon.\n"
    teacher = '-|run: echo "::set-output name=a::$(b)"\n+|run: echo "a=$(b)" >> $OUT\n'
    target = """
        run: |
        -|  echo "::set-output name=tag::${{ env.TAG }}-$(cut -d "." -f1 v)"
        -|  echo ::set-output name=n::1
        +|  echo "tag=${{ env.TAG }}-$(cut -d "." -f1 v)" >> $OUT
        +|  echo "n=1" >> $OUT
    """
    assert_replays([fix(log, {CI: teacher})], log, {CI: target})


def test_the_version_that_most_teachers_chose_goes_first():
    log = "##[error]This request has been failed because it uses a deprecated version of `acme/stash: v2`.\n"
    teachers = [
        fix(log, {"ci.yml": f"-|job{n}: {{uses: acme/stash@v2}}\n+|job{n}: {{uses: acme/stash@{version}}}\n"})
        for n, version in enumerate(("v4.0.1", "v3", "v3"))
    ]
    files = {"ci.yml": "steps:\n  - uses: acme/stash@v2\n"}
    found = [applied(files, each)["ci.yml"] for each in proposals(teachers, log, files).candidates]
    assert [text.split("@")[1].strip() for text in found] == ["v3", "v4.0.1"]


@pytest.mark.parametrize(
    ("taught", "same", "other"),
    [
        ("ruby", "ruby-version", "rust"),
        ("python-version", "py", "pytest"),
        ("PYTHON_VERSION", "pythonVersion", "pypy"),
        ("node", "node-version", "nox"),
    ],
)
def test_a_version_changes_only_under_a_key_for_the_same_thing(taught, same, other):
    teacher = fix(NO_PYTHON, {CI: f"-|{taught}: ['3.7', '3.8']\n+|{taught}: ['3.8']\n"})
    target = f"-|{same}: [3.7, 3.9]\n+|{same}: [3.9]\n{other}: [3.7, 3.9]\n"
    assert_replays([teacher], NO_PYTHON, {CI: target})


def test_a_removed_version_takes_its_exclusions_along():
    target = """
        matrix:
        -|  python: ['3.7', '3.9']
        +|  python: ['3.9']
          exclude:
        -|    - os: macos
        -|      python: '3.7'
            - {os: macos, redis: '3.7'}
        -|    - {python: '3.7', os: windows}
    """
    assert_replays([DROPPED], NO_PYTHON, {CI: target})


def test_no_empty_list_of_exclusions_is_left():
    target = """
        matrix:
        -|  python: ['3.7', '3.9']
        -|  exclude:
        -|    - {python: '3.7', os: macos}
        -|    - {python: '3.7', os: windows}
        +|  python: ['3.9']
          os: [linux, macos, windows]
    """
    assert_replays([DROPPED], NO_PYTHON, {CI: target})


def test_an_exclusion_of_another_list_is_not_removed():
    target = "a:\n  python: [3.7, 3.9]\nb:\n  python: ${{ inputs.all }}\n  exclude:\n    - python: 3.7\n"
    assert "also uses 3.7" in reason([DROPPED], NO_PYTHON, {CI: target})


def test_names_that_spell_out_a_version_change_with_it():
    teacher = fix(NO_PYTHON, {CI: "-|python: '3.7'\n+|python: '3.10'\n"})
    target = """
        include:
        -|  - {python: '3.7', tox: py37-dj37, run: python3.7}
        -|  - name: py37-lint
        -|    python: '3.7'
        +|  - {python: '3.10', tox: py310-dj37, run: python3.10}
        +|  - name: py310-lint
        +|    python: '3.10'
          - {python: '3.9', target: py37}
    """
    assert_replays([teacher], NO_PYTHON, {CI: target})


def test_another_product_in_place_of_a_release_needs_two_teachers():
    log = "##[error]The runner image `ubuntu-20.04` is no longer supported.\n"

    def moved(job, runner):
        return {f".github/workflows/{job}.yml": f"{job}:\n-|  runs-on: ubuntu-20.04\n+|  runs-on: {runner}\n"}

    one, two = (fix(log, moved(job, "acme-large")) for job in "ab")
    target = moved("c", "acme-large")
    assert reason([one], log, target)
    assert_replays([one, two], log, target)
    assert_replays([fix(log, moved("a", "ubuntu-latest"))], log, moved("c", "ubuntu-latest"))


@pytest.mark.parametrize(
    ("runner", "job", "step", "fits"),
    [
        ("windows-latest", "", "", False),
        ("${{ matrix.os }}", "strategy: {matrix: {os: [linux, Windows]}}", "", False),
        ("windows-latest", "", "shell: bash", True),
        ("windows-latest", "defaults: {run: {shell: bash}}", "", True),
        ("ubuntu-latest  # not windows", "", "", True),
    ],
)
def test_a_shell_variable_is_not_written_where_powershell_may_read_it(runner, job, step, fits):
    log = "##[warning]The `set-output` command is deprecated and will be disabled soon.\n"
    teacher = fix(log, {CI: '-|run: echo "::set-output name=a::$(b)"\n+|run: echo "a=$(b)" >> $OUT\n'})
    target = f"""
        jobs:
          test:
            runs-on: {runner}
            {job}
            steps:
              - id: one
                {step}
        -|        run: echo "::set-output name=n::1"
        +|        run: echo "n=1" >> $OUT
    """
    if fits:
        assert_replays([teacher], log, {CI: target})
    else:
        assert "PowerShell" in reason([teacher], log, {CI: target})
