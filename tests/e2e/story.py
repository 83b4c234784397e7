"""The steps that most end-to-end tests begin with."""

import re

from bot.playground import samples
from bot.playground.model import call
from bot.playground.seed import seed, vouched
from bot.queue import Metrics

OLD = samples.BROKEN["settings.py"]
AGAIN = {
    path.replace("settings", "options"): text.replace("from settings", "from options")
    for path, text in samples.BROKEN.items()
}


def fixed_pull(playground, project, **fix):
    """An open pull request that was red, and is green since its author's fix."""
    project.commit(samples.BROKEN, "Add layered settings", branch="settings")
    pull = project.open_pull("settings", "Add layered settings")
    playground.settle()
    project.commit(samples.FIX, "Use collections.abc", branch="settings", **fix)
    playground.settle()
    return pull


def taught(playground, files=samples.PROJECT, **options):
    """A repository whose store holds one gene: the fix of `samples.BROKEN`."""
    playground.settle()
    with playground.hub.webhooks.held() as events:
        project = playground.project(files, **options)
        project.merge(fixed_pull(playground, project))
        playground.settle()
        # The merge alone is enough of a hint, and the jobs of the others would double each test's time.
        events[:] = [event for event in events if event.action == "closed"]
    playground.settle()
    assert len(project.genes) == 1
    return project


def relapse(project, files=None, branch="again", **options):
    """A pull request that makes the same mistake. If `settings.py` is mended, then in a new module."""
    files = files or (samples.BROKEN if project.read("settings.py") in (None, OLD) else AGAIN)
    project.commit(files, "Add more settings", branch=branch)
    return project.open_pull(branch, "Add more settings", **options)


def knowing(
    playground, files=samples.PROJECT, config=None, broken=samples.BROKEN, fix=samples.FIX, **options
):
    """As `taught`, but quicker: a user vouched for the fix and pushed the store."""
    project = playground.project(files | ({".github/evo.yml": config} if config else {}), **options)
    seed(project, [vouched(broken, fix)])
    return project


def offered(playground, project, **options):
    """A red pull request, and Evo's validated fix of it."""
    red = relapse(project, **options)
    playground.settle()
    fix = project.bot_pulls[-1]
    assert (fix.state, fix.draft, fix.base) == ("open", False, red.head)
    return red, fix


def answer(playground, project, thread, command):
    """Evo's reply to a command."""
    comment = project.comment(thread, command)
    playground.settle()
    [reply] = [text for text in project.bot_comments(thread) if f"evo:answer-{comment.id} " in text]
    return reply


def reverts_counted(playground):
    series = Metrics(playground.evo.redis).read().get(("cases", (("result", "reverted"),)), {})
    return series.get("total", 0)


def approval(text):
    """The command that a shown diff asks for."""
    return re.search(r"`(/evo replay \w+)`", text)[1]


def finish(title="Use collections.abc"):
    return call("finish", title=title, strategy="Import the class from where it lives now.")


def edit(old="collections.Mapping", new="collections.abc.Mapping", path="settings.py"):
    return call("edit_file", path=path, old=old, new=new)
