import pytest


@pytest.fixture
def unchecked(monkeypatch):
    """The engine's own comparison of new code with Python would hide a fault."""
    monkeypatch.setattr("itinerant.model.engine.runner.MOST_CHECKED", 0)
