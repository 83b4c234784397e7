"""The playground's JSON against GitHub's OpenAPI description, as githubkit's models carry it."""

import pytest
from pydantic import TypeAdapter

from bot.playground import pulls, samples
from bot.playground.webhooks import PERMISSION_BEHIND

pytestmark = pytest.mark.full

WORKFLOW = """
on: [push, pull_request]
jobs:
  test:
    steps:
      - run: echo a > out; echo "::warning file=a.txt,line=1::Look"
      - {uses: actions/upload-artifact@v4, with: {path: out}}
"""


def live_through_everything(github):
    hub = github.hub
    shop = github.project({samples.WORKFLOW: WORKFLOW}, template_of=github.project({}, install=False))
    issue = shop.open_issue("A bug", labels=["evolve"])
    shop.edit(issue, body="More")
    shop.comment(issue, "/evo help")
    shop.commit({"a.txt": "a\n"}, branch="feature")
    pull = shop.open_pull("feature", body="Fixes #1", draft=True)
    shop.commit({"b.txt": "b\n"}, branch="feature")
    shop.ready(pull)
    pulls.set_draft(hub, pull, shop.user, draft=True)
    shop.ready(pull)
    shop.label(pull, "bug")
    shop.edit(pull, title="Add a and b")
    shop.comment(pull, "Thanks")
    shop.by("reviewer", "write").review(pull, "CHANGES_REQUESTED", "No", [("a.txt", 1, "Why?")])
    shop.merge(pull)
    shop.push("feature", None)
    shop.report_status("main", "build", "failure", "It broke")
    shop.report_check("main", "lint", "failure", title="Lint")
    other = github.project({}, name="other", owner=shop.repo.owner.login)
    hub.rename(other.repo, "another", shop.user)
    hub.deselect(github.installation(shop), other.repo, shop.user)
    hub.transfer(github.project({}, name="gift").repo, shop.repo.owner, shop.user)
    hub.uninstall(github.installation(github.project({})), shop.user)
    github.settle()
    return shop


def test_payloads_match_githubs_schemas(github, monkeypatch):
    from githubkit.webhooks import parse

    monkeypatch.setattr(github.evo.app, "events", list(PERMISSION_BEHIND))
    with github.hub.webhooks.held() as events:
        live_through_everything(github)
    for event in events:
        parse(event.name, event.body)
    assert len({(event.name, event.action) for event in events}) >= 24


def test_responses_match_githubs_schemas(github, client, as_app, app_token):
    from githubkit_schemas.latest import models

    shop = live_through_everything(github)
    call, repo = client(app_token(shop)), shop.repo.url
    run, sha = shop.repo.runs[0], shop.head("main")
    comment = shop.repo.issues[0].comments[0].id
    answers = [
        (as_app("GET", "/app"), models.Integration),
        (as_app("GET", "/app/installations"), list[models.Installation]),
        (as_app("GET", "/app/hook/deliveries"), list[models.HookDeliveryItem]),
        (
            as_app("POST", f"/app/installations/{github.installation(shop).id}/access_tokens"),
            models.InstallationToken,
        ),
        (call("GET", "/installation/repositories"), models.InstallationRepositoriesGetResponse200),
        (call("GET", "/users/evo[bot]"), models.PublicUser),
        (call("POST", f"{repo}/issues/comments/{comment}/reactions", {"content": "eyes"}), models.Reaction),
    ]
    readings = {
        "": models.FullRepository,
        "/collaborators/reviewer/permission": models.RepositoryCollaboratorPermission,
        "/branches": list[models.ShortBranch],
        "/branches/main": models.BranchWithProtection,
        "/commits": list[models.Commit],
        "/contents": list[models.ContentDirectoryItems],
        "/contents/a.txt": models.ContentFile,
        "/git/ref/heads/main": models.GitRef,
        f"/git/commits/{sha}": models.GitCommit,
        f"/git/trees/{sha}": models.GitTree,
        "/issues?state=all": list[models.Issue],
        "/issues/comments": list[models.IssueComment],
        "/issues/1/events": list[models.IssueEvent],
        "/labels": list[models.Label],
        "/issues/1/labels": list[models.Label],
        "/pulls?state=all": list[models.PullRequestSimple],
        "/pulls/2": models.PullRequest,
        "/pulls/2/files": list[models.DiffEntry],
        "/pulls/2/reviews": list[models.PullRequestReview],
        "/pulls/2/comments": list[models.PullRequestReviewComment],
        "/commits/main/status": models.CombinedCommitStatus,
        "/commits/main/check-runs": models.ReposOwnerRepoCommitsRefCheckRunsGetResponse200,
        "/commits/main/check-suites": models.ReposOwnerRepoCommitsRefCheckSuitesGetResponse200,
        f"/check-runs/{run.suite.checks[0].id}/annotations": list[models.CheckAnnotation],
        "/actions/runs": models.ReposOwnerRepoActionsRunsGetResponse200,
        f"/actions/runs/{run.id}/jobs": models.ReposOwnerRepoActionsRunsRunIdJobsGetResponse200,
        f"/actions/runs/{run.id}/artifacts": models.ReposOwnerRepoActionsRunsRunIdArtifactsGetResponse200,
    }
    answers += [(call("GET", repo + path), model) for path, model in readings.items()]
    for answer, model in answers:
        assert answer.is_success and answer.json() and '"total_count": 0, "' not in answer.text[:20], (
            answer.url
        )
        TypeAdapter(model).validate_json(answer.content)
