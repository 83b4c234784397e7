"""PyGithub, a client that was written against the real GitHub, drives the playground."""

from urllib.parse import urlsplit

import httpx
import pytest
from github import (
    Auth,
    Github,
    GithubException,
    GithubIntegration,
    InputGitTreeElement,
    UnknownObjectException,
)

from bot.playground import samples
from bot.playground.faults import Faults

pytestmark = pytest.mark.full

UNPACED = {"seconds_between_requests": None, "seconds_between_writes": None, "retry": None, "per_page": 2}


@pytest.fixture
def shop(github):
    return github.project(samples.CODE, private=True, grant=["actions"])


@pytest.fixture
def integration(github):
    auth = Auth.AppAuth(github.evo.app.id, github.evo.app.pem)
    with GithubIntegration(auth=auth, base_url=github.hub.api_url, **UNPACED) as client:
        yield client


@pytest.fixture
def repo(github, integration, shop):
    with integration.get_github_for_installation(github.installation(shop).id) as client:
        yield client.get_repo(shop.repo.full_name)


def test_an_app_finds_itself_and_its_repositories(github, integration, shop):
    installation = integration.get_repo_installation(shop.repo.owner.login, shop.repo.name)
    assert integration.get_app().slug == github.evo.app.slug
    assert installation.id in [each.id for each in integration.get_installations()]
    assert [(each.full_name, each.private) for each in installation.get_repos()] == [
        (shop.repo.full_name, True)
    ]


def test_a_narrowed_token_is_refused_and_a_stranger_sees_nothing(github, integration, shop):
    grant = integration.get_access_token(github.installation(shop).id, {"metadata": "read"})
    narrow = Github(auth=Auth.Token(grant.token), base_url=github.hub.api_url, **UNPACED)
    with pytest.raises(GithubException, match="not accessible by integration"):
        narrow.get_repo(shop.repo.full_name).create_issue("Broken")
    with pytest.raises(UnknownObjectException):
        Github(base_url=github.hub.api_url, **UNPACED).get_repo(shop.repo.full_name)


def test_an_issue_is_labelled_discussed_over_several_pages_and_closed(github, repo):
    issue = repo.create_issue("Broken", "It fails")
    issue.add_to_labels("evolve")
    comments = [issue.create_comment(str(number)) for number in range(5)]
    comments[0].edit("first")
    assert comments[0].create_reaction("eyes").content == "eyes"
    assert [comment.body for comment in issue.get_comments()] == ["first", "1", "2", "3", "4"]
    assert issue.get_comments().totalCount == 5
    issue.edit(state="closed")
    [found] = repo.get_issues(state="closed", labels=["evolve"])
    assert (found.number, found.user.login) == (issue.number, github.evo.app.bot.login)
    assert [event.event for event in found.get_events()] == ["labeled", "closed"]


def test_a_draft_is_readied_reviewed_and_merged(repo, shop):
    sha = shop.commit({"a.txt": "a\n"}, "Add a", branch="feature")
    pull = repo.create_pull("main", "feature", title="Add a", body="Why", draft=True)
    with pytest.raises(GithubException, match="already exists"):
        repo.create_pull("main", "feature", title="Again")
    assert [(file.filename, file.additions) for file in pull.get_files()] == [("a.txt", 1)]
    assert [commit.sha for commit in pull.get_commits()] == [sha]
    pull.mark_ready_for_review()
    shop.review(shop.repo.pulls[0], "APPROVED")
    assert [(review.state, review.commit_id) for review in pull.get_reviews()] == [("APPROVED", sha)]
    merged = pull.merge(merge_method="squash", sha=sha)
    assert repo.get_pull(pull.number).merge_commit_sha == merged.sha == repo.get_branch("main").commit.sha
    assert repo.get_contents("a.txt").decoded_content == b"a\n"
    assert [each.number for each in repo.get_commit(merged.sha).get_pulls()] == [pull.number]


def test_a_commit_that_is_made_through_the_api_is_signed(repo, shop):
    parent = repo.get_git_commit(repo.get_git_ref("heads/main").object.sha)
    blob = repo.create_git_blob("/w==", "base64")
    files = [
        InputGitTreeElement("bin/run", "100755", "blob", content="true\n"),
        InputGitTreeElement("data", "100644", "blob", sha=blob.sha),
        InputGitTreeElement("README.md", "100644", "blob", sha=None),
    ]
    commit = repo.create_git_commit("Edit", repo.create_git_tree(files, parent.tree), [parent])
    assert commit.verification.verified
    held = [shop.repo.git.read(commit.sha, path) for path in ("bin/run", "data", "README.md")]
    assert held == [b"true\n", b"\xff", None]


def test_a_failed_run_gives_its_checks_and_its_log_and_is_rerun(github, repo, shop):
    sha = shop.commit(samples.workflow("push", "echo it broke; exit 1"))
    shop.report_status("main", "jenkins", "success")
    github.settle()
    [run] = repo.get_workflow_runs(head_sha=sha)
    [job], [check] = run.jobs(), repo.get_commit(sha).get_check_runs()
    assert (run.conclusion, job.id, check.check_suite.id) == ("failure", check.id, run.check_suite_id)
    assert [status.context for status in repo.get_commit(sha).get_combined_status().statuses] == ["jenkins"]
    address = job.logs_url()
    assert urlsplit(address).netloc != urlsplit(github.hub.api_url).netloc
    assert "it broke" in httpx.get(address, trust_env=False).text
    assert run.rerun_failed_jobs()
    github.settle()
    assert repo.get_workflow_run(run.id).run_attempt == 2


def test_an_unchanged_answer_is_not_sent_again(repo, shop):
    issue = repo.get_issue(shop.open_issue("Broken").number)
    assert not issue.update()
    shop.edit(shop.repo.issues[0], title="Worse")
    assert (issue.update(), issue.title) == (True, "Worse")


def test_a_listing_can_lag_behind_a_new_pull_request(github, repo, shop):
    shop.commit({"a.txt": "a\n"}, branch="feature")
    github.hub.faults = Faults(listing_lag=60)
    pull = repo.create_pull("main", "feature", title="Add a")
    assert (list(repo.get_pulls()), repo.get_pull(pull.number).title) == ([], "Add a")
    github.hub.clock.advance(minutes=1)
    assert [each.number for each in repo.get_pulls()] == [pull.number]
