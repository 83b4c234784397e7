"""`evo learn`: a user names a commit as the fix of a failure."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.drivers import tool_fixes
from bot.drivers.local import sandbox, tools
from bot.drivers.local.checkout import Checkout, because, require_command
from bot.git.errors import GitError
from bot.git.scratch import scratch
from bot.git.worktree import WorkTree
from bot.kernel import learning
from bot.kernel.change import Change
from bot.kernel.learning import Fix, NotLearned
from bot.kernel.memory.assets import Gene, Origin
from bot.kernel.repair import RunTool
from bot.kernel.rewrite import needed
from bot.kernel.signals.failure import Failure


def vouch(
    local: Checkout, revision: str, failure: Failure, check: str | None, tell: Callable[[str], None]
) -> Gene:
    """Learn the commit. A check that it turns green verifies the fix, and shows which hunks are needed."""
    require_command(check)
    repository = local.tree.repository
    old, new = repository.span(revision)
    fix = Fix(
        change=repository.change(old, new),
        failure=failure,
        case=f"commit-{new[:12]}",
        proof="vouched",
        vouched=True,
        origin=Origin(commit=new),
        strategy=repository.show(new).subject,
    )
    learning.require_cause(fix)
    problem = replace(
        local.problem(failure, fix.case, check), tree=repository.tree(old), under_review=Change()
    )
    run = partial(_run_tool, local, old, problem.check) if check else None
    tool = tool_fixes.maker(problem, fix.change, run)
    if check:
        if not (fixed := _run(local, check, new)).passed:
            raise NotLearned(f"the check fails with the fix{because(local.read(fixed.output))}")
        if not _run(local, check, old).passed:  # A check that was green anyway verifies nothing.
            fix = replace(fix, proof="verified")
    if tool:
        return local.store.write("Learn a fix", lambda draft: tool_fixes.credit(draft, tool, fix))
    if check and fix.proof == "verified":
        found = needed(fix.change, failure, partial(_passes, local, check, old, tell))
        fix = replace(fix, needed=found)
    return local.store.write(
        "Learn a fix", lambda draft: learning.learn(draft, fix, local.matchers, local.secrets)
    )


def _run_tool(local: Checkout, commit: str, check: str, tool: RunTool) -> Change:
    with local.tree.export(commit) as root, scratch(WorkTree(root), Change()) as copy:
        tools.run(tool, local.config, copy.root, partial(sandbox.run, secrets=local.secrets), check)
        return copy.changes()


def _passes(local: Checkout, check: str, commit: str, tell: Callable[[str], None], part: Change) -> bool:
    """A part that Evo could not write, such as one with a symbolic link, is no fix."""
    tell(f"Trying the check with {part.lines} of the commit's changed lines.")
    try:
        return _run(local, check, commit, part).passed
    except GitError:
        return False


def _run(local: Checkout, check: str, commit: str, change: Change | None = None) -> sandbox.Ran:
    with local.tree.export(commit) as root:
        if change:
            WorkTree(root).apply(change)
        return sandbox.run(check, root / local.folder if (root / local.folder).is_dir() else root, None)
