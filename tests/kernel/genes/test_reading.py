import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from bot.kernel.change import Files
from bot.kernel.config import Config, ConfigError
from bot.kernel.genes.format import FOLDER, Definition, schema
from bot.kernel.genes.reading import MAX_GENES, gene_files, read_gene, read_genes

DOCS = Path(__file__).parents[3] / "docs"
PAGE = (DOCS / "genes.md").read_text()
GENE = "summary: Move it\nrules:\n  - rename:\n      lib.old: lib.new\n"


def read(text):
    return read_gene("move.yml", text, Config())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: summary is missing"),
        ("summary: a\n", "line 1: a gene needs either `rules` or `tool`"),
        (GENE + "signal: [a]\n", "line 5: unknown key 'signal'; did you mean 'signals'?"),
        (GENE + "signals:\n  - load(\n", "line 6: signals is invalid: it is not an RE2 pattern"),
        (GENE + "signals: ['.*']\n", "line 5: signals is invalid: the pattern matches any text"),
        (GENE + "  - replac: f($x)\n", "line 5: unknown key 'rules.replac'; did you mean 'rules.replace'?"),
        (GENE + "  - replace: f($x)\n", "line 5: rules is invalid: `replace` needs `to`"),
        (GENE + "  - replace: f($x)\n    to: g($y)\n", "line 5: this rule is invalid: $y is in the new code"),
        (GENE + "    to: b\n", "line 3: rules is invalid: `rename` takes no `to`"),
        (GENE + "  - text: a\n    to: \\1\n    files: [a]\n", "line 5: rules is invalid: `to` uses \\1"),
        (GENE + "  - argument: a\n    of: [f]\n", "line 5: rules is invalid: `argument` needs either"),
        (GENE + "define: [x = 1]\n", "line 5: define takes one Python function"),
        (GENE + "limits:\n  files: many\n", "line 6: limits.files should be a whole number"),
        (GENE + "examples:\n  - log: a\n    file: ../a\n", "line 7: file should be a path inside"),
        ("summary: a\nsignals: [a]\ntool: rm -rf build\n", "line 3: tool should be the name of a tool"),
        ("summary: a\ntool: black\n", "line 1: signals is missing"),
    ],
)
def test_a_fault_is_reported_with_its_line(text, message):
    with pytest.raises(ConfigError, match=re.escape(f"move.yml, {message}")):
        read(text)


def test_a_file_saved_on_windows_reads_the_same():
    assert read("\ufeff" + GENE.replace("\n", "\r\n")).definition == read(GENE).definition


def test_the_repository_wins_over_its_organisation_and_a_fault_spoils_only_its_own_file():
    own = Files(
        {f"{FOLDER}/a.yml": GENE, f"{FOLDER}/bad.yml": "a: b", f"{FOLDER}/README.md": "", "c.yml": ""}
    )
    shared = Files({f"{FOLDER}/A.yaml": "a: b", f"{FOLDER}/b.yml": GENE})
    written = read_genes(gene_files(own, shared), Config())
    assert [(gene.id, gene.name) for gene in written.genes] == [
        ("written.a", f"{FOLDER}/a.yml"),
        ("written.b", f"the organisation's {FOLDER}/b.yml"),
    ]
    assert [fault.partition(":")[0] for fault in written.faults] == [f"{FOLDER}/bad.yml, line 1"]


def test_namesakes_and_too_many_files_are_reported():
    assert read_genes({"a.yml": GENE, "a.yaml": GENE}, Config()).faults == [
        "a.yaml has the same name as a.yml"
    ]
    many = read_genes({f"{number}.yml": GENE for number in range(MAX_GENES + 1)}, Config())
    assert (len(many.genes), many.faults) == (200, ["only the first 200 of 201 genes are read"])


def test_the_published_schema_is_current():
    """The end of docs/architecture.md says how to write it again."""
    assert json.loads((DOCS / "gene.schema.json").read_text()) == schema()


def test_the_page_lists_every_key():
    table = PAGE.partition("## Keys")[2].partition("## Rules")[0]
    assert set(re.findall(r"^\| `(\w+)`", table, re.MULTILINE)) == set(Definition.model_fields)


@pytest.mark.parametrize("text", re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
def test_the_pages_genes_pass_and_fit_the_schema(text):
    assert not list(read(text).failing_examples())
    jsonschema.validate(yaml.safe_load(text), schema())
