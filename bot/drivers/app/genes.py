"""The genes that a repository and its organisation have written, read from their default branches."""

from contextlib import suppress
from itertools import islice

from bot.drivers.app import notes
from bot.drivers.app.context import Context
from bot.drivers.app.services import DAY, MINUTE, now
from bot.github import Gone
from bot.github.errors import TooLarge
from bot.kernel.change import Files
from bot.kernel.genes import lookup
from bot.kernel.genes.reading import MAX_GENES, Written, gene_files, is_gene_file, read_genes
from bot.kernel.memory.assets import Gene
from bot.kernel.redact import redact

NOTE = "invalid-genes"


def files(ctx: Context) -> dict[str, str]:
    """Never those of a pull request, whose author could otherwise choose what Evo pushes."""
    return gene_files(ctx.clone.tree(ctx.tip) if ctx.tip else None, Files(_organisations(ctx)))


def written(ctx: Context) -> Written:
    return read_genes(files(ctx), ctx.config)


def find(ctx: Context, name: str) -> Gene:
    """The learned, written or built-in gene that a person means."""
    return lookup.find(name, ctx.memory, now(), written(ctx).genes if "." in name else ())


def forget_organisations(ctx: Context) -> None:
    ctx.cache.delete(_key(ctx))


def report_faults(ctx: Context) -> None:
    """Keep one issue open while any of the repository's own genes is invalid."""
    own = gene_files(ctx.clone.tree(ctx.tip)) if ctx.tip else {}
    faults = redact("\n".join(read_genes(own, ctx.config).faults), ctx.secrets)
    if faults == ctx.cache.get(ctx.key(NOTE), None if own else ""):
        return
    with suppress(Gone):  # The repository has no issues. `/evo status` says it too.
        if faults:
            text = notes.render("invalid_genes.md", faults=faults)
            notes.announce(ctx, NOTE, "Evo cannot read a gene in this repository", text, faults)
        else:
            notes.withdraw(ctx, NOTE, notes.render("invalid_genes.md", faults=""))
    ctx.cache.set(ctx.key(NOTE), faults, 90 * DAY)


def _organisations(ctx: Context) -> dict[str, str]:
    texts: dict[str, str] | None = ctx.cache.get(_key(ctx))
    if texts is None:
        texts = {}
        if repo := ctx.services.app.organisation_repo(ctx.installation, ctx.info.owner):
            for path in islice(filter(is_gene_file, repo.paths()), MAX_GENES + 1):
                with suppress(TooLarge):
                    texts[path] = repo.listed_file(path)
        ctx.cache.set(_key(ctx), texts, 10 * MINUTE)
    return texts


def _key(ctx: Context) -> str:
    return f"organisation-genes:{ctx.info.owner}"
