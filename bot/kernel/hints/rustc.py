"""The suggestions of rustc and Clippy, in each of the ways that they draw them."""

import re

from bot.kernel.hints.hint import Hint, Remedy, Site
from bot.kernel.hints.spelling import shared_length, typo
from bot.kernel.rewrite.rules.site import Unsure
from bot.kernel.syntax.lines import Splice, indent_of

_HELP = re.compile(r"(?m)^(?:help: |[ \d]*\|.* help: )(.*)")
_ROW = re.compile(r"(?m)^ *(\d+) ([-+~|])(?: (.*))?$(?:\n *\| ( *[+~][ +~]*)$)?")
_HARMFUL = re.compile(
    r"if this is intentional|prefix it with an underscore|/\*|\.\.\.|todo!|#!?\[allow|unsafe\b|panic"
    r"|\.(?:unwrap|expect)\(|let _ =|similar name exists in|one of"
)
"""These hide the fault, leave a blank to fill in, or are one choice among several."""


def _suggestion(site: Site) -> Remedy | None:
    text = site.report.text.partition("\n\n")[0]
    helps = list(_HELP.finditer(text))
    if len(helps) != 1 or any(
        not site.path.endswith(p) for p in re.findall(r"(?:-->|:::) (\S+?):\d", text[helps[0].end() :])
    ):
        return None
    advice, beneath = helps[0][1], text[helps[0].end() :]
    splices = _drawn(site, beneath) if helps[0][0].startswith("help") else _inline(site, advice, text)
    if not splices:
        return None
    if _HARMFUL.search(advice) or any(_HARMFUL.search(splice.text) for splice in splices):
        raise Unsure(f"the compiler's suggestion for {site.path}:{site.number} needs a person's judgement")
    if "similar" in advice:
        after = site.text[: splices[0].start] + splices[0].text + site.text[splices[0].end :]
        return typo(site, _word_at(site.text, splices[0].start), _word_at(after, splices[0].start))
    return Remedy(f"Apply the compiler's suggestion: {advice.partition(': `')[0]}", tuple(splices))


def _inline(site: Site, advice: str, text: str) -> list[Splice]:
    """Marks under the line show what to replace, and the advice ends with the new text."""
    marks = re.search(rf"(?m)^ *{site.number} \| (.*)\n *\| ( *)(\^+|-+)", text)
    if not marks or marks[1] != _shown(site.line).rstrip() or site.column is None:
        return []
    start = site.offset(site.column)
    if advice == "remove this `mut`" and site.text.startswith("mut ", start):
        return [Splice(start, start + len("mut "), "")]
    if token := re.fullmatch(r"add `([;,])` here", advice):
        return [Splice(start, start, token[1])]
    new = re.search(r": `(.*)`$", advice)
    is_on_marks = f"{marks[3]} help: " in text and len(marks[2]) == len(_shown(site.line[: site.column]))
    return [Splice(start, start + len(marks[3]), new[1])] if new and is_on_marks else []


def _drawn(site: Site, text: str) -> list[Splice]:
    """The lines as they should be: as a diff, or with marks under what is new."""
    rows = [(int(number), sign, line, marks) for number, sign, line, marks in _ROW.findall(text)]
    signs = "".join(row[1] for row in rows)
    if not rows or not all(0 < row[0] <= len(site.lines) for row in rows):
        return []
    number, _, line, marks = rows[0]
    old = site.lines[number - 1]
    if set(signs) == {"+"}:
        start = site.offset(0, number)
        is_there = all(row[2] in site.lines for row in rows)
        return [] if is_there else [Splice(start, start, "".join(f"{row[2]}\n" for row in rows))]
    if signs == "-+" and line == _shown(old).rstrip():
        return [_changed(site, number, rows[1][2])]
    if signs == "-" and line == _shown(old).rstrip():
        return list(site.replace_lines("", number, 1).splices)
    if signs == "|" and marks:
        kept = re.split(r"\0+", "".join("\0" if marks[i : i + 1].strip() else c for i, c in enumerate(line)))
        pattern = (" ?" if "~" not in marks else ".*").join(re.escape(part.strip()) for part in kept)
        return [_changed(site, number, line)] if re.fullmatch(pattern, old.strip()) else []
    return []


def _changed(site: Site, number: int, shown: str) -> Splice:
    """The smallest splice that makes this line read so, which lets two suggestions share a line."""
    old = site.lines[number - 1]
    # Where it takes a bracket out, rustc may leave two spaces.
    new = indent_of(old) + (shown.lstrip() if "  " in old.strip() else shown.lstrip().replace("  {", " {"))
    head = shared_length(old, new)
    tail = shared_length(old[head:][::-1], new[head:][::-1])
    return Splice(
        site.offset(head, number), site.offset(len(old) - tail, number), new[head : len(new) - tail]
    )


def _shown(line: str) -> str:
    return line.replace("\t", "    ")


def _word_at(text: str, at: int) -> str:
    start = max(0, at - 200)
    words = (each for each in re.finditer(r"\w+", text[start : at + 200]) if each.end() >= at - start)
    return next((each[0] for each in words), "")


HINTS = (Hint(r"^(?:rustc|clippy) ", _suggestion),)
