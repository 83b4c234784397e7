"""Learned genes: their stored patches and their rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from bot.kernel.change import Change, Edited, Tree
from bot.kernel.memory.assets import Gene
from bot.kernel.memory.memory import label
from bot.kernel.repair import Mutation, Offer, Problem, Share, Skipped
from bot.kernel.rewrite import Example, Proposals, answered, learn, printed, propose
from bot.kernel.rewrite.messages import follow, reports_of
from bot.kernel.selector import Match, Ranking, rank
from bot.kernel.titles import files_of, title_of

NAME = "replay"
MOST_GENES, MOST_READERS = 8, 32
SAME_WORDING = 0.1
"""How well a gene matches a message that is worded like its own, but names something else."""


def offers(problem: Problem) -> Iterator[Offer]:
    ranked = ranking(problem)
    genes = [scored.gene for scored in ranked.order[:MOST_GENES]]
    if not (genes or ranked.excluded):
        yield Skipped("no gene answers this failure")
    yield from (Skipped(f"gene {each.gene.id} is passed over ({each.reason})") for each in ranked.excluded)
    for gene in genes:
        yield from _offers_of(gene, genes, problem)


def ranking(problem: Problem) -> Ranking:
    """The genes that answer the problem, best first."""
    causes = problem.causes.union(*(signal.aliases for signal in problem.failure.signals))
    genes = [gene for gene in problem.memory.answering(causes) if _is_wanted(gene, problem)]
    matches = {gene.id: Match(gene, SAME_WORDING, problem.weight(gene)) for gene in _readers(problem)}
    matches |= {gene.id: Match.of(gene, causes, problem.weight(gene)) for gene in genes}
    return rank(matches.values(), problem.now, problem.seed, asked=problem.asked)


def _is_wanted(gene: Gene, problem: Problem) -> bool:
    return not problem.only or gene.id == problem.only.id


def _readers(problem: Problem) -> Iterator[Gene]:
    """The genes with a rule for one of the messages. Many may have the same, so only the best are read."""
    memory, reports = problem.memory, reports_of(problem.failure)
    genes = [gene for gene in memory.reading(problem.failure.signals) if _is_wanted(gene, problem)]
    genes.sort(key=lambda gene: (gene.state == "revoked", gene.failures - gene.successes))
    for gene in genes[:MOST_READERS]:
        if any(rule.read(report) is not None for rule in memory.lesson(gene).messages for report in reports):
            yield gene


def first_fix(examples: Sequence[Example], problem: Problem) -> Change | None:
    """What a gene from elsewhere would change here. Its own logs say what it answers, whatever it claims."""
    causes = (answered(each.change, each.failure) or each.failure.signals for each in examples)
    answers = {signal.fingerprint for signals in causes for signal in signals}
    own = tuple(s for s in problem.failure.signals if answers & {s.fingerprint, *s.aliases})
    failure = replace(problem.failure, signals=own)
    found = propose(learn(examples), examples, failure, problem.tree).candidates if own else ()
    return found[0].change if found else None


def _offers_of(gene: Gene, genes: Sequence[Gene], problem: Problem) -> Iterator[Offer]:
    proposals = _propose(gene, problem, problem.tree)
    shares = _shares(gene, problem, proposals)
    if followed := follow(problem.memory.lesson(gene).messages, problem.failure, problem.tree):
        share = Share(gene, followed.change, followed.causes, "rules", followed.rules)
        shares = [share, *shares] if share.aims > _aims(gene, problem) else [*shares, share]
    if not shares:
        yield Skipped(f"gene {gene.id} does not apply: {proposals.reason}")
    # Once people have turned a fix down, its gene's variations on it go too.
    for share in shares:
        if rejection := problem.rejection(share.change.digest):
            yield Skipped(rejection.reason)
            return
    for share in shares:
        completed = _completed(share, genes, problem)
        for mutation in map(
            partial(_mutation, problem), [completed, [share]] if completed[1:] else [completed]
        ):
            if _agrees_with_the_tool(mutation.change, problem):
                yield mutation
            else:
                yield Skipped(f"gene {gene.id} does not do what the tool's own diff asks")


def _completed(first: Share, genes: Sequence[Gene], problem: Problem) -> list[Share]:
    """Add the best gene for each error that `first` leaves, which saves a run of the checks."""
    shares = [first]
    for gene in genes:
        covered = {aim for share in shares for aim in share.aims}
        if not gene.in_quarantine and not _aims(gene, problem) <= covered:
            tree = Edited(problem.tree, _sum(shares))
            shares += _shares(gene, problem, _propose(gene, problem, tree))[:1]
    return shares


def _propose(gene: Gene, problem: Problem, tree: Tree) -> Proposals:
    aims, failure = _aims(gene, problem), problem.failure
    if not aims:
        return Proposals(reason="it knows this kind of message, but its edit does not fit the line")
    own = replace(failure, signals=tuple(signal for signal in failure.signals if signal.fingerprint in aims))
    return propose(problem.memory.lesson(gene), problem.memory.examples(gene), own, tree, problem.packages)


def _shares(gene: Gene, problem: Problem, proposals: Proposals) -> list[Share]:
    return [Share(gene, c.change, _aims(gene, problem), c.how, c.rules) for c in proposals.candidates]


def _mutation(problem: Problem, shares: Sequence[Share]) -> Mutation:
    replayed = " and ".join(f"gene {share.gene.id}" for share in shares)
    return Mutation(
        _sum(shares),
        NAME,
        title=_title(shares[0], problem),
        explanation=f"Evo repeated an earlier fix of this error, from {replayed}.",
        aims=frozenset(aim for share in shares for aim in share.aims),
        shares=tuple(shares),
    )


def _title(share: Share, problem: Problem) -> str:
    """Say what a single short rule or replacement does. Anything longer is named after its error."""
    old, arrow, new = share.rules[0].partition(" -> ") if len(share.rules) == 1 else ("", "", "")
    is_plain = arrow and old and new and len(old + new) <= 60 and not {"$", " "} & set(old + new)
    if is_plain:
        return f"Replace {old} with {new}"
    if title := title_of(share.change):
        return title
    errors = (label(signal) for signal in problem.failure.signals if signal.fingerprint in share.aims)
    return f"Update {files_of(share.change.paths)} for {next(errors, share.gene.summary)}"


def _agrees_with_the_tool(change: Change, problem: Problem) -> bool:
    """A fix that leaves out a line of a formatter's diff is known to stay red."""
    removed = {(file.path, line) for file in change for line in file.removed}
    asked = printed(problem.failure, problem.tree)
    return all((file.path, line) in removed for file in asked for line in file.removed)


def _aims(gene: Gene, problem: Problem) -> frozenset[str]:
    answers = {cause.fingerprint for cause in gene.causes}
    signals = (s for s in problem.failure.signals if answers.intersection((s.fingerprint, *s.aliases)))
    return problem.causes & {signal.fingerprint for signal in signals}


def _sum(shares: Sequence[Share]) -> Change:
    return reduce(Change.then, (share.change for share in shares), Change())
