"""The SQLite archives of discrawl and slackdump, with the columns that unbraid reads."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from discord_exports import SERVER, id_at

from unbraid import UnbraidError, UnbraidWarning, read


def fill(path, tables):
    database = sqlite3.connect(path)
    database.execute("PRAGMA journal_mode = WAL")
    for table, rows in tables.items():
        database.execute(f"CREATE TABLE {table}")
        for row in rows:
            marks = ", ".join("?" * len(row))
            database.execute(f"INSERT INTO {table.split()[0]} VALUES ({marks})", row)
    database.commit()
    return closing(database)


def discrawl(path, *more):
    def message(minute, channel, author, text, type_=0, reply_to=None, deleted=None, raw=None):
        time = f"2031-02-27T23:{minute:02}:00.123456789Z"
        raw = raw or json.dumps({"author": {"id": author, "username": f"user{author}"}})
        return id_at(minute), SERVER, channel, author, type_, time, text, reply_to, deleted, raw

    return fill(
        path,
        {
            "guilds (id)": [],
            "channels (id, name, parent_id, kind)": [
                ("1", "Support", None, "category"),
                ("2", "help", "1", "text"),
                ("3", "ideas", "1", "forum"),
                (id_at(1), "wifi", "2", "thread_public"),
                (id_at(7), "Dark mode", "3", "thread_public"),
            ],
            "members (guild_id, user_id, username, display_name, bot)": [
                (SERVER, "11", "ana_b", "Ana", 0)
            ],
            "messages (id, guild_id, channel_id, author_id, message_type, created_at, content, "
            "reply_to_message_id, deleted_at, raw_json)": [
                message(1, "2", "11", "why does it drop?", raw='{"source": "discord_desktop"}'),
                message(2, "2", "12", "my password", deleted="2031-02-28T00:00:00Z"),
                message(3, "2", "12", "<@11> see the thread", 19, id_at(1)),
                message(4, id_at(1), "12", "", 21, id_at(1)),
                message(7, id_at(7), "12", "please"),
                *(message(9, "2", "12", "lost", raw=raw) for raw in more),
            ],
        },
    )


def test_discrawls_archive_is_read_while_its_program_has_it_open(tmp_path):
    with discrawl(tmp_path / "discrawl.db"):
        log = read(tmp_path / "discrawl.db")

    assert {(m.channel_category, m.channel, m.speaker, m.text, m.reply_to) for m in log} == {
        ("Support", "help", "Ana", "why does it drop?", None),
        ("Support", "help", "user12", "[deleted]", None),
        ("Support", "help", "user12", "@Ana see the thread", id_at(1)),
        ("Support / help", "wifi", "Ana", "wifi\nwhy does it drop?", id_at(1)),
        ("Support / ideas", "Dark mode", "user12", "Dark mode\nplease", None),
    }
    assert f"https://discord.com/channels/{SERVER}/2/{id_at(3)}" in {m.url for m in log}


def test_a_packed_database_is_read_and_a_damaged_one_is_named(tmp_path, save):
    with discrawl(path := tmp_path / "discrawl.db", "not JSON"):
        pass

    with pytest.warns(UnbraidWarning, match="skipped"):
        assert len(read(save("a.db.gz", gzip.compress(path.read_bytes())))) == 5
    with pytest.raises(UnbraidError, match=r"cut\.db: the database cannot be read"):
        read(save("cut.db", path.read_bytes()[:5000]))


def test_slackdumps_archive_gives_the_newest_copy_of_each_message(tmp_path):
    def message(chunk, second, user, text, channel="C1", **more):
        data = {"type": "message", "ts": f"193000000{second}.000100", "user": user, "text": text}
        return second, chunk, channel, json.dumps(data | more).encode()

    root = "1930000001.000100"
    tables = {
        "CHUNK (ID, TYPE_ID)": [(1, 0), (2, 1), (3, 0), (4, 12)],
        "S_USER (CHUNK_ID, DATA)": [(1, b'{"id": "U1", "profile": {"display_name": "Ana"}}')],
        "CHANNEL (CHUNK_ID, DATA)": [(1, b'{"id": "C1", "name": "help"}')],
        "MESSAGE (ID, CHUNK_ID, CHANNEL_ID, DATA)": [
            message(3, 1, "U1", "is 1 &lt; 2?", thread_ts=root),
            message(1, 1, "U1", "is 1", thread_ts=root),
            message(2, 2, "U2", "<@U1> yes", thread_ts=root),
            message(4, 3, "U2", "a comment on a canvas", "C9"),
        ],
    }
    with fill(tmp_path / "slackdump.sqlite", tables):
        pass

    log = read(tmp_path)

    assert [(m.channel, m.speaker, m.text, m.export_thread) for m in log] == [
        ("help", "Ana", "is 1 < 2?", root),
        ("help", "U2", "@Ana yes", root),
    ]
    assert next(iter(log)).url == "https://slack.com/archives/C1/p1930000001000100"
