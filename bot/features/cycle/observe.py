"""What a cycle learns about a repository before it chooses."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bot.agent import Model
from bot.agent.fetch import fetch
from bot.git import Repository
from bot.kernel import cycle
from bot.kernel.config import Config
from bot.kernel.errors import EvoError
from bot.kernel.memory.growth import JournalEntry
from bot.kernel.memory.memory import Memory

COMMITS, CASES, PAGES = 30, 200, 5


def observe(memory: Memory, config: Config, repository: Repository, head: str | None) -> cycle.Observation:
    commits = repository.log(head, first_parent=True, limit=COMMITS) if head else []
    flakes = Counter(f"{flake.check}: {flake.summary}" for flake in memory.flakes.latest(CASES))
    return cycle.Observation(
        goal=config.cycle.goal or "",
        commits=[commit.subject for commit in commits],
        recurring=list(_recurring(memory)),
        flaky=[f"{count} times: {flake}" for flake, count in flakes.most_common(10)],
        journal=[_told(entry) for entry in reversed(memory.journal.latest(cycle.RECENT))],
    )


def pages(urls: Sequence[str], model: Model) -> Iterator[str]:
    for url in urls[:PAGES]:
        try:
            yield f"{url}\n{fetch(url, model.fetch_allow)}"
        except EvoError as error:
            yield f"Not read: {error}"


def _recurring(memory: Memory) -> Iterator[str]:
    cases = [case for case in memory.cases.latest(CASES) if case.subject != "cycle"]
    titles = {signal: case.title for case in cases for signal in case.signals}
    for signal, count in Counter(signal for case in cases for signal in set(case.signals)).most_common(10):
        if count > 1:
            genes = memory.answering([signal])
            yield f"{count} cases: {genes[0].summary if genes else titles[signal]}"


def _told(entry: JournalEntry) -> str:
    decision = entry.decision
    steps = "".join(f"\n  next: {step}" for step in decision.follow_ups)
    about = decision.chosen_change or decision.diagnosis
    return f"{entry.id} ({entry.outcome}): {about} {entry.reason[:400]}{steps}"
