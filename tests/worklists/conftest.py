import pytest
from argon2 import PasswordHasher

from impactibility.workspace import accounts

from casework_support import Team, patients


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", PasswordHasher(1, 8, 1))


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def running(team):
    """Twelve places, held by the ten patients with kidney disease and two with COPD."""
    team.freeze()
    team.refresh(patients())
    return team
