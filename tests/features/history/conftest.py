"""The flows run in this process against the playground, so that each test decides what Evo gets to see."""

import fakeredis
import pytest
from typer.testing import CliRunner

from bot.cli import history
from bot.drivers.app import failures
from bot.drivers.app.context import Context
from bot.drivers.app.services import Services
from bot.features.history import solidify
from bot.playground import samples
from bot.settings import Settings


class Team:
    """People at work on one repository. Each act takes a minute, and waits for its CI."""

    def __init__(self, github, services, files=samples.PROJECT, **options):
        self.github, self.services = github, services
        self.shop = github.project(files, **options)
        self.done()

    def done(self, result=None):
        self.github.settle()
        self.github.hub.clock.advance(minutes=1)
        return result

    def commit(self, files, branch="main", message="Change files", **options):
        return self.done(self.shop.commit(files, message, branch=branch, **options))

    def open(self, branch, *arguments, **options):
        return self.done(self.shop.open_pull(branch, *arguments, **options))

    def merge(self, pull, method="squash"):
        return self.done(self.shop.merge(pull, method))

    def fixed_pull(self, broken=samples.BROKEN, branch="feature"):
        self.commit(broken, branch)
        self.commit(samples.mended(broken), branch)
        return self.open(branch)

    def context(self):
        installation = self.github.installation(self.shop).id
        return Context(self.services, installation, self.services.app.repo(installation, self.shop.repo.id))

    def merged(self, pull, **options):
        with self.context() as ctx:
            return solidify.merged(ctx, ctx.repo.pulls.get(pull.number), **options)

    def pushed(self, branch="main"):
        with self.context() as ctx:
            return solidify.pushed(ctx, branch)

    def seen(self, sha):
        with self.context() as ctx:
            solidify.seen(ctx, failures.checks_on(ctx, sha), "main")

    def patches(self):
        """The lines that each capsule adds and removes, by file."""
        with self.context() as ctx:
            capsules = (capsule for gene in ctx.memory.genes.values() for capsule in gene.capsules)
            changes = (ctx.memory.evidence(capsule.evidence).change for capsule in capsules)
            return [{file.path: (file.removed, file.added) for file in change} for change in changes]


@pytest.fixture
def team_of(github, tmp_path):
    app = github.evo.app
    settings = Settings(
        app_id=app.id,
        private_key=app.pem,
        webhook_secret=app.secret,
        github_api_url=github.hub.api_url,
        evo_home=tmp_path / "home",
    )
    services = Services.of(settings, fakeredis.FakeRedis())
    github.hub.clock.advance(days=-2)
    yield lambda *arguments, **options: Team(github, services, *arguments, **options)
    services.app.close()


@pytest.fixture
def team(team_of):
    return team_of()


@pytest.fixture
def evo(tmp_path):
    def run(team, *arguments, token=None, builtin=False):
        environment = {
            "EVO_HOME": str(tmp_path / "own"),
            "EVO_BUILTIN_GENES": str(builtin),
            "GITHUB_API_URL": team.github.hub.api_url,
            "GITHUB_TOKEN": team.shop.token if token is None else token,
        }
        return CliRunner().invoke(history.app, arguments, env=environment)

    return run
