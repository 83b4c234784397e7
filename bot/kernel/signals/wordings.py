"""One wording for a cause that runtimes, their versions and test runners each put in their own way.

Each pattern is matched against "code message", with all quotation marks already made plain.
"""

import re

_WORDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # A runner may leave the exception's name in the message, or drop a bare "Error".
        (r"^(?:(\w+) \1: |(?:Uncaught )?(\w*(?:Error|Exception)): )", r"\1\2 "),
        (r"^Error ", ""),
        # Python
        (r"^(?:Import|ModuleNotFound)Error No module named '?([\w.]+)\.(\w+)\b.*", r"\1 lacks \2"),
        (r"^ImportError No module named '?(\w+)'?$", r"ModuleNotFoundError No module named '\1'"),
        (r"^NameError global name", "NameError name"),
        (r"^TypeError (?:[\w<>]+\.)+(?=\w+\(\) (?:got|takes|missing) )", "TypeError "),
        (r"^AttributeError 'np\.(\w+)' was removed in .*", r"numpy lacks \1"),
        # JavaScript
        (r"\(0 ?, [\w$]+\.([\w$]+)\)(?= is not a)", r"\1"),
        (r"\b__vi(?:te_ssr)?_import_\d+__\.", ""),
        (r"^(?:\w+ )?Cannot find (?:module|package) ('[^']+').*", r"Cannot find module \1"),
        # Ruby
        (r"(undefined (?:local variable or )?method '[^']+' for )(?:class|module|an instance of) ", r"\1"),
        (r"(undefined (?:local variable or )?method '[^']+' for )([\w:]+):(?:Class|Module)$", r"\1\2"),
        (r"(undefined (?:local variable or )?method '[^']+' for )(nil|main):\w+$", r"\1\2"),
        (r"(undefined (?:local variable or )?method '[^']+' for )#<([A-Z]\w*(?:::\w+)*).*", r"\1\2"),
        (r"(undefined method '[^']+' for )[\d'\[{:].*:([A-Z]\w+)$", r"\1\2"),
        # PHP
        (r"Undefined (?:index|offset): (\S+)", r"Undefined array key '\1'"),
        # Kotlin
        (r"^Unresolved reference: (\w+)", r"Unresolved reference '\1'"),
        # Go
        (r"^imported and not used: ('[^']+')", r"\1 imported and not used"),
        (r"(?<=' imported )but(?= not used)", "and"),
        (r"^(\w+) declared (?:but|and) not used", r"declared and not used: \1"),
        # gcc and Clang
        (
            r"^use of undeclared identifier ('\w+')|^('\w+') was not declared in this scope",
            r"\1\2 undeclared",
        ),
        (r"^(?:-W\S+ )?(?:call to undeclared|implicit declaration of) function ('\w+').*", r"\1 undeclared"),
        (r"^'(\S+)' file not found", r"\1: No such file or directory"),
        # Maven names the plugin's version and the project's own id for the step.
        (r"^(Failed to execute goal [\w.-]+:[\w.-]+):[\w.-]+(:[\w-]+)(?: \([^)]*\))?", r"\1\2"),
    )
]


def common(text: str) -> str:
    for pattern, replacement in _WORDINGS:
        text = pattern.sub(replacement, text)
    return text
