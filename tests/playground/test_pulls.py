import pytest

from bot.playground import samples


@pytest.fixture
def shop(github):
    project = github.project({"README.md": "# Shop\n"})
    project.commit({"a.txt": "a\n"}, "Add a", branch="feature")
    project.commit({"b.txt": "b\n"}, "Add b", branch="feature")
    return project


@pytest.fixture
def call(client, shop):
    return lambda method, path, **body: client(shop.token)(method, shop.repo.url + path, body or None)


@pytest.mark.parametrize(
    ("method", "added", "keeps_commits"), [("merge", 3, True), ("squash", 1, False), ("rebase", 2, False)]
)
def test_each_merge_method_leaves_its_own_history(shop, call, method, added, keeps_commits):
    issue = shop.open_issue("We need a and b")
    number = call("POST", "/pulls", head="feature", base="main", title="Add", body="Fixes #1").json()[
        "number"
    ]
    before = shop.commit({"c.txt": "c\n"})
    assert call("PUT", f"/pulls/{number}/merge", merge_method=method).json()["sha"] == shop.head("main")
    history = [commit.sha for commit in shop.repo.git.log(f"{before}..main")]
    assert (len(history), shop.head("feature") in history) == (added, keeps_commits)
    assert [shop.read(f"{name}.txt") for name in "abc"] == ["a\n", "b\n", "c\n"]
    assert call("GET", f"/pulls/{number}").json()["merge_commit_sha"] == shop.head("main")
    assert [pull["number"] for pull in call("GET", f"/commits/{shop.head('main')}/pulls").json()] == [number]
    assert issue.state == "closed"


@pytest.mark.parametrize(
    ("rules", "needs", "method", "refusal"),
    [
        (["required_signatures"], {}, "squash", "verified signatures"),
        (["required_linear_history"], {}, "merge", "merge commits"),
        (["required_linear_history", "pull_request"], {}, "squash", None),
        (["update"], {}, "merge", "protected ref"),
        ([], {"checks": ["lint", "scan"]}, "merge", '"scan"'),
        ([], {"checks": ["lint"], "approvals": 1}, "merge", None),
        ([], {"approvals": 2}, "merge", "2 approving"),
    ],
)
def test_a_merge_honours_the_rulesets_of_its_base(shop, call, rules, needs, method, refusal):
    pull = shop.open_pull("feature")
    shop.add_ruleset("main", *rules, **needs)
    shop.report_status("feature", "lint", "success")
    shop.report_check("feature", "scan", "failure")
    for role in ("write", "read"):
        shop.by(f"may-{role}", role).review(pull, "APPROVED")
    answer = call("PUT", "/pulls/1/merge", merge_method=method)
    assert (answer.status_code, pull.merged) == ((405, False) if refusal else (200, True))
    assert (refusal or "merged") in answer.json()["message"]


def test_a_conflict_cannot_be_merged_and_gets_no_ci(shop, call):
    shop.commit({"a.txt": "other\n"} | samples.workflow("pull_request"))
    shop.open_pull("feature")
    assert call("GET", "/pulls/1").json()["mergeable"] is False
    assert call("PUT", "/pulls/1/merge").status_code == 405
    assert shop.repo.runs == []


def test_a_pull_request_needs_new_commits_and_no_twin(shop, call):
    shop.push("same", "main")
    shop.open_pull("feature")
    for head, reason in {
        "feature": "already exists",
        "same": "No commits between",
        "gone": "invalid",
    }.items():
        refused = call("POST", "/pulls", head=head, base="main", title="Add")
        assert refused.status_code == 422 and reason in refused.text


def test_a_draft_is_readied_only_through_graphql(github, client, shop, call):
    pull = call("POST", "/pulls", head="feature", base="main", title="Add", draft=True).json()
    assert call("PUT", "/pulls/1/merge").status_code == 405
    assert call("PATCH", "/pulls/1", draft=False).json()["draft"]
    query = "mutation { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }"
    body = {"query": query, "variables": {"id": pull["node_id"]}}
    client(shop.token)("POST", f"{github.hub.url}/api/graphql", body)
    assert call("PUT", "/pulls/1/merge").status_code == 200


def test_retargeting_changes_the_diff_and_starts_no_ci(github, shop, call):
    shop.commit(samples.workflow("pull_request", run="'true'"))
    shop.commit({"fix.txt": "fix\n"}, branch="fix", start="feature")
    shop.open_pull("fix")
    call("PATCH", "/pulls/1", base="feature")
    assert [file["filename"] for file in call("GET", "/pulls/1/files").json()] == ["fix.txt"]
    assert len(shop.repo.runs) == 1


def test_deleting_the_branch_closes_the_pull_request_and_keeps_its_head(shop, call):
    pull, head = shop.open_pull("feature"), shop.head("feature")
    call("DELETE", "/git/refs/heads/feature")
    assert (pull.state, shop.head("refs/pull/1/head")) == ("closed", head)
    assert call("PATCH", "/pulls/1", state="open").status_code == 422


def test_runs_of_a_fork_do_not_name_their_pull_request(github, shop, call):
    shop.commit(samples.workflow("pull_request", run="'true'"))
    fork = shop.fork("visitor")
    sha = fork.commit({"c.txt": "c\n"})
    fork.open_pull("main")
    [run] = call("GET", f"/actions/runs?head_sha={sha}").json()["workflow_runs"]
    assert (run["head_branch"], run["pull_requests"], run["head_repository"]["id"]) == (
        "main",
        [],
        fork.repo.id,
    )
    assert call("GET", f"/commits/{sha}/pulls").json() == []
    assert len(call("GET", "/pulls?head=visitor:main").json()) == 1


def test_text_past_githubs_limits_is_refused(shop, call):
    assert call("POST", "/issues", title="x" * 257).status_code == 422
    assert call("POST", "/issues", title="x" * 256).status_code == 201
    assert call("POST", "/issues/1/comments", body="x" * 65_537).status_code == 422


def test_a_repeated_reaction_is_not_doubled(shop, call):
    comment = shop.comment(shop.open_issue("Hello"), "/evo help")
    path = f"/issues/comments/{comment.id}/reactions"
    assert [call("POST", path, content="eyes").status_code for _ in range(2)] == [201, 200]


@pytest.mark.parametrize(
    ("place", "status"),
    [
        ({"line": 4}, 200),
        ({"start_line": 1, "line": 4}, 200),
        ({"line": 5}, 422),
        ({"start_line": 4, "line": 4}, 422),
        ({"start_line": 1, "line": 20}, 422),
        ({"path": "README.md", "line": 1}, 422),
    ],
)
def test_a_review_comment_must_lie_in_one_hunk_of_the_diff(shop, call, place, status):
    middle = "".join(f"{number}\n" for number in range(2, 20))
    shop.commit({"long.txt": f"1\n{middle}20\n"})
    shop.commit({"long.txt": f"first\n{middle}last\n"}, branch="ends")
    shop.open_pull("ends")
    comments = [{"path": "long.txt", "body": "Why?"} | place]
    assert call("POST", "/pulls/1/reviews", event="COMMENT", comments=comments).status_code == 422
    assert (
        call("POST", "/pulls/1/reviews", event="COMMENT", body="Hm", comments=comments).status_code == status
    )
