import pytest

from bot.kernel.signals import read_log, read_report
from tests.kernel.signals.samples import NAMES, actions_job, sample, stamped, step, traceback

EXIT = "##[error]Process completed with exit code 1."


def action(name, output):
    return stamped(f"##[group]Run {name}\nwith:\n  token: ***\n##[endgroup]\n{output}\n")


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("##[error]Input required and not supplied: token", "a secret"),
        ("##[error]Username and password required", "a secret"),
        ("npm error code ENEEDAUTH\nnpm error need auth This command requires you to log in", "a secret"),
        ("Error: DEPLOY_TOKEN environment variable is not set", "a secret"),
        (traceback("KeyError: 'SHOP_API_KEY'", statement="os.environ[name]"), "a secret"),
        ("##[error]HttpError: Resource not accessible by integration", "permission"),
        ("remote: Permission to shop/cart.git denied to github-actions[bot].", "permission"),
        ('##[error]No release type found in pull request title "Add carts".', "title"),
        ("Error: commit 1a2b3c4 is missing a Signed-off-by line", "sign-off"),
        ("✖   subject may not be empty [subject-empty]\n✖   found 1 problems, 0 warnings", "commit messages"),
        ("##[error]Label error. Requires exactly 1 of: bug, feature. Found:", "labels"),
        ("##[error]This PR must have a release label", "labels"),
        ("##[error]No update to CHANGELOG.md found!", "changelog"),
        ("Error: No Jira issue key found", "ticket"),
        ("##[error]The branch must reference a ticket number", "ticket"),
        ("No new newsfragments found on this branch.", "changelog"),
        ("Dependabot encountered '1' error(s) during execution, please check the logs", "another bot"),
    ],
)
def test_a_failure_that_no_patch_fixes_says_why(output, reason):
    failure = read_log(actions_job(output))
    assert reason in failure.unfixable
    assert failure.kind == "config"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("amannn/action-semantic-pull-request@v5", "title"),
        ("re-actors/alls-green@release/v1", "other jobs"),
        ("actions/labeler@v5", "another bot"),
    ],
)
def test_some_actions_never_fail_for_the_code(name, reason):
    assert reason in read_log(action(name, "##[error]That will not do")).unfixable


def test_a_job_that_checks_nothing_out_cannot_fail_for_the_code():
    start, script = "Prepare all required actions\n", action("actions/github-script@v7", "##[error]Not Found")
    assert "never reads" in read_log(start + script).unfixable
    assert read_log(start + action("actions/checkout@v4", "") + script).unfixable is None
    assert read_log(start + "##[error]Unable to resolve action shop/ship@v0").unfixable is None


def test_a_check_with_no_log_is_judged_by_its_output():
    assert "sign-off" in read_report("DCO", "Commit 1a2b3c4: The sign-off is missing.").unfixable


def test_a_bare_exit_reports_on_other_jobs_unless_an_earlier_step_complained():
    end = step("exit 1", EXIT)
    assert "other jobs" in read_log(end).unfixable
    assert "other jobs" in read_log(step("./all.sh", f"One or more required jobs failed\n{EXIT}")).unfixable
    assert read_log(step("./check.sh", "error: the cart has no total") + end).unfixable is None


@pytest.mark.parametrize(
    "output",
    [
        traceback("AssertionError: expected 'Bad credentials', got 'ok'"),
        traceback("ValueError: the pull request title is too long"),
        traceback("KeyError: 'SHOP_API_KEY'", statement="settings[name]"),
        traceback("AttributeError: module 'settings' has no attribute 'SECRET_KEY'"),
        traceback("ImportError: cannot import name 'IncompleteReadError' from 'asyncio.streams'"),
        traceback("ValueError: PRIMARY_KEY is required"),
        "[warn] CHANGELOG.md\n[warn] Code style issues found in the above file.",
        "error: unexpected token: missing brace",
        "##[error]Input required and not supplied: path",
        "Checking the PR title... ok\nerror: the cart has no total",
        "a.py:1:1: F821 undefined name 'x'\nError: DEPLOY_TOKEN is not set",
    ],
)
def test_the_words_of_a_policy_or_a_secret_do_not_hide_a_fault_in_the_code(output):
    assert read_log(actions_job(output)).unfixable is None


def test_no_real_tool_is_taken_for_a_policy():
    assert [name for name in NAMES if read_log(sample(name)).obstacle] == []


def test_a_hook_whose_repository_has_moved_is_no_missing_secret():
    asks = "fatal: could not read Username for 'https://git.example.com': No such device or address"
    hook = f"[INFO] Initializing environment for https://git.example.com/tools/lint.\nstderr:\n    {asks}"
    assert read_log(actions_job(hook)).unfixable is None
    assert "a secret" in read_log(actions_job(asks)).unfixable


REMOTE = "https://git.example.com/tools/lint.git"
ASKS = "fatal: could not read Username for 'https://git.example.com': terminal prompts disabled"
REFUSED = f"fatal: Authentication failed for '{REMOTE}/'"


@pytest.mark.parametrize(
    "output",
    [
        f"  Running command git clone --filter=blob:none --quiet {REMOTE} /tmp/lint\n  {ASKS}",
        f"  cause: failed to clone into: /tmp/db/2f5c\n         --- stderr\n         {ASKS}",
        f"npm error command git --no-replace-objects ls-remote {REMOTE}\nnpm error {REFUSED}",
        f"    Updating git repository `{REMOTE}`\n{ASKS}",
        f"Cloning into 'lint'...\n{ASKS}",
    ],
    ids=["pip", "uv", "npm", "cargo", "git"],
)
def test_a_dependency_whose_repository_has_moved_is_no_missing_secret(output):
    assert read_log(actions_job(output)).unfixable is None


@pytest.mark.parametrize(
    "output",
    [
        f"Cloning into 'site'...\n+ git push origin pages\n{ASKS}",
        f"Cloning into 'lint'...\nremote: Invalid username or token.\n{REFUSED}",
        f"[command]/usr/bin/git fetch --depth=1 origin\n##[error]{ASKS}",
    ],
    ids=["a push", "a refused token", "the checkout"],
)
def test_git_may_still_lack_a_secret(output):
    assert "a secret" in read_log(actions_job(output)).unfixable
