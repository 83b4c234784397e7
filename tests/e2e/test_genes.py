"""Written and built-in genes in the App."""

import pytest

from bot.playground import harness, samples
from tests.e2e.story import answer, offered, relapse

pytestmark = pytest.mark.full

PATH = ".github/evo/genes/mapping.yml"
GENE = """\
summary: Take Mapping from collections.abc
rules:
  - rename:
      collections.Mapping: collections.abc.Mapping
"""


def test_a_written_gene_fixes_a_failure(playground):
    project = playground.project(samples.PROJECT | {PATH: GENE})
    _, fix = offered(playground, project)
    assert "Take Mapping from collections.abc" in fix.title
    assert "written.mapping" in fix.body
    project.merge(fix)
    playground.settle()
    assert [(gene["id"], gene["successes"]) for gene in project.genes] == [("written.mapping", 1)]


def test_the_organisations_genes_are_used(playground):
    shared = playground.project({PATH: GENE}, name=".github")
    _, fix = offered(playground, playground.project(owner=shared.repo.owner.login))
    assert "written.mapping" in fix.body


def test_a_pull_request_cannot_bring_its_own_gene(playground):
    project = playground.project()
    relapse(project, samples.BROKEN | {PATH: GENE})
    playground.settle()
    assert not project.bot_pulls


def test_an_invalid_gene_gets_an_issue_with_its_line_until_it_is_corrected(playground):
    project = playground.project(
        samples.PROJECT | {PATH: GENE, ".github/evo/genes/bad.yml": "summary: a\nrule: []\n"}
    )
    red, _ = offered(playground, project)
    fault = ".github/evo/genes/bad.yml, line 2: unknown key 'rule'"
    [issue] = project.bot_issues
    assert (fault in issue.body, issue.state) == (True, "open")
    assert fault in answer(playground, project, red, "/evo status")
    project.commit({".github/evo/genes/bad.yml": None}, "Remove the bad gene")
    playground.settle()
    assert [issue.state for issue in project.bot_issues] == ["closed"]


def test_a_built_in_gene_fixes_a_failure_on_the_first_day_unless_it_is_turned_off():
    with harness.playground({"EVO_BUILTIN_GENES": "true"}) as playground:
        project = playground.project()
        red, fix = offered(playground, project)
        assert "builtin.python.collections-abc" in fix.body
        answer(playground, project, red, "/evo revoke builtin.python.collections-abc")
        assert fix.state == "closed"

        without = playground.project(samples.PROJECT | {".github/evo.yml": "builtin_genes: false"})
        relapse(without)
        playground.settle()
        assert not without.bot_pulls
