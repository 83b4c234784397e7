import jsonschema
import pytest
import yaml

from bot.kernel.config import Config
from bot.kernel.genes.builtin import builtin_genes
from bot.kernel.genes.format import schema
from bot.kernel.genes.matching import answered
from bot.kernel.genes.reading import read_gene
from bot.kernel.signals import read_log


@pytest.mark.parametrize("gene", builtin_genes(), ids=lambda gene: gene.id)
def test_its_examples_pass(gene):
    assert gene.definition.reason
    assert any(example.after for example in gene.definition.examples)
    assert not list(gene.failing_examples())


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
