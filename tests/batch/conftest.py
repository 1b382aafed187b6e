import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest
from click.testing import CliRunner
from invented_chat import until

from unbraid.cli import main

pytest.importorskip("distributed")

# Loaded by every process that these tests start. It stops a call before the call is made.
LOOPBACK_ONLY = """
import os, sys, time

def guard(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        with open(os.environ["HOSTS_USED"], "a") as file:
            print(arguments[1][0] or "any", file=file)
        if arguments[1][0] != "127.0.0.1":
            raise PermissionError("only the loopback address may be used")

def die_on_opening(event, arguments):
    in_worker = "--multiprocessing-fork" in sys.orig_argv
    if event == "open" and in_worker and str(arguments[0]).endswith("deadly.log"):
        time.sleep(0.2)
        os._exit(1)

if "--multiprocessing-fork" in sys.orig_argv and os.path.exists("fates"):
    # Each worker that starts in this folder takes the next word of the file.
    with open("fates") as file:
        fate, _, later = file.read().partition(" ")
    with open("fates", "w") as file:
        file.write(later)
    if fate == "die":
        os._exit(1)

sys.addaudithook(guard)
sys.addaudithook(die_on_opening)
"""
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="package")
def start(tmp_path_factory):
    """Start `python -m ...`. Each such process is ended, and must have kept to 127.0.0.1."""
    folder = tmp_path_factory.mktemp("processes")
    (folder / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    search = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": search, "HOSTS_USED": str(folder / "hosts")}
    environment["DASK_TEMPORARY_DIRECTORY"] = str(folder)
    # By default a task that kills its worker is given to three more, each slow to start.
    environment["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = "1"

    def started(*arguments, stderr=subprocess.DEVNULL, **options):
        command = [sys.executable, "-m", *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, stderr=stderr, text=True, **options)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        yield started
    assert set((folder / "hosts").read_text().split()) == {"127.0.0.1"}


class Cluster:
    """A real `dask scheduler` with two `dask worker` processes."""

    def __init__(self, start, folder):
        self._start, self._file = start, folder / "scheduler.json"
        start("dask", "scheduler", *PRIVATE, "--port", 0, "--scheduler-file", self._file)
        self.address = until(self._address)
        self.workers = [self.start_worker(), self.start_worker()]

    def _address(self):
        with suppress(OSError, ValueError):
            return json.loads(self._file.read_text())["address"]

    def start_worker(self):
        return self._start("dask", "worker", self.address, *PRIVATE, "--nthreads", 1, "--no-nanny")

    def wait_for_workers(self):
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)


@pytest.fixture(scope="package")
def cluster(start, tmp_path_factory):
    started = Cluster(start, tmp_path_factory.mktemp("cluster"))
    started.wait_for_workers()
    return started


class Folders:
    """An archive and an output folder, and the commands that go from one to the other."""

    def __init__(self, root, address):
        self.archive, self.output, self._address = root / "archive", root / "output", address
        self.archive.mkdir()

    def put(self, name, lines):
        path = self.archive / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(lines))
        return path

    def batch(self, *options, status=0, inputs=None):
        arguments = [*(inputs or [self.archive]), "-o", self.output, "--scheduler", self._address]
        done = CliRunner().invoke(
            main, ["batch", *map(str, [*arguments, *options])], catch_exceptions=False
        )
        assert done.exit_code == status, done.stderr
        return done.stderr

    def split(self, *options):
        done = CliRunner().invoke(main, ["split", str(self.archive), *map(str, options)])
        assert done.exit_code == 0, done.stderr
        return [json.loads(line) for line in done.stdout_bytes.splitlines()]

    def parts(self):
        return sorted(self.output.glob("part-*"))

    def records(self):
        return [json.loads(line) for p in self.parts() for line in p.read_bytes().splitlines()]

    def stamps(self):
        """Tell each part's file from one that was written again."""
        return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in self.parts()}

    def manifest(self):
        return json.loads((self.output / "_manifest.json").read_text())


@pytest.fixture
def folders(cluster, tmp_path):
    return Folders(tmp_path, cluster.address)
