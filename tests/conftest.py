import os
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from live_scorers import ByWords
from serving import client_of, opened_store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="fail a test that would skip")


def pytest_configure():
    # A shell's background job ignores Ctrl+C, and would pass that on to the commands under test.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if (mark := item.get_closest_marker("posix")) and sys.platform == "win32":
        pytest.skip(f"needs {mark.args[0]}, which Windows lacks")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return failed_if_skipped((yield), collector.config)


def failed_if_skipped(report, config):
    if report.skipped and config.getoption("--fail-on-skip") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"--fail-on-skip: {report.longrepr[-1]}"
    return report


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
