import ast
import re

import jsonschema
import pytest
import yaml

from bot.kernel import gate
from bot.kernel.change import Change, FileChange, Files
from bot.kernel.config import Config
from bot.kernel.genes.builtin import builtin_genes
from bot.kernel.genes.examples import path_of
from bot.kernel.genes.format import schema
from bot.kernel.genes.matching import answered, old_names
from bot.kernel.genes.reading import read_gene
from bot.kernel.genes.rules import File, apply
from bot.kernel.signals import read_log


@pytest.mark.parametrize("gene", builtin_genes(), ids=lambda gene: gene.id)
def test_its_examples_pass(gene):
    assert gene.definition.reason
    assert any(example.after for example in gene.definition.examples)
    assert not list(gene.failing_examples())


@pytest.mark.full
@pytest.mark.parametrize("gene", builtin_genes(), ids=lambda gene: gene.id)
def test_its_edits_pass_the_gate(gene):
    for example in gene.definition.examples:
        path = "test_app.py" if "Test" in example.before else path_of(gene.definition, example)
        change = Change((FileChange(path, example.before, example.after),))
        assert gate.judge(change, Config(), workflows=True) is None


@pytest.mark.full
def test_each_is_valid_as_a_written_gene_and_reads_the_same():
    validator = jsonschema.Draft202012Validator(schema())
    for gene in builtin_genes():
        assert read_gene(gene.name, gene.text, Config()).definition == gene.definition
        validator.validate(yaml.safe_load(gene.text))


@pytest.mark.parametrize(
    "error",
    [
        "ModuleNotFoundError: No module named 'numpy'",
        "ModuleNotFoundError: No module named 'flask'",
        "ModuleNotFoundError: No module named 'django'",
        "ImportError: cannot import name 'Maping' from 'collections'",
        "AttributeError: 'dict' object has no attribute 'append'",
        "AttributeError: 'NoneType' object has no attribute 'get'",
        "AssertionError: assert 1 == 2",
    ],
)
def test_none_answers_an_error_that_is_no_removal(error):
    failure = read_log(error)
    assert failure.signals
    assert not [gene.id for gene in builtin_genes() if answered(gene.definition, failure)]


def spelt_out(gene):
    """Each name and pattern of a Python gene as a file's text, with words that its edit must hold."""
    for rule in gene.rules:
        alone = [rule.model_copy(update={"rename": {old: new}}) for old, new in rule.rename.items()]
        for each in alone or [rule] * bool(rule.replace):
            old, new = next(iter(each.rename.items()), (each.replace, each.to))
            old, new = (re.sub(r"\$+(\w+)", r"the_\1", side) for side in (old, new))
            wanted = re.findall(r"\w++(?!\.\w)", new)
            name = next(old_names(each), "")
            module, _, member = name.rpartition(".")
            package, _, inner = module.rpartition(".")
            forms = [(f"import {module or name or 'os'}", old)]
            forms += [(f"from {module} import {member}", old.replace(name, member))] if module else []
            forms += [(f"from {package} import {inner}", old.replace(module, inner))] if package else []
            for statement, code in forms:
                yield each, f"{statement}\n\n\ndef use():\n    {code}\n", wanted


@pytest.mark.full
@pytest.mark.parametrize("gene", builtin_genes(), ids=lambda gene: gene.id)
def test_every_rule_works_however_its_name_is_imported(gene):
    for rule, before, wanted in spelt_out(gene.definition) if gene.definition.language == "python" else ():
        after = apply(
            gene.definition, [rule], File("app.py", before, frozenset([5]), frozenset([5])), Files({})
        )
        assert after != before
        assert set(wanted) <= set(re.findall(r"\w+", after)), after
        ast.parse(after)
