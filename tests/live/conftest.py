import pytest
from live_scorers import Hashing

import unbraid


@pytest.fixture(scope="session")
def hashing():
    return unbraid.Model(Hashing(), "hashing")
