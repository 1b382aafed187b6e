"""The archive's tables. Users have stored them: a change needs a version and a migration."""

VERSION = 2

TABLES = """
CREATE TABLE channels (
    name TEXT PRIMARY KEY,
    latest REAL NOT NULL,          -- The greatest moment of its messages that are not deleted.
    first_time TEXT,               -- The first and the last time that any of its messages has.
    last_time TEXT,
    live INTEGER NOT NULL DEFAULT 0,       -- Whether the last post came as it was written.
    lasting_key TEXT NOT NULL DEFAULT '',  -- What its exports know it by: see core/log.py.
    numbered INTEGER NOT NULL DEFAULT 0,   -- Whether any of its ids are only line numbers.
    moves INTEGER NOT NULL DEFAULT 0       -- How often its messages have changed positions.
) WITHOUT ROWID;

CREATE TABLE texts (key INTEGER PRIMARY KEY, text TEXT NOT NULL);

-- The columns that are not commented on are the fields of a record. Lists and objects are JSON.
CREATE TABLE messages (
    channel TEXT NOT NULL,
    position INTEGER NOT NULL,     -- Its place in order. It can change, and there can be gaps.
    id TEXT NOT NULL,
    time TEXT,
    moment REAL NOT NULL,          -- Seconds since 1970: the time, or else the time of arrival.
    speaker TEXT NOT NULL,
    text_key INTEGER,              -- Null once the message is deleted.
    speaker_id TEXT,
    bot INTEGER NOT NULL,
    given_mentions TEXT NOT NULL,  -- Those that it came with, without those found in its text.
    mentions TEXT NOT NULL,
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
    correction TEXT,               -- Its rows of the table corrections, merged.
    thresholds TEXT,
    model_link TEXT,               -- The model's values of any fields that corrections changed.
    channel_category TEXT,
    as_of REAL,                    -- The moment up to which its text is known to be current.
    replaced_texts TEXT,           -- Short checksums of the texts that it had before.
    may_answer TEXT,
    PRIMARY KEY (channel, position)
) WITHOUT ROWID;
CREATE UNIQUE INDEX messages_by_id ON messages (channel, id);
CREATE INDEX messages_by_topic ON messages (channel, topic);
CREATE INDEX messages_by_moment ON messages (channel, moment);
CREATE INDEX messages_by_missing_parent ON messages (channel, reply_to)
    WHERE reply_to IS NOT NULL AND source != 'export';
CREATE INDEX messages_by_other_parent ON messages (channel, json_extract(may_answer, '$.id'))
    WHERE may_answer IS NOT NULL;

-- The threads that messages name in export_thread. Root and members are positions.
CREATE TABLE marked_threads (
    channel TEXT NOT NULL,
    name TEXT NOT NULL,
    root INTEGER NOT NULL,
    members TEXT NOT NULL,
    PRIMARY KEY (channel, name)
) WITHOUT ROWID;
CREATE INDEX marked_threads_by_root ON marked_threads (channel, root);

-- What was said of messages, as JSON objects. A field of a higher rank wins: see corrections.py.
CREATE TABLE corrections (
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    rank INTEGER NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (channel, id, rank)
) WITHOUT ROWID;
CREATE INDEX messages_by_answer ON messages (channel, json_extract(correction, '$.gold_answers'))
    WHERE correction IS NOT NULL;
CREATE INDEX messages_by_solution ON messages (channel, json_extract(correction, '$.gold_solves'))
    WHERE correction IS NOT NULL;

-- An index of the requests, which follows from the messages. It holds no text.
CREATE TABLE requests (
    channel TEXT NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    topic TEXT NOT NULL,
    time TEXT,
    moment REAL NOT NULL,
    waiting REAL NOT NULL,
    wait_seconds INTEGER,
    status TEXT NOT NULL,          -- Or `repeated`, if it is listed as part of another request.
    PRIMARY KEY (channel, position)
) WITHOUT ROWID;
CREATE INDEX requests_by_status ON requests (status, moment, id, topic, time, waiting);

-- Part of that index, for finding repeats and threads: see `Asking` in requests/repeats.py.
CREATE TABLE askings (
    asker TEXT NOT NULL,
    moment REAL NOT NULL,
    channel TEXT NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    until REAL NOT NULL,
    is_marked INTEGER NOT NULL,
    stated TEXT NOT NULL,
    original TEXT NOT NULL,
    PRIMARY KEY (channel, id)
) WITHOUT ROWID;
CREATE INDEX askings_by_asker ON askings (asker, moment, channel, position, id);
CREATE INDEX askings_by_position ON askings (channel, position);
CREATE TABLE starters (
    starter TEXT NOT NULL,
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (starter, channel, id)
) WITHOUT ROWID;
CREATE INDEX messages_by_starter ON messages (reply_to) WHERE position = 0;

-- The version of the rules by which each index was made.
CREATE TABLE indexes (name TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;
"""
