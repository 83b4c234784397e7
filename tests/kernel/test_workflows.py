"""Reading when a workflow runs, and which jobs may fail."""

import pytest

from bot.kernel.workflows import Workflow

JOBS = Workflow("""
on: pull_request
jobs:
  lint: {}
  docs: {continue-on-error: true, name: Build docs}
  test:
    continue-on-error: ${{ matrix.experimental }}
    strategy: {matrix: {python: ["3.12"], include: [{python: "3.15", experimental: true}]}}
  rust:
    name: Rust ${{ matrix.channel }}
    continue-on-error: ${{ matrix.channel == 'nightly' }}
""")


def test_jobs_that_may_fail():
    checks = [
        "lint",
        "Build docs",
        "test (3.12)",
        "test (3.15, true)",
        "Rust stable",
        "Rust nightly",
        "other",
    ]
    assert list(filter(JOBS.may_fail, checks)) == ["Build docs", "test (3.15, true)", "Rust nightly"]


@pytest.mark.parametrize(
    ("on", "runs"),
    [
        ("[schedule, pull_request]", True),
        ("push", True),
        ("{push: {branches: [main]}, schedule: []}", False),
        ("workflow_dispatch", False),
        ("[unclosed", False),
    ],
)
def test_whether_it_runs_on_a_fix(on, runs):
    assert Workflow(f"on: {on}\n").runs_on_a_fix is runs


@pytest.mark.parametrize(("on", "skips"), [("pull_request", True), ("[push, pull_request]", False)])
def test_a_run_on_push_tests_a_draft_all_the_same(on, skips):
    text = f"on: {on}\njobs:\n  test:\n    if: github.event.pull_request.draft == false\n"
    assert Workflow(text).skips_drafts is skips


@pytest.mark.parametrize(("event", "skips"), [("== 'pull_request' &&", True), ("== 'push' ||", False)])
def test_a_job_that_is_kept_from_pushes_too_tests_no_draft(event, skips):
    condition = f"github.event_name {event} !github.event.pull_request.draft"
    assert Workflow(f"on: [push, pull_request]\njobs:\n  test:\n    if: {condition}\n").skips_drafts is skips
