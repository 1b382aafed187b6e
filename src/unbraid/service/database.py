"""The SQLite file: its schema, its lock and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from unbraid.core.errors import InputError, OutputError
from unbraid.core.files import locked

APPLICATION_ID = 0x756E6272  # "unbr"
SCHEMA_VERSION = 1

# Users have stored this schema. A change needs a new version, and a step that upgrades old files.
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};

CREATE TABLE channels (
    name TEXT PRIMARY KEY,
    latest REAL NOT NULL           -- The greatest moment of its messages.
) WITHOUT ROWID;

CREATE TABLE texts (key INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE messages (
    channel TEXT NOT NULL,
    position INTEGER NOT NULL,     -- From 0, in order of arrival.
    id TEXT NOT NULL,
    time TEXT,
    moment REAL NOT NULL,          -- Seconds since 1970: the time, or else the time of arrival.
    speaker TEXT NOT NULL,
    text_key INTEGER,              -- Null once the message is deleted.
    speaker_id TEXT,
    bot INTEGER NOT NULL,
    given_mentions TEXT NOT NULL,  -- A JSON list: those that the message came with.
    mentions TEXT NOT NULL,        -- The same, with those that the model found in the text.
    url TEXT,
    kind TEXT NOT NULL,
    reply_to TEXT,
    export_thread TEXT,
    parent TEXT,
    thread TEXT NOT NULL,
    topic TEXT NOT NULL,
    confidence REAL NOT NULL,
    source TEXT NOT NULL,
    request_probability REAL,
    answer_probability REAL,
    solution_probability REAL,
    correction TEXT,               -- A JSON object: its row of a corrections file, if any.
    PRIMARY KEY (channel, position)
) WITHOUT ROWID;
CREATE UNIQUE INDEX messages_by_id ON messages (channel, id);
CREATE INDEX messages_by_topic ON messages (channel, topic);

-- The threads that messages name in export_thread. Root and members are positions.
CREATE TABLE marked_threads (
    channel TEXT NOT NULL,
    name TEXT NOT NULL,
    root INTEGER NOT NULL,
    members TEXT NOT NULL,
    PRIMARY KEY (channel, name)
) WITHOUT ROWID;
CREATE INDEX marked_threads_by_root ON marked_threads (channel, root);

-- What people have said of requests: handled or dismissed.
CREATE TABLE statuses (
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    PRIMARY KEY (channel, id)
) WITHOUT ROWID;

-- An index of the requests. It follows from the tables above, except in the stale topics.
CREATE TABLE questions (
    channel TEXT NOT NULL,
    topic TEXT NOT NULL,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    moment REAL NOT NULL,
    waiting REAL NOT NULL,
    status TEXT NOT NULL,
    PRIMARY KEY (channel, topic, id)
) WITHOUT ROWID;
CREATE INDEX questions_by_status ON questions (status, moment, channel, position, waiting);

-- In order of their latest change.
CREATE TABLE stale_topics (channel TEXT NOT NULL, topic TEXT NOT NULL, UNIQUE (channel, topic));
COMMIT;
"""

_BUSY_SECONDS = 2.0


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a server's file, or make it, and keep other servers out until it is closed."""
    with locked(path), ExitStack() as stack:
        try:
            connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            stack.enter_context(closing(connection))
            _prepare(connection, path)
        except sqlite3.Error as error:
            raise InputError(
                f"{path}: cannot be opened as a database ({error}). Name a file that "
                "unbraid serve made, or a new one. To read a chat export, use --load."
            ) from error
        yield connection


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    [(tables,)] = connection.execute("SELECT count(*) FROM sqlite_master")
    [(application,)] = connection.execute("PRAGMA application_id")
    [(version,)] = connection.execute("PRAGMA user_version")
    if tables and application != APPLICATION_ID:
        raise InputError(f"{path}: is another program's database. Name a new file.")
    if tables and version != SCHEMA_VERSION:
        raise InputError(
            f"{path}: its schema has version {version}, and this unbraid reads version "
            f"{SCHEMA_VERSION}. Upgrade unbraid, or name a new file."
        )
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")
    if not tables:
        connection.executescript(_SCHEMA)
    # The last run may have been killed between a deletion and the emptying of the log.
    empty_log(connection)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Make the changes within it all or none, and on disk once it ends."""
    try:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            yield
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"The database cannot be written ({error}), so nothing of this request was stored. "
            "Check the disk and any other program that has the file open, and send it again."
        ) from error


def empty_log(connection: sqlite3.Connection) -> bool:
    """Empty the write-ahead log, which holds old pages. False if a reader is in the way."""
    [(busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return not busy
