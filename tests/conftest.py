import os
from pathlib import Path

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
