"""Finding the examples in a page of the docs, and running its shell commands."""

import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
import tomllib
from contextlib import ExitStack
from pathlib import Path

from click.testing import CliRunner
from invented_chat import until

from unbraid.cli import main

ROOT = Path(__file__).parent.parent
_BLOCK = re.compile(r"^ *```(\w+)\n(.*?)^ *```$", re.M | re.S)
_NEEDS_A_SHELL = re.compile(r"[|>$*{]|^(?!unbraid )")
_RUNS_UNTIL_STOPPED = re.compile(r"unbraid (serve|follow(?! - ))|dask ")
_IS_READY = re.compile(rb'Serving |Scheduler at|Registered to|\{"')


def examples_in(page):
    """Yield the language and the text of each block of code."""
    for language, text in _BLOCK.findall(page.read_text("utf-8")):
        yield language, textwrap.dedent(text)


def commands_in(block):
    lines = (
        re.sub(r"^\$ |(^|\s+)# .*", "", line) for line in block.replace("\\\n", "").split("\n")
    )
    return [" ".join(line.split()) for line in lines if line.strip()]


class Shell(ExitStack):
    """Runs one page's commands in the working folder. What they start ends when this is closed."""

    def __init__(self):
        super().__init__()
        self._assignments, self._servers = [], self.enter_context(ExitStack())
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self._options = {"env": os.environ | {"PATH": path}, "stdin": subprocess.DEVNULL}

    def run(self, command):
        """Run a command, and return its exit status and what it printed."""
        if re.match(r"(export )?[A-Z_]+=", command):
            self._assignments.append(command)
            return self._in_bash("true")
        if found := re.fullmatch(r'pip install "?\.(?:\[(.*)\])?"?', command):
            # test_install.py installs the package. Here only the extras' names are in question.
            project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
            extras = set(filter(None, (found[1] or "").split(",")))
            return len(extras - project["optional-dependencies"].keys()), "no such extra"
        if command.startswith("make "):
            return self._in_bash(f"cd {shlex.quote(str(ROOT))} && {command} --dry-run")
        if command.startswith("python benchmarks/"):
            return self._benchmark(*command.split()[1:])
        if _RUNS_UNTIL_STOPPED.match(command):
            return self._start(command)
        if _NEEDS_A_SHELL.search(command):
            return self._in_bash(command)
        done = CliRunner().invoke(main, shlex.split(command)[1:], catch_exceptions=False)
        return done.exit_code, done.output

    def _bash(self, command):
        return ["bash", "-euo", "pipefail", "-c", "\n".join([*self._assignments, command])]

    def _in_bash(self, command):
        done = subprocess.run(self._bash(command), capture_output=True, text=True, **self._options)
        return done.returncode, done.stdout + done.stderr

    def _benchmark(self, script, *arguments):
        """A benchmark takes minutes, so it only has to start and to know its options."""
        status, text = self._in_bash(f"python {shlex.quote(str(ROOT / script))} --help")
        return status or sum(each not in text for each in arguments if each[:2] == "--"), text

    def _start(self, command):
        """Start a command that runs until it is stopped, and wait for its first output."""
        if command.startswith("unbraid"):
            self._servers.close()  # The one before may hold the port or the file.
        log = Path(f"printed-{len(list(Path().glob('printed-*')))}.out")
        with log.open("wb") as file:
            process = subprocess.Popen(
                self._bash(f"exec {command}"), stdout=file, stderr=file, **self._options
            )
        self._servers.callback(process.wait)
        self._servers.callback(process.send_signal, signal.SIGTERM)
        until(lambda: process.poll() is not None or _IS_READY.search(log.read_bytes()))
        return int(process.poll() is not None), log.read_text()
