"""One attempt at a task, and the ways in which it can end."""

from dataclasses import replace

from pydantic import Field

from bot.agent.budget import Spent
from bot.agent.faults import ModelFault, ServerFault, Unpaid
from bot.agent.loop import Desk, Tool, converse
from bot.agent.model import Model
from bot.agent.prompt import render, system_prompt
from bot.agent.task import Outcome, Result, Task
from bot.agent.tools import EDITING, READING, Ask
from bot.kernel.change import Tree
from bot.kernel.errors import EvoError


class Ending(Tool[Result]):
    reflect: bool = False
    """Set if your role or strategies hindered you and should be revised."""


class Finish(Ending):
    """Submit your edits to the checks."""

    title: str = ""
    """An imperative commit subject."""
    strategy: str = ""
    """The cause and its remedy in a sentence or two, useful to someone who meets it elsewhere."""
    remaining_goals: list[str] = Field(default=[], max_length=20)
    """The sub-goals still to do, in order."""
    gene: str = ""
    """Optional, if the fix is a mechanical migration that will recur: the same fix as a gene, in YAML.
    It is kept only if it gives exactly your edits. Keys: `summary`; `signals`, a list of RE2 patterns for the
    error; `language`; `imports`, a list of statements; `rules`, a list of `rename: {old.name: new.name}`,
    or `replace: old($x)` with `to: new($x)`, or `text: PATTERN` with `to: TEXT` and `files: [GLOB]`."""

    def run(self, desk: Desk) -> Result:
        if not desk.workspace.change:
            return Result(Outcome.GAVE_UP, "The model claimed success but changed nothing.")
        return Result(
            Outcome.CHANGE,
            change=desk.workspace.change,
            title=desk.line(self.title, 72) or desk.line(f"Change {desk.workspace.change.paths[0]}", 72),
            strategy=desk.line(self.strategy or self.title, 500),
            goals=tuple(desk.line(goal, 200) for goal in self.remaining_goals),
            gene=self.gene,
            reflect=self.reflect,
        )


class RunFixer(Ending):
    """End by having one of the repository's declared fixers run on top of your edits, if any."""

    name: str

    @classmethod
    def offered(cls, desk: Desk) -> bool:
        return bool(desk.task.fixers)

    def run(self, desk: Desk) -> Result:
        if self.name not in desk.task.fixers:
            raise EvoError(f"The declared fixers are: {', '.join(desk.task.fixers)}.")
        title = f"Run the {self.name} fixer"
        change = desk.workspace.change
        return Result(Outcome.FIXER, "", change, title, f"{title}.", fixer=self.name, reflect=self.reflect)


class HandOver(Ending):
    """End with a plan for a person, in place of a change that you are unsure of."""

    plan: str = Field(min_length=1)

    def run(self, desk: Desk) -> Result:
        return Result(Outcome.PLAN, desk.clipped(self.plan, 4000), reflect=self.reflect)


class GiveUp(Ending):
    """End with no change."""

    reason: str

    def run(self, desk: Desk) -> Result:
        reason = f"The model gave up: {desk.line(self.reason, 500)}"
        return Result(Outcome.GAVE_UP, reason, reflect=self.reflect)


TOOLS = (*READING, *EDITING, Ask, RunFixer, Finish, HandOver, GiveUp)


def solve(task: Task, tree: Tree, model: Model) -> Result:
    """Touches nothing but the model. A fault is a result too, since it may have cost tokens."""
    desk = Desk.of(task, tree, model)
    try:
        result = converse(desk, desk.conversation(system_prompt(desk), render("task", desk)), TOOLS, Result)
    except (Spent, ModelFault) as error:
        result = stopped(error)
    if refusals := desk.workspace.refusals[:3]:
        told = desk.line(" ".join(refusals), 600)
        result = replace(result, reason=f"{result.reason} Evo stopped some of its steps: {told}".strip())
    return replace(result, usage=desk.meter.usage)


def stopped(error: Spent | ModelFault) -> Result:
    if isinstance(error, Spent):
        return Result(Outcome.BUDGET, str(error))
    outcome = Outcome.BILLING if isinstance(error, Unpaid) else Outcome.FAULT
    return Result(outcome, str(error), server_fault=error if isinstance(error, ServerFault) else None)
