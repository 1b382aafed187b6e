import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from live_scorers import ByWords
from serving import client_of, opened_store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder that holds irc-disentanglement, gitter and zoom.

    A test is skipped only if UNBRAID_DATA is not set. CI always sets it.
    """
    folder = os.environ.get("UNBRAID_DATA")
    if not folder:
        pytest.skip("needs the corpus: set UNBRAID_DATA to the folder that holds it")
    if not (Path(folder) / "irc-disentanglement").is_dir():
        pytest.fail(f"UNBRAID_DATA is {folder}, which does not hold irc-disentanglement")
    return Path(folder)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "chat.db"


@pytest.fixture
def store(db):
    with opened_store(db, ByWords()) as store:
        yield store


@pytest.fixture
def client(store):
    with client_of(store) as client:
        yield client


@pytest.fixture
def waits(monkeypatch):
    """The seconds that would have been slept between the tries of a web request."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=time.monotonic)
    monkeypatch.setattr("unbraid.core.web.time", clock)
    return slept
