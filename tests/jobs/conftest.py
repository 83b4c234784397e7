"""Evo's jobs run in the test's own process, against the playground and a real Redis."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from bot.jobs import dispatch, rounds
from bot.playground import samples
from bot.playground.faults import Faults
from bot.queue import Cache, Job, Jobs
from bot.settings import Settings
from tests.queue.inline import drain


class Server:
    def __init__(self, github, redis, home):
        self.github, self.hub, self.redis, self.jobs = github, github.hub, redis, Jobs(redis)
        self.settings = Settings(
            app_id=github.evo.app.id,
            private_key=github.evo.app.pem,
            github_api_url=github.hub.api_url,
            evo_home=home,
            evo_quiet_seconds=0,
        )

    def run(self, job):
        dispatch.run(job, self.settings, self.redis)

    def work(self, *jobs):
        """The kinds of the jobs that ran."""
        for job in jobs:
            self.jobs.put(job)
        return [job.kind for job in drain(self.jobs, self.run)]

    def job(self, kind, project, **args):
        return Job(kind, self.github.installation(project).id, project.repo.id, args)

    def round(self, project):
        return self.work(Job("round", self.github.installation(project).id, 0))

    def next_day(self, project):
        Cache(self.redis, self.github.installation(project).id).delete(rounds.DUE)

    def dormant(self, files=samples.CODE, **options):
        """A repository that nobody has touched for a week."""
        self.hub.clock.set(datetime.now(UTC) - timedelta(days=7))
        project = self.github.project(files, **options)
        self.hub.clock.set(None)
        return project

    @contextmanager
    def requests(self):
        """Evo's requests during the block."""
        start, made = len(self.hub.requests), []
        yield made
        made += self.hub.requests[start:]

    def is_cloned(self):
        return any(self.settings.evo_home.rglob("*.pack"))


@pytest.fixture
def server(github, redis, tmp_path):
    yield Server(github, redis, tmp_path)
    github.hub.faults = Faults()
