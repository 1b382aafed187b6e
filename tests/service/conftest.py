import pytest
from live_scorers import ByWords
from serving import client_of, opened_store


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
