"""The command as a real process: clients at once, kills, and a second server."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from click.testing import CliRunner
from invented_chat import chat, irc_lines, until
from live_scorers import said
from serving import HELP, all_records, bytes_on_disk, ok, running

from unbraid.cli import main


def send_until_cut_off(client, channel, messages, acknowledged):
    """Send what is not acknowledged yet, as a bot does."""
    while batch := messages[len(acknowledged) :][:15]:
        try:
            response = client.post(f"/v1/channels/{channel}/messages", json=batch)
        except httpx.TransportError:
            return
        acknowledged += ok(response)["records"]


def test_kills_lose_and_double_nothing_and_the_links_are_those_of_follow(db):
    chats = {
        name: [each._asdict() for each in chat(size, seed=size, channel=name, marks=True)]
        for name, size in {"a": 1200, "b": 300, "c": 301}.items()
    }
    acknowledged = {name: [] for name in chats}

    # The last kill comes when the longest channel has outgrown the model's window.
    for kill_at in (90, 1080, None):
        with running(db) as (process, client), ThreadPoolExecutor() as clients:
            for name, records in acknowledged.items():
                if records:
                    assert all_records(client, name)[: len(records)] == records
            sent = [
                clients.submit(send_until_cut_off, client, name, chats[name], acknowledged[name])
                for name in chats
            ]
            if kill_at:
                until(lambda at=kill_at, a=sent[0]: len(acknowledged["a"]) >= at or a.done())
                process.kill()
            for each in sent:
                each.result()
            if not kill_at:
                assert {name: all_records(client, name) for name in chats} == acknowledged

    lines = "\n".join(json.dumps(each) for messages in chats.values() for each in messages)
    followed = CliRunner().invoke(main, ["follow", "-", "--lookahead", "0"], input=lines)
    stored = [record for records in acknowledged.values() for record in records]
    assert stored == list(map(json.loads, followed.stdout.splitlines()))


@pytest.mark.posix("signals between processes")
def test_a_server_loads_history_keeps_others_out_and_stops_cleanly(db, tmp_path):
    (log := tmp_path / "help.log").write_bytes(b"".join(irc_lines(50)))
    (alias := tmp_path / "alias.db").symlink_to(db)
    batch = [said("new", "ana", "my password is hunter2", "3")]
    with running(db, "--load", log, "--model", "previous") as (process, client):
        second = CliRunner().invoke(main, ["serve", "--db", alias, "--port", "0"])
        assert (second.exit_code, "is using this file" in second.stderr) == (1, True)
        port = str(client.base_url.port)
        same_port = CliRunner().invoke(main, ["serve", "--db", tmp_path / "b", "--port", port])
        assert "Give another --port" in same_port.stderr

        with ThreadPoolExecutor() as clients:
            replies = clients.map(lambda _: client.post(f"{HELP}/messages", json=batch), range(6))
            assert {ok(each)["records"][0]["parent"] for each in replies} == {"3"}
        assert len(all_records(client, "help")) == 51

        assert b"hunter2" in bytes_on_disk(db)
        ok(client.delete(f"{HELP}/messages/new"))
        assert b"hunter2" not in bytes_on_disk(db)

        with socket.create_connection(("127.0.0.1", int(port)), timeout=60) as connection:
            head = b"POST /v1/split HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n"
            connection.sendall(head)
            assert connection.recv(12) == b"HTTP/1.1 413"

        process.send_signal(signal.SIGTERM)
        assert (process.wait(), process.stderr.read()) == (143, "")
    assert not db.with_name("chat.db-wal").exists()


def test_without_the_extra_the_command_says_how_to_install_it(db):
    program = "import sys; sys.modules['fastapi'] = None; from unbraid.cli import main; main()"

    done = subprocess.run(
        [sys.executable, "-c", program, "serve", "--db", db], capture_output=True, text=True
    )

    assert 'pip install ".[serve]"' in done.stderr
