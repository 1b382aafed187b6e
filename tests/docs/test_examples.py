"""Every example in the README and the docs runs. A page's examples share a folder, in order."""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import Mock

import pandas
import pytest
from doc_examples import ROOT, Shell, commands_in, examples_in

import unbraid
from unbraid.readers.formats import registry

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

SMALL = "--set epochs=1 --set window=16 --set batch_size=8 --set post_train=false"


def stand_ins(encoder, endpoint, port):
    """Return patterns for what an example takes from outside, each with what is used here."""
    return {
        r"\$\(unbraid data download .*\)": "corpus",  # test_download.py has the download itself.
        r"http://localhost:11434/v1|(?<=--llm )URL": endpoint,
        r"10\.0\.0\.\d": "127.0.0.1",
        r"(?<=:)(8000|8786)\b": str(port),
        r"^(unbraid serve|dask scheduler)": rf"\1 --port {port}",
        r"^curl": "curl --fail",
        r"^my-bridge": "cat messages.jsonl",
        r"/data/": "",
        r"(--workers|--nworkers|--nproc-per-node) \d+": r"\1 1",
        r"^torchrun": "torchrun --standalone --local-addr 127.0.0.1",
        r"cuda:\d": "cpu",
        r"--data \.\.\. --dev \.\.\.": "--data logs/train --dev logs/dev",
        r"train (dialbert|post-training)": rf"\g<0> --set encoder={encoder} {SMALL}",
        # The examples are about options, so each of their runs starts afresh.
        r"^(.* -o (runs/dialbert))$": r"rm -rf \2; \1",
    }


def with_stand_ins(command, patterns):
    for pattern, replacement in patterns.items():
        command = re.sub(pattern, replacement, command)
    return command


def run_or_fail(shell, command):
    status, printed = shell.run(command)
    # Without --llm, `label` says what it would send and ends with a usage error.
    assert status == 0 or (status == 2 and "Nothing was sent" in printed), (
        f"{command}\n{printed[-1500:]}"
    )


@pytest.fixture
def names(monkeypatch):
    """What the Python examples take from a user's own program, or from libraries we lack."""
    from unbraid.readers.formats.text_base import LineFormat, TextLog

    def opens(filename):
        assert Path(filename).exists()
        return Mock()

    for name, members in {
        "datasets": {"Dataset": SimpleNamespace(from_parquet=opens)},
        "convokit": {"Corpus": opens},
    }.items():
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(**members))
    frame = pandas.DataFrame({"Agent": ["ana"], "Said": ["hello"]})
    own = {"frame": frame, "store": Mock(), "VectorStoreIndex": Mock()}
    known = {"re": re, "Sequence": list, "LineFormat": LineFormat, "TextLog": TextLog}
    return {"unbraid": unbraid, **own, **known}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
@pytest.mark.posix("a Unix shell")
def test_a_pages_examples_run(page, inputs, encoder, endpoint, port, names, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    patterns = stand_ins(encoder, endpoint, port)
    with Shell() as shell:
        if page.stem == "training":
            for name in "abc":
                run_or_fail(
                    shell, f"unbraid train linear --data logs/train --dev logs/dev -o runs/{name}"
                )
        for language, text in examples_in(page):
            if language in ("sh", "console"):
                for command in commands_in(text):
                    run_or_fail(shell, with_stand_ins(command, patterns))
            elif language == "python":
                exec(compile(text, str(page), "exec"), names)
            elif language == "json":
                assert json.loads("[" + re.sub(r"\}\n(?=\{)", "},", text) + "]")
            elif language == "toml":
                Path("example.toml").write_text(text)
                assert tomllib.loads(text)
                run_or_fail(shell, "unbraid train example.toml --show")
            else:
                assert language == "text", f"no test runs examples in {language}"


def test_the_format_of_the_extending_page_reads_its_sample(tmp_path, monkeypatch):
    (_, export), (_, code), (_, expected), *_ = examples_in(ROOT / "docs" / "extending.md")
    module = ModuleType("unbraid.readers.formats.acme")
    exec(code, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    entries = [*registry.JSON_FORMATS.entries, registry.Entry("acme", "acme")]
    monkeypatch.setattr(registry.JSON_FORMATS, "entries", entries)
    (tmp_path / "export.json").write_text(export)

    log = unbraid.read(tmp_path / "export.json")

    stated = [(each["speaker"], each["text"]) for each in json.loads(expected)["messages"]]
    assert (log.format, [(each.speaker, each.text) for each in log]) == ("acme", stated)
