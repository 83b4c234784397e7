import pytest

pytest_plugins = [f"tests.fixtures.{name}" for name in ("cli", "http", "redis", "shop")]


@pytest.fixture(scope="session")
def _github():
    from bot.playground.harness import playground

    with playground(serve=False) as running:
        yield running


@pytest.fixture
def github(_github):
    """The playground with the App registered and no server behind it."""
    from bot.playground.faults import Faults

    yield _github
    _github.hub.faults = Faults()
    _github.hub.clock.set(None)
    _github.settle()
