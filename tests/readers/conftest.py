import json
import warnings
from pathlib import Path

import pytest

from unbraid import read
from unbraid.core.errors import UnbraidWarning


@pytest.fixture(autouse=True)
def unexpected_warnings_fail():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UnbraidWarning)
        yield


@pytest.fixture(scope="session")
def cases():
    """The folder of invented sample exports."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def save(tmp_path):
    """Write bytes, text or JSON to a file, and return its path."""

    def save(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def parse(save):
    """Save a file and return its messages."""
    return lambda name, content, **options: list(read(save(name, content), **options))
