from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.github import Checks, Run, verdict

NOW = datetime(2026, 5, 1, 12, tzinfo=UTC)
UNFINISHED = ("queued", "in_progress", "waiting", "requested", "pending")


def progress(result):
    if result in UNFINISHED:
        return {"status": result, "conclusion": None}
    return {"status": "completed", "conclusion": result}


class Commit:
    """What GitHub would list for one commit."""

    def __init__(self):
        self.runs, self.jobs, self.statuses, self.attempts = [], [], [], {}

    def run(self, jobs, result="success", *, file="ci", event="push", branch="main", repository=1, attempt=1):
        number = len(self.runs) + 1
        self.runs.append(
            progress(result)
            | {"id": number, "check_suite_id": number, "path": f".github/workflows/{file}.yml"}
            | {"name": file.upper(), "event": event, "run_attempt": attempt, "html_url": ""}
            | {"head_sha": "a", "head_branch": branch, "head_repository": {"id": repository}}
        )
        for name, conclusion in jobs.items():
            self.job(name, conclusion)
        return self

    def job(self, name, result, *, attempt=1, app="github-actions", ago=600):
        number = len(self.jobs) + 1
        self.attempts[number] = attempt
        self.jobs.append(
            progress(result)
            | {"id": number, "name": name, "app": {"slug": app}}
            | {"check_suite": {"id": len(self.runs) if app == "github-actions" else 999}}
            | {"completed_at": None if result in UNFINISHED else (NOW - timedelta(seconds=ago)).isoformat()}
        )
        return self

    def status(self, context, state):
        self.statuses.append({"id": 1, "context": context, "state": state, "description": "3 tests failed"})
        return self

    @property
    def checks(self):
        return Checks.read("a", self.jobs, self.statuses, [Run.read(run) for run in self.runs], self.attempts)

    def judge(self, **options):
        return verdict(self.checks, now=NOW, **options)


def fix(before, after, result="failure"):
    states = Commit().run(before, "failure").checks.states
    return Commit().run(after, result, event="pull_request").judge(targets=["ci / test"], before=states)


def test_no_checks_is_unverified_and_final_only_at_the_deadline():
    assert (Commit().judge().state, Commit().judge().settled) == ("unverified", False)
    assert (Commit().judge(expired=True).state, Commit().judge(expired=True).settled) == ("unverified", True)


@pytest.mark.parametrize(
    ("conclusion", "state"),
    [
        ("success", "green"),
        ("failure", "red"),
        ("timed_out", "red"),
        ("action_required", "pending"),
        *[(other, "unverified") for other in ("skipped", "neutral", "cancelled", "stale", "brand_new", None)],
    ],
)
def test_only_success_is_green_and_only_failure_is_red(conclusion, state):
    assert Commit().run({"test": conclusion}, conclusion).judge().state == state


@pytest.mark.parametrize("other", ["cancelled", "startup_failure", "brand_new"])
def test_a_success_does_not_cover_for_a_check_with_no_result(other):
    result = Commit().run({"lint": "success", "test": other}).judge()
    assert (result.state, result.reason) == ("unverified", "ci / test ended without a result")


def test_a_failing_status_counts_beside_green_actions():
    result = Commit().run({"test": "success"}).status("jenkins", "error").judge()
    assert (result.state, result.reason) == ("red", "jenkins failed")
    assert (result.failures[0].has_log, result.failures[0].output) == (False, "3 tests failed")


def test_jobs_of_one_name_in_two_workflows_stay_apart():
    commit = Commit().run({"test": "success"}).run({"test": "failure"}, "failure", file="docs")
    assert commit.checks.states == {"ci / test": "green", "docs / test": "red"}


def test_a_job_that_failed_in_a_green_run_was_allowed_to_but_a_test_report_was_not():
    commit = Commit().run({"test": "success", "beta": "failure"})
    assert commit.judge().state == "green"
    commit.jobs[-1]["output"] = {"title": "3 tests failed"}
    assert commit.judge().state == "red"


def test_a_red_night_after_a_green_one_is_no_flake_but_the_reverse_is():
    def nights(*results):
        commit = Commit()
        for result in results:
            commit.run({"test": result}, result, event="schedule")
        return commit.checks.flaky

    assert (nights("success", "failure"), nights("failure", "success")) == (set(), {"ci / test"})


def test_a_green_job_hides_no_red_one_of_the_same_name():
    assert Commit().run({"test": "failure"}, "failure").job("test", "success").judge().state == "red"
    both = Commit().run({"test": "failure"}, "failure").run({"test": "success"}, event="pull_request")
    assert (both.judge().state, both.checks.flaky) == ("red", set())


def test_red_comes_at_once_but_settles_when_the_matrix_ends():
    result = Commit().run({"a": "failure", "b": "in_progress"}, "in_progress").judge()
    assert (result.state, result.settled) == ("red", False)


def test_an_unfinished_run_is_pending_though_every_visible_job_passed():
    assert Commit().run({"build": "success"}, "in_progress").judge().reason == "waiting for ci to finish"


def test_time_in_the_queue_or_awaiting_approval_is_reported_as_held():
    queued, approval = (
        Commit().run({"a": "queued"}, "queued").judge(),
        Commit().run({}, "action_required").judge(),
    )
    assert (queued.state, queued.held, queued.needs_person) == ("pending", True, False)
    assert (approval.held, approval.reason) == (True, "waiting for a person to approve ci")
    assert not Commit().run({"a": "queued", "b": "in_progress"}, "in_progress").judge().held


def test_an_expected_check_must_report_before_the_deadline():
    commit = Commit().run({"lint": "success", "docs": "skipped"})
    assert commit.judge(expected=["lint", "ci / docs"]).state == "green"
    assert commit.judge(expected=["test"]).state == "pending"
    late = commit.judge(expected=["test"], expired=True)
    assert (late.state, late.reason) == ("unverified", "the deadline passed while waiting for test to report")


def test_green_waits_out_the_quiet_period():
    commit = Commit().run({}).job("test", "success", ago=5)
    assert (commit.judge(quiet=20).state, commit.judge(quiet=20).wait) == ("pending", 15)
    assert commit.judge(quiet=5).state == "green"


@pytest.mark.parametrize("pattern", ["deploy*", "ci / deploy [eu]", "CI / deploy*", "deploy [eu]"])
@pytest.mark.parametrize("result", ["failure", "waiting"])
def test_an_ignored_check_neither_fails_nor_delays(pattern, result):
    commit = Commit().run({"test": "success", "deploy [eu]": result}, result)
    assert commit.judge(ignore=[pattern], expected=["deploy [eu]"]).state == "green"


def test_a_workflow_that_could_not_start_is_not_green():
    commit = Commit().run({"lint": "success"}).run({}, "startup_failure", file="test")
    assert commit.judge().reason == "the workflow test could not run"
    assert commit.judge(ignore=["test / *"]).state == "green"


def test_red_then_green_on_one_commit_is_a_flake():
    commit = Commit().run({"test": "failure", "lint": "success"}, attempt=2).job("test", "success", attempt=2)
    assert (commit.judge().state, commit.checks.flaky) == ("green", {"ci / test"})
    assert [(check.state, check.attempt) for check in commit.checks.earlier] == [("red", 1)]


def test_a_reruns_test_report_replaces_the_first_attempts():
    commit = Commit().run({"JUnit": "failure"}, attempt=2).job("JUnit", "success")
    commit.attempts.clear()
    commit.jobs[0]["started_at"] = "2026-05-01T10:00:00Z"
    commit.jobs[1]["started_at"] = commit.runs[0]["run_started_at"] = "2026-05-01T11:00:00Z"
    assert commit.judge().state == "green"


def test_a_failure_being_rerun_is_pending():
    assert Commit().run({"test": "failure"}, "queued", attempt=2).judge().state == "pending"


@pytest.mark.parametrize(("later", "state"), [("success", "green"), ("skipped", "red"), ("cancelled", "red")])
def test_a_later_run_replaces_a_failure_only_with_a_result(later, state):
    assert Commit().run({"test": "failure"}, "failure").run({"test": later}, later).judge().state == state


def test_another_apps_newer_check_replaces_its_older_one():
    commit = Commit().job("build", "failure", app="circleci").job("build", "success", app="circleci")
    assert commit.checks.states == {"circleci / build": "green"}


def test_a_forks_main_is_not_our_main():
    commit = Commit().run({"test": "success"}).run({"test": "failure"}, "failure", repository=2)
    assert verdict(commit.checks.on("main", 1), now=NOW).state == "green"


def test_a_fix_is_green_despite_old_and_hidden_failures_which_it_lists():
    result = fix(
        {"test": "failure", "lint": "failure", "windows": "cancelled", "mac": "success"},
        {"test": "success", "lint": "failure", "windows": "failure", "mac": "cancelled"},
    )
    assert (result.state, result.inherited, result.uncovered) == ("green", ("ci / lint",), ("ci / windows",))


def test_a_fix_that_breaks_a_green_check_is_red():
    result = fix({"test": "failure", "lint": "success"}, {"test": "success", "lint": "failure"})
    assert (result.state, result.reason) == ("red", "ci / lint failed")


@pytest.mark.parametrize("result", ["skipped", "cancelled", "neutral"])
def test_a_fix_whose_target_did_not_run_is_unverified(result):
    assert fix({"test": "failure"}, {"test": result, "lint": "success"}, "success").state == "unverified"


def test_a_fix_that_breaks_a_green_workflows_file_is_unverified():
    commit = Commit().run({"test": "success"}).run({}, "startup_failure", file="docs")
    assert commit.judge(targets=["ci / test"], before={"ci / test": "red"}).state == "green"
    before = {"ci / test": "red", "docs / build": "green"}
    assert commit.judge(targets=["ci / test"], before=before).state == "unverified"


RESULTS = st.sampled_from([*UNFINISHED, "success", "failure", "skipped", "cancelled", "stale", "odd"])
JOBS = st.dictionaries(st.sampled_from(["test", "lint", "docs"]), RESULTS)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(JOBS, JOBS)
def test_a_green_fix_always_has_its_target_passed_and_nothing_broken(before, after):
    if fix(before, after, "success").state == "green":
        assert after["test"] == "success"
        assert not set(after.values()) & set(UNFINISHED)
        assert not [name for name in after if after[name] == "failure" and before.get(name) == "success"]
