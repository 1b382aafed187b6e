import pytest
from click.testing import CliRunner
from mock_endpoint import mock_endpoint

from unbraid.cli import main


@pytest.fixture
def mock(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("UNBRAID_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("UNBRAID_LLM_KEY", raising=False)
    with mock_endpoint() as server:
        yield server


@pytest.fixture
def output(tmp_path):
    return tmp_path / "labels.jsonl"


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(
        main, list(map(str, arguments)), catch_exceptions=False
    )
