"""Whether a writer's words let the model change what tests expect. In doubt, they do not."""

import re

_CLAUSES = re.compile(r"[.,;:!?\n]|\bbut\b")
_EXPECTATIONS = r"(?:tests?|expectations?|expected (?:values?|outputs?|results?)|assertions?|snapshots?)\b"
_WANTED = re.compile(
    rf"\b(?:update|change|adjust|regenerate|refresh) (?:the |its |their )?(?:\w+ )?{_EXPECTATIONS}"
    r"|\b(?:new behaviou?r|behaviou?r (?:has )?changed|(?:is|was) (?:intended|intentional)(?! to\b)"
    r"|on purpose|should now)\b"
)
_DENIED = re.compile(r"\b(?:not?|never|without|avoid|keep|leave|dont|unchanged)\b|n['\u2019]t\b")


def asks_for_new_behaviour(words: str) -> bool:
    """Naming an expectation is not enough, and a word against touching the tests outweighs the rest."""
    clauses = _CLAUSES.split(words.lower())
    if any(_DENIED.search(clause) and re.search(rf"\b{_EXPECTATIONS}", clause) for clause in clauses):
        return False
    return any(_WANTED.search(clause) and not _DENIED.search(clause) for clause in clauses)
