"""Who may share with whom inside an installation, and which capsules cross."""

from collections.abc import Iterable

from bot.kernel.memory.assets import Capsule, Gene, Line, Record

LIVE = ("candidate", "promoted")
MOST_GENERATIONS = 100


class Party(Record):
    """A repository, as far as sharing goes."""

    id: int
    name: Line
    private: bool
    share: bool = False

    @property
    def offers(self) -> bool:
        return self.share or not self.private


def barred(source: Party, reader: Party) -> str | None:
    """Why nothing of `source` may reach `reader`: no gene, and not its name."""
    if source.private and not reader.private:
        return "a private repository shares nothing with a public one"
    if not source.offers:
        return "a private repository shares nothing until its configuration sets share"
    return None


def offered(gene: Gene) -> Gene | None:
    """The gene as others may borrow it: with the fixes made here, and none that came from elsewhere."""
    own = (c for c in gene.teachers if not (c.copied or (gene.copied_from and c.source == "replay")))
    return holding(gene, own) if gene.state in LIVE else None


def heritable(gene: Gene, parent: Party, generations: int) -> tuple[Gene, tuple[str, ...]] | None:
    """The gene as a child gets it, and its lineage there. What the parent only borrowed stays with it."""
    lineage = (*(gene.copied_from.lineage if gene.copied_from else ()), parent.name)
    handed = holding(gene, gene.teachers) if len(lineage) > 1 else offered(gene)
    if handed and gene.state == "promoted" and len(lineage) <= min(generations, MOST_GENERATIONS):
        return handed, lineage
    return None


def holding(gene: Gene, capsules: Iterable[Capsule]) -> Gene | None:
    """Return the gene with only these capsules and no strategy, or `None` if there are none.

    A writer approves a diff, and not text that would steer the model.
    """
    kept = tuple(capsules)
    return gene.model_copy(update={"capsules": kept, "strategy": ""}) if kept else None


def home(gene: Gene) -> int | None:
    """The repository that a copy came from, if that was one of this installation's."""
    source = gene.copied_from
    return source.repository_id if source and source.repository_id and not source.node else None
