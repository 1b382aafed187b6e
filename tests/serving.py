"""Servers for tests: in this process, or as the real command on a free port of 127.0.0.1."""

import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
from starlette.testclient import TestClient

import unbraid
from unbraid.archive.database import open_database
from unbraid.archive.loading import load_log
from unbraid.archive.store import Archive
from unbraid.model import live_settings
from unbraid.service.app import make_app
from unbraid.service.guard import Access

HELP = "/v1/channels/help"


@contextmanager
def opened_store(path, scorer, **options):
    model = unbraid.load(scorer) if isinstance(scorer, str) else unbraid.Model(scorer, "test")
    with open_database(path) as connection:
        yield Archive(connection, live_settings(model, 0, **options))


def client_of(store, **access):
    """Call the application directly. No socket is opened, whatever host the settings name."""
    return TestClient(make_app(store, Access(**access)), base_url="http://127.0.0.1:8000")


def serve_command(path, *options):
    return [sys.executable, "-m", "unbraid", "serve", "--db", path, "--port", "0", *options]


def load_into(store, path, **reading):
    return load_log(store, unbraid.read(path, **reading)).new


@contextmanager
def running(path, *options):
    """Yield the process and a client for it."""
    with subprocess.Popen(serve_command(path, *options), stderr=subprocess.PIPE, text=True) as run:
        try:
            said = ""
            while not (found := re.search(r"at (http://127\.0\.0\.1:\d+)/", said)):
                said += (line := run.stderr.readline())
                assert line, said
            with httpx.Client(base_url=found[1], timeout=120, trust_env=False) as client:
                yield run, client
        finally:
            run.kill()


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def all_records(client, channel, limit=1000):
    records, after = [], ""
    while after is not None:
        query = {"after": after, "limit": limit}
        page = ok(client.get(f"/v1/channels/{channel}/records", params=query))
        records, after = records + page["records"], page["next"]
    return records


def bytes_on_disk(path):
    """Return the database, its log and whatever else lies beside it."""
    return b"".join(each.read_bytes() for each in path.parent.glob(f"*{path.name}*"))
