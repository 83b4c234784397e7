"""The formatters, linters and lock refreshes that Evo knows, and which of them a failure calls for."""

from bot.kernel.tools.catalogue import TOOLS, Tool
from bot.kernel.tools.recognition import Job, jobs, jobs_on

__all__ = ["TOOLS", "Job", "Tool", "jobs", "jobs_on"]
