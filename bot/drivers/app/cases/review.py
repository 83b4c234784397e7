"""Where Evo may not push, it offers a small fix as review suggestions, which one click commits."""

from contextlib import suppress

from bot.drivers.app import notes
from bot.drivers.app.context import Context
from bot.drivers.app.subject import Subject
from bot.github import Forbidden, NotFound, Rejected
from bot.kernel import inert
from bot.kernel.change import Change, lines_of
from bot.kernel.memory.cases import CaseRecord
from bot.kernel.quoting import masked_lines
from bot.kernel.suggestions import is_small, suggestions_for


def suggest(ctx: Context, subject: Subject, case: CaseRecord, change: Change) -> int:
    """Post the change as one review, unless it is there already. Return how many suggestions hold it."""
    pull, pulls = subject.pull, ctx.repo.pulls
    if pull is None or pull.head_sha != case.base or not is_small(change):
        return 0
    with suppress(Forbidden, NotFound, Rejected):  # The comment still gives the patch.
        found = suggestions_for(change, pulls.patches(pull.number))
        if masked_lines(change, ctx.secrets).keys() & {line for s in found for line in lines_of(s.text)}:
            return 0  # It would quote a secret.
        name = f"review-{change.exact_digest[:12]}"
        mine = (
            (review for review in pulls.reviews(pull.number) if review.author.login == ctx.login)
            if found
            else ()
        )
        if found and not any(name in notes.names(review.body) for review in mine):
            body = notes.marker(name) + notes.render("review.md", case=case, count=len(found))
            comments = [(each.path, each.first, each.last, inert.suggestion(each.text)) for each in found]
            pulls.review(pull.number, case.base, body, comments)
        return len(found)
    return 0
