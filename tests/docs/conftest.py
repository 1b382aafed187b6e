"""The files and servers that the docs' examples name, invented and small."""

import gzip
import json
import shutil
import socket
import zipfile
from pathlib import Path

import pytest
from invented_chat import help_chat
from mock_endpoint import mock_endpoint
from tiny_encoder import save_encoder

import unbraid

CHAT = help_chat(120)
IRC = "".join(f"[{m.time[11:16]}] <{m.speaker}> {m.text}\n" for m in CHAT)


def write_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_export(name, records):
    """Write two channels, in which every other link of the model is a marked reply."""
    with zipfile.ZipFile(name, "w") as export:
        for channel in ("help", "dev"):
            rows = (
                m._replace(channel=channel, reply_to=r.parent if at % 2 else None)._asdict()
                for at, (m, r) in enumerate(zip(CHAT, records, strict=False))
            )
            export.writestr(f"{channel}.jsonl", "\n".join(map(json.dumps, rows)))


def write_corpus(folder, records):
    for part in ("train", "dev", "test"):
        Path(folder, part).mkdir(parents=True)
        Path(folder, part, "help.ascii.txt").write_text("".join(IRC.splitlines(True)[:30]))
        links = (f"{(r.parent or r.id)[1:]} {r.id[1:]} -\n" for r in records[:30])
        Path(folder, part, "help.annotation.txt").write_text("".join(links))


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A folder with every input that an example reads."""
    folder = tmp_path_factory.mktemp("inputs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        records = unbraid.disentangle(CHAT).records
        for name in ("export.zip", "Slack export.zip", "friday.zip"):
            write_export(name, records)
        write_export("monday.zip", records[:80])
        for name in ("#ubuntu.log", "old.log", "log.txt"):
            Path(name).write_text(IRC)
        Path("#ubuntu.log.gz").write_bytes(gzip.compress(IRC.encode()))
        write_corpus("corpus", records)
        shutil.copytree("corpus", "logs")
        graph = Path("corpus/dev/help.annotation.txt").read_text().splitlines(True)
        Path("mine.graph.txt").write_text("".join(f"help:{line}" for line in graph))
        marked = [m._asdict() | {"reply_to": r.parent} for m, r in zip(CHAT, records, strict=True)]
        write_lines("discord-export.json", marked)
        write_lines("messages.jsonl", [each._asdict() for each in CHAT])
        write_lines("dump.jsonl", [{"sender": {"alias": "ana"}, "text": "hello"}])
        write_lines("ubuntu.jsonl", [{"title": "wifi", "question": "it drops", "answer": "no"}] * 8)
        labels = (
            m._asdict() | {"gold_parent": r.parent} for m, r in zip(CHAT, records, strict=True)
        )
        write_lines("labels.jsonl", labels)
        rows = ({"id": r.id, "gold_parent": r.parent} for r in records[:20])
        write_lines("corrections.jsonl", ({"channel": "help", **row} for row in rows))
        unbraid.disentangle(CHAT).write("saved.jsonl")
    return folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"), sorted(set(IRC.lower().split())))


@pytest.fixture
def endpoint(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("UNBRAID_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with mock_endpoint() as server:
        monkeypatch.setenv("UNBRAID_WEBHOOK", f"{server.url}/hook")
        yield server.url


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
