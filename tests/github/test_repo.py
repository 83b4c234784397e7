from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.github import App, DraftsUnavailable, Forbidden, NotFound, Person, Rejected, Unavailable, verdict
from bot.kernel.change import EXECUTABLE, Change, FileChange
from bot.playground import samples
from bot.playground.state import new_id


@pytest.fixture
def app(github):
    app = App(github.evo.app.id, github.evo.app.pem, github.hub.api_url)
    yield app
    app.close()


@pytest.fixture
def connect(github, app):
    return lambda project: app.repo(github.installation(project).id, project.repo.id)


@pytest.fixture
def shop(github):
    return github.project(samples.CODE)


def judge(checks):
    return verdict(checks, now=datetime.now(UTC))


def test_the_app_knows_its_name_and_where_it_is_installed(github, app, shop):
    bot, installation = github.evo.app.bot, github.installation(shop).id
    assert app.identity.login == bot.login
    assert app.identity.email.startswith(f"{bot.id}+{bot.login}@users.noreply.")
    assert installation in [found.id for found in app.installations()]
    assert [info.full_name for info in app.repositories(installation)] == [shop.repo.full_name]


def test_a_token_reaches_one_repository_with_the_permissions_granted(github, connect, monkeypatch):
    shop = github.project(samples.CODE, private=True, grant=["workflows"])
    other = github.project(samples.CODE, name="other", owner=shop.repo.owner.login, private=True)
    repo = connect(shop)
    assert (repo.can("workflows"), repo.can("actions"), repo.can("actions", "read")) == (True, False, True)
    with pytest.raises(NotFound):
        Person(repo.token, github.hub.api_url).repo(other.repo.full_name)
    monkeypatch.setattr("bot.github.credentials.YOUNG_SECONDS", 0)
    with pytest.raises(Forbidden, match="actions"):
        repo.actions.dispatch("ci.yml", "main", {})


def test_a_repository_that_the_app_has_lost_is_not_found(github, app, shop):
    installation = github.installation(shop)
    github.hub.deselect(installation, shop.repo, shop.user)
    with pytest.raises(NotFound):
        app.repo(installation.id, shop.repo.id)


def test_a_rename_in_the_middle_of_a_job_loses_nothing(github, connect, shop):
    repo, issue = connect(shop), shop.open_issue("Broken")
    github.hub.rename(shop.repo, "store", shop.user)
    repo.comments.add(issue.number, "Seen")
    assert [comment.body for comment in repo.comments.on(issue.number)] == ["Seen"]
    assert connect(shop).info.full_name.endswith("/store")


@pytest.mark.parametrize(
    ("private", "installed", "text"),
    [(True, True, "mode: observe"), (False, False, "mode: observe"), (True, False, None)],
)
def test_the_organisations_file_is_read_where_the_app_may(github, app, shop, private, installed, text):
    owner, installation = shop.repo.owner.login, github.installation(shop).id
    assert app.organisation_file(installation, owner, "evo.yml") is None
    github.project(
        {"evo.yml": "mode: observe"}, name=".github", owner=owner, private=private, install=installed
    )
    assert app.organisation_file(installation, owner, "evo.yml") == text


@pytest.mark.parametrize("refused", [r"\.github$", "git/trees", "contents"])
def test_a_new_tokens_404_does_not_hide_the_organisations_file(github, app, shop, refused):
    owner, installation = shop.repo.owner.login, github.installation(shop).id
    github.project({"evo.yaml": "enabled: false"}, name=".github", owner=owner, private=True)
    github.hub.faults.once(f"GET .*/{refused}", 404)
    with pytest.raises(Unavailable):
        app.organisation_file(installation, owner, "evo.yml")
    assert app.organisation_file(installation, owner, "evo.yml") == "enabled: false"


def test_an_empty_repository_holds_no_file_of_the_organisations(github, app, shop):
    github.project({}, name=".github", owner=shop.repo.owner.login)
    assert app.organisation_file(github.installation(shop).id, shop.repo.owner.login, "evo.yml") is None


def test_a_personal_token_lists_and_reads_repositories(github):
    shop = github.project({"a b/c#.txt": "é\r\n"}, private=True)
    person = Person(shop.token, github.hub.api_url)
    assert [info.id for info in person.repositories(shop.repo.owner.login)] == [shop.repo.id]
    repo = person.repo(shop.repo.full_name)
    assert [repo.file(path) for path in ("a b/c#.txt", "a b", "absent")] == ["é\r\n", None, None]
    fork = shop.fork("listed-user")
    assert [info.id for info in Person(fork.token, github.hub.api_url).repositories("listed-user")] == [
        fork.repo.id
    ]
    with pytest.raises(NotFound, match="no user or organisation"):
        person.repositories("nobody-at-all")


def test_only_writers_may_write(connect, shop):
    roles = ["read", "triage", "write", "maintain", "admin"]
    for role in roles:
        shop.by(f"has-{role}", role)
    repo = connect(shop)
    assert [role for role in [*roles, "nothing"] if repo.may_write(f"has-{role}")] == roles[2:]


def test_a_pull_request_whose_opening_timed_out_is_adopted(github, connect, shop):
    shop.commit({"a": "1"}, branch="evo/x")
    pulls, fields = connect(shop).pulls, {"head": "evo/x", "base": "main", "title": "Fix", "body": "Why"}
    github.hub.faults.once("POST .*/pulls$", 502, after_write=True)
    with pytest.raises(Unavailable):
        pulls.open(**fields)
    pull = pulls.open(**fields)
    assert (len(shop.bot_pulls), pull.draft, pull.author.is_bot, pull.merge_commit) == (1, True, True, None)


def test_a_draft_is_retargeted_readied_and_closed(connect, app, shop):
    shop.commit({"a": "1"}, branch="feature")
    shop.commit({"b": "1"}, branch="evo/x", start="feature")
    pulls = connect(shop).pulls
    pull = pulls.open(head="evo/x", base="main", title="Probe", body="Why")
    pulls.ready(pulls.edit(pull.number, base="feature", title="Fix"))
    pull = pulls.get(pull.number)
    assert (pull.title, pull.body, pull.base_ref, pull.draft) == ("Fix", "Why", "feature", False)
    pulls.to_draft(pull)
    closed = pulls.edit(pull.number, state="closed")
    assert (closed.draft, closed.open, closed.merged) == (True, False, False)
    assert pulls.closed_by(pull.number).login == app.identity.login


def test_unavailable_drafts_are_told_from_other_refusals(connect, shop):
    shop.commit({"a": "1"}, branch="evo/x")
    pulls = connect(shop).pulls
    with pytest.raises(Rejected) as raised:
        pulls.open(head="absent", base="main", title="Fix", body="")
    assert raised.type is Rejected
    shop.repo.drafts = False
    with pytest.raises(DraftsUnavailable):
        pulls.open(head="evo/x", base="main", title="Fix", body="")


def test_a_merged_pull_request_tells_its_history(connect, shop):
    first = shop.commit({"a": "1\n"}, branch="feature")
    opened = shop.open_pull("feature")
    second = shop.commit({"a": "2\n"}, branch="feature", amend=True)
    shop.by("reviewer", "write").review(opened, "CHANGES_REQUESTED", "Not yet", [("a", 1, "Use 3")])
    merge, pulls = shop.merge(opened, "squash"), connect(shop).pulls
    pull = pulls.get(opened.number)
    assert (pull.merged, pull.merge_commit, pull.merged_by.login) == (True, merge, shop.user.login)
    assert [(push.before, push.after) for push in pulls.force_pushes(pull.number)] == [(first, second)]
    assert [found.number for found in pulls.of_commit(merge)] == [pull.number]
    [review], [remark] = pulls.reviews(pull.number), pulls.review_comments(pull.number)
    assert (review.state, review.author.login) == ("changes_requested", "reviewer")
    assert (remark.review, remark.path, remark.line, remark.body) == (review.id, "a", 1, "Use 3")


def test_a_forks_branch_is_not_taken_for_ours(connect, shop):
    fork = shop.fork("visitor")
    fork.commit({"a": "1"}, branch="feature")
    fork.open_pull("feature")
    pulls = connect(shop).pulls
    assert list(pulls.find(head="feature")) == []
    assert [(p.from_fork, p.head_repository) for p in pulls.find(head="visitor:feature")] == [
        (True, fork.repo.id)
    ]


def test_an_issue_tells_who_labelled_it_and_when_it_was_edited(connect, shop):
    issues, issue = connect(shop).issues, shop.by("visitor").open_issue("Broken")
    assert (issues.labelled(issue.number, "evolve"), issues.edited_at(issue.number)) == (None, None)
    shop.by("helper", "triage").label(issue, "evolve")
    shop.edit(issue, title="Worse")
    labelled = issues.labelled(issue.number, "Evolve")
    assert labelled.actor.login == "helper"
    assert issues.edited_at(issue.number) >= labelled.at
    assert [(found.title, found.body) for found in issues.find(label="evolve")] == [("Worse", "")]


def test_issue_listings_leave_out_pull_requests(connect, shop):
    shop.commit({"a": "1"}, branch="feature")
    shop.open_pull("feature")
    issues = connect(shop).issues
    number = issues.open("Stopped", "Why").number
    assert [issue.number for issue in issues.find()] == [number]
    assert not issues.edit(number, state="closed").open


def test_comments_are_read_past_the_first_page(connect, shop):
    issue, start = shop.open_issue("Long"), datetime.now(UTC) - timedelta(minutes=1)
    for number in range(101):
        shop.comment(issue, str(number))
    comments = connect(shop).comments
    mine = comments.add(issue.number, "Working")
    comments.edit(mine.id, "Done")
    comments.react(mine.id)
    assert [comment.body for comment in comments.on(issue.number)][-2:] == ["100", "Done"]
    assert [comment.issue for comment in comments.since(start)] == [issue.number] * 102


def test_three_requests_read_every_kind_of_check(github, connect):
    shop = github.project(samples.workflow(run="echo it broke; exit 1"))
    note = {"path": "a.py", "start_line": 3, "annotation_level": "failure", "message": "Bad name"}
    shop.report_check("main", "scan", "failure", [note], title="1 problem")
    shop.report_status("main", "jenkins", "success")
    github.settle()
    repo = connect(shop)
    before = len(shop.bot_requests)
    checks = repo.checks(shop.head("main"))
    assert len(shop.bot_requests) - before == 3
    assert checks.states == {"ci / test": "red", "jenkins": "green", "other-ci / scan": "red"}
    job, scan = checks.red
    assert "it broke" in repo.actions.log(job)
    assert (repo.actions.log(scan), scan.output) == (None, "1 problem")
    assert [(found.path, found.line, found.message) for found in repo.actions.annotations(scan)] == [
        ("a.py", 3, "Bad name")
    ]
    assert repo.rate_limit.remaining < repo.rate_limit.limit


@pytest.mark.full
@pytest.mark.parametrize("event", ["issue_comment", "schedule"])
def test_runs_that_pile_up_on_a_quiet_commit_hide_no_check_and_cost_little(github, connect, event):
    shop = github.project(samples.workflow(on="push", run="exit 1"))
    shop.report_check("main", "scan", "success")
    github.settle()
    [run] = shop.repo.runs
    for _ in range(1100):
        suite = replace(run.suite, id=new_id(), conclusion="success")
        suite.checks = [replace(run.suite.checks[0], id=new_id(), suite=suite, conclusion="success")]
        later = {"id": new_id(), "created_at": github.hub.clock.now(), "path": ".github/workflows/tidy.yml"}
        shop.repo.suites.append(suite)
        shop.repo.runs.append(replace(run, suite=suite, event=event, **later))
    shop.repo.workflow_ids[".github/workflows/tidy.yml"] = new_id()
    repo = connect(shop)
    before = len(shop.bot_requests)
    nightly = {"tidy / test": "green"} if event == "schedule" else {}
    assert repo.checks(shop.head("main")).states == {"ci / test": "red", "other-ci / scan": "green"} | nightly
    assert len(shop.bot_requests) - before <= 12


def test_a_rerun_that_passes_is_seen_as_a_flake(github, connect, tmp_path):
    shop = github.project(samples.workflow(run=f"test -e {tmp_path}/ok"), grant=["actions"])
    github.settle()
    repo, sha = connect(shop), shop.head("main")
    (tmp_path / "ok").touch()
    with shop.ci_held():
        repo.actions.rerun_failed(repo.checks(sha).red[0].run_id)
        assert (judge(repo.checks(sha)).state, judge(repo.checks(sha)).held) == ("pending", True)
    github.settle()
    checks = repo.checks(sha)
    assert (judge(checks).state, checks.flaky, checks.current[0].attempt) == ("green", {"ci / test"}, 2)


def test_a_dispatched_run_gives_its_artifact_and_tests_only_the_default_branch(github, connect):
    [(path, text)] = samples.workflow(on="workflow_dispatch", run="echo patch > fix.diff").items()
    text += "      - uses: actions/upload-artifact@v4\n        with: {name: fix, path: fix.diff}\n"
    shop = github.project({path: text}, grant=["actions"])
    repo = connect(shop)
    repo.actions.dispatch("ci.yml", "main", {})
    github.settle()
    [run] = repo.actions.runs(workflow="ci.yml", branch="main", since=datetime.now(UTC) - timedelta(hours=1))
    assert repo.actions.artifact(run.id, "fix") == {"fix.diff": b"patch\n"}
    assert repo.actions.artifact(run.id, "other") is None
    assert judge(repo.checks(run.sha)).state == "green"
    other = shop.commit({"notes.md": ""}, branch="other")
    repo.actions.dispatch("ci.yml", "other", {})
    github.settle()
    assert judge(repo.checks(other)).state == "unverified"


def test_required_checks_come_from_rulesets_and_classic_protection(connect, shop):
    shop.add_ruleset("main", checks=["lint"])
    shop.add_ruleset("evo/*", "required_signatures")
    shop.repo.protected["main"] = ["test"]
    branches = connect(shop).branches
    assert (branches.rules("main").required_checks, branches.rules("main").signatures) == (
        {"lint", "test"},
        False,
    )
    assert branches.rules("evo/new").signatures


def test_signatures_may_be_required_by_a_ruleset_or_behind_classic_protection(connect, shop):
    for branch in ("signed", "classic", "checked"):
        shop.push(branch, "main")
    shop.add_ruleset("signed", "required_signatures")
    shop.add_ruleset("checked", checks=["lint"])
    shop.repo.protected["classic"] = []
    needs = connect(shop).branches.may_require_signatures
    assert [branch for branch in shop.repo.branches if needs(["main", branch])] == ["classic", "signed"]


def test_a_signed_commit_keeps_modes_and_moves_a_branch_only_under_a_lease(connect, shop):
    shop.add_ruleset("evo/*", "required_signatures")
    branches = connect(shop).branches
    script = Change((FileChange("bin/tools/run", None, "old\n", EXECUTABLE),))
    first = branches.signed_commit(
        shop.head("main"), shop.repo.git.commit(shop.head("main")).tree, script, "Add"
    )
    edit = Change(
        (
            FileChange("bin/tools/run", "old\n", "\udcff\r\n", EXECUTABLE),
            FileChange("README.md", "# Shop\n", None),
        )
    )
    second = branches.signed_commit(first, shop.repo.git.commit(first).tree, edit, "Edit")
    branches.move("evo/x", first, expected=None)
    for stale in (None, shop.head("main")):
        with pytest.raises(Rejected):
            branches.move("evo/x", second, expected=stale)
    branches.move("evo/x", second, expected=first)
    assert (branches.head("evo/x"), shop.read("README.md", "evo/x")) == (second, None)
    assert shop.repo.git.read("evo/x", "bin/tools/run") == b"\xff\r\n"
    assert EXECUTABLE in str(shop.repo.git.attempt("ls-tree", second, "bin/tools/run"))
