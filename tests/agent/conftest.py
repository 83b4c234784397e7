import pytest


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that each retry would have waited."""
    waited = []
    monkeypatch.setattr("bot.agent.model.sleep", waited.append)
    return waited
