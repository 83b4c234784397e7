"""The repair engine. `next_step` chooses what to try, and `judge` says what came of it.

Both are pure, and return rather than wait, because the App must end its job while CI runs.
"""

from bot.kernel.repair.judging import Judged, judge
from bot.kernel.repair.offers import AskModel, FixSource, Mutation, Offer, RunTool, Share, Skipped
from bot.kernel.repair.policy import Policy
from bot.kernel.repair.problem import Problem
from bot.kernel.repair.stepping import next_step, screen, survey
from bot.kernel.repair.steps import Ask, NeedsApproval, Run, Step, Stop, Try

__all__ = [
    "Ask",
    "AskModel",
    "FixSource",
    "Judged",
    "Mutation",
    "NeedsApproval",
    "Offer",
    "Policy",
    "Problem",
    "Run",
    "RunTool",
    "Share",
    "Skipped",
    "Step",
    "Stop",
    "Try",
    "judge",
    "next_step",
    "screen",
    "survey",
]
