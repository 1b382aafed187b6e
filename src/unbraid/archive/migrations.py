"""The scripts that bring an archive of an earlier release up to date. None may ever change."""

_FROM_1 = """
ALTER TABLE messages ADD COLUMN thresholds TEXT;
ALTER TABLE messages ADD COLUMN model_link TEXT;
ALTER TABLE messages ADD COLUMN channel_category TEXT;
ALTER TABLE messages ADD COLUMN as_of REAL;
ALTER TABLE messages ADD COLUMN replaced_texts TEXT;
ALTER TABLE messages ADD COLUMN may_answer TEXT;
ALTER TABLE channels ADD COLUMN first_time TEXT;
ALTER TABLE channels ADD COLUMN last_time TEXT;
ALTER TABLE channels ADD COLUMN live INTEGER NOT NULL DEFAULT 0;
ALTER TABLE channels ADD COLUMN lasting_key TEXT NOT NULL DEFAULT '';
ALTER TABLE channels ADD COLUMN numbered INTEGER NOT NULL DEFAULT 0;
ALTER TABLE channels ADD COLUMN moves INTEGER NOT NULL DEFAULT 0;
CREATE INDEX messages_by_moment ON messages (channel, moment);
CREATE INDEX messages_by_missing_parent ON messages (channel, reply_to)
    WHERE reply_to IS NOT NULL AND source != 'export';
CREATE INDEX messages_by_other_parent ON messages (channel, json_extract(may_answer, '$.id'))
    WHERE may_answer IS NOT NULL;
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
CREATE TABLE requests (
    channel TEXT NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    topic TEXT NOT NULL,
    time TEXT,
    moment REAL NOT NULL,
    waiting REAL NOT NULL,
    wait_seconds INTEGER,
    status TEXT NOT NULL,
    PRIMARY KEY (channel, position)
) WITHOUT ROWID;
CREATE INDEX requests_by_status ON requests (status, moment, id, topic, time, waiting);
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
CREATE TABLE indexes (name TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;

-- Any text may have been edited, so only an export that goes on for longer may replace it.
UPDATE messages SET as_of = (SELECT latest + 0.5 FROM channels WHERE name = channel);

UPDATE channels SET
    latest = coalesce((SELECT max(moment) FROM messages WHERE channel = name
        AND text_key IS NOT NULL), 0),
    first_time = (SELECT time FROM messages WHERE channel = name AND time IS NOT NULL
        ORDER BY position LIMIT 1),
    last_time = (SELECT time FROM messages WHERE channel = name AND time IS NOT NULL
        ORDER BY position DESC LIMIT 1);

INSERT INTO corrections SELECT channel, id, 1, correction FROM messages
    WHERE correction IS NOT NULL;
INSERT INTO corrections SELECT channel, id, 2, CASE status
        WHEN 'handled' THEN json_object('gold_request', json('true'), 'gold_solves', id)
        ELSE json_object('gold_request', json('false'))
    END
    FROM statuses CROSS JOIN messages USING (channel, id) WHERE text_key IS NOT NULL;
UPDATE messages SET correction = json_patch(coalesce(correction, '{}'), (
        SELECT fields FROM corrections c
        WHERE c.channel = messages.channel AND c.id = messages.id AND rank = 2
    ))
    WHERE (channel, id) IN (SELECT channel, id FROM corrections WHERE rank = 2);

DROP TABLE statuses;
DROP TABLE questions;
DROP TABLE stale_topics;
"""

MIGRATIONS = {1: _FROM_1}
"""By version, the script that leads to the next one."""
