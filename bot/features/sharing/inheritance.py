"""A new repository starts from its parent's promoted genes and genome, all in quarantine."""

from contextlib import suppress

from bot.drivers.app import notes
from bot.drivers.app.context import Context
from bot.drivers.app.view import RepoView
from bot.features.sharing import borrow, sources
from bot.github import Gone
from bot.github.repo import FULL_NAME
from bot.kernel import sharing
from bot.kernel.genome import MUTABLE, Genome, apply_patch
from bot.kernel.memory.events import Inherited, Mutated
from bot.kernel.memory.growth import Generation
from bot.kernel.memory.store import Draft
from bot.queue import Priority

NAME = "inheritance"
MOST_GENES, LONGEST_GENOME = 200, 50_000


def parent_of(ctx: Context) -> str | None:
    """Return the name of the parent to inherit from, unless that has been done or is turned off."""
    name, last = ctx.config.inherit.parent or ctx.info.template, ctx.memory.inheritance
    wanted = name and ctx.config.inherit.generations and FULL_NAME.fullmatch(name)
    return name if wanted and not (last and last.asked == name) else None


def inherit(ctx: Context) -> None:
    name = parent_of(ctx)
    repo = ctx.services.app.repo_named(ctx.installation, name) if name else None
    if name and repo and repo.info.id != ctx.info.id and (parent := sources.source(ctx, repo.info.id)):
        ctx.write("Inherit from the parent", lambda draft: _inherit(ctx, draft, parent, name))
        ctx.enqueue("sweep", Priority.BACKGROUND)
    if (last := ctx.memory.inheritance) and last.genome and not ctx.memory.genome.generation:
        genome = last.genome.model_dump_json(indent=2, exclude={"generation"})
        text = notes.render("installation/genome.md", lineage=last.lineage, genome=genome)
        with suppress(Gone):  # The repository has no issues.
            notes.announce(ctx, NAME, "Evo has inherited a genome", text, genome)


def adopt(ctx: Context, genome: Genome, reason: str) -> None:
    """Make an inherited genome the next generation, once a writer has approved it."""
    present = ctx.memory.genome
    if _words(present) != _words(genome):
        child = genome.model_copy(update={"generation": present.generation + 1})
        generation = Generation(genome=child, parent=present.generation, by="person", reason=reason)
        ctx.record("Adopt the inherited genome", Mutated(generation=generation))


def _inherit(ctx: Context, draft: Draft, parent: RepoView, asked: str) -> None:
    limit, party = ctx.config.inherit.generations, sources.party(parent)
    with sources.excused():
        handed = [each for g in parent.memory.genes.values() if (each := sharing.heritable(g, party, limit))]
        # A private parent's evidence stays there. Each of its genes is borrowed when a failure calls for it.
        genes = [borrow.take(ctx, draft, parent, *each) for each in handed[-MOST_GENES:] if not party.private]
        earlier = parent.memory.inheritance
        lineage = (*(earlier.lineage if earlier else ()), party.name)[-sharing.MOST_GENERATIONS :]
        genome = _checked(ctx, parent.memory.genome) if len(lineage) <= limit else None
        if genome or any(genes):
            draft.record(Inherited(asked=asked, lineage=lineage, genome=genome, at=draft.now))


def _checked(ctx: Context, genome: Genome) -> Genome | None:
    """Validate a parent's genome. Return `None` if it is invalid, the default, or too long to show."""
    patch = [
        {"op": "replace", "path": f"/{field}", "value": value} for field, value in _words(genome).items()
    ]
    if len(genome.model_dump_json(indent=2)) <= LONGEST_GENOME:
        with sources.excused():
            return apply_patch(Genome(), patch, ctx.secrets)
    return None


def _words(genome: Genome) -> dict[str, object]:
    return genome.model_dump(mode="json", include=set(MUTABLE))
