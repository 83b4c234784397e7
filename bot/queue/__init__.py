"""What lives in Redis: waiting jobs, expiring values and counters. None of it is the truth; git is."""

from bot.queue.cache import Cache
from bot.queue.connection import connect
from bot.queue.job import Job, Later, Priority
from bot.queue.jobs import Jobs
from bot.queue.metrics import Metrics

__all__ = ["Cache", "Job", "Jobs", "Later", "Metrics", "Priority", "connect"]
