"""Fixes that are a function of what a message names, so that one example answers a tool's whole check."""

from bot.kernel.rewrite.messages.applying import Followed, follow
from bot.kernel.rewrite.messages.rule import MessageRule, reports_of, search_keys

__all__ = ["Followed", "MessageRule", "follow", "reports_of", "search_keys"]
