"""Bundler. Ruby's exceptions are read by `stacks`, and its test runners by `numbered`."""

from bot.kernel.signals.rule import Rule, continued

_PLATFORM = "bundle lacks a platform"

RULES = (
    Rule(
        "bundler",
        r"Your bundle only supports platforms",
        kind="config",
        identity=_PLATFORM,
        read=continued(2, "$|.*exit code"),
    ),
    Rule("bundler", r".*`bundle lock --add-platform ", kind="config", identity=_PLATFORM),
    Rule(
        "bundler",
        r"Bundler could not find compatible versions|Could not find (?:gem '|compatible versions)"
        r"|Your Ruby version is \S+ but your Gemfile",
        kind="config",
    ),
)
