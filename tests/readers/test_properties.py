"""What holds for any input. The examples are seeded."""

import csv
import io
import json
import os
import warnings
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid import disentangle, read
from unbraid.core.errors import UnbraidError
from unbraid.readers.formats.registry import format_names
from unbraid.readers.line_reader import LineReader
from unbraid.result import links_of
from unbraid.writers import jsonl

EXAMPLES = int(os.environ.get("UNBRAID_EXAMPLES", "150"))
SAMPLES = [
    path.read_bytes()
    for path in sorted(Path(__file__).parent.glob("cases/**/*"))
    if path.is_file()
    and path.name not in ("expected.json", "users.json")
    and path.stat().st_size > 99
]


def is_json(data):
    with suppress(ValueError):
        return bool(json.loads(data))


DOCUMENTS = list(filter(is_json, SAMPLES))
PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t",:[]{}<>-09 \x00\xff\x03'),
    b"\\ud800",
    b"99999",
    b"null",
]
VALUES = st.sampled_from(
    [None, True, -1, 1e300, 10**30, "", "x", "\ud800", [], [None], {}, {"id": {}}]
)


@st.composite
def damaged_bytes(draw):
    data = bytearray(draw(st.sampled_from(SAMPLES)))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.sampled_from([0, 1, 1, 9, 10**6]))] = draw(st.sampled_from(PIECES))
    return bytes(data)


@st.composite
def damaged_json(draw):
    document = json.loads(draw(st.sampled_from(DOCUMENTS)))
    places, pending = [], [document]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])
    for holder, key in draw(st.lists(st.sampled_from(places), min_size=1, max_size=6)):
        holder[key] = draw(VALUES)
    return json.dumps(document).encode()


def split(data, **options):
    """Return the records of the JSONL output."""
    out = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        log = read(io.BytesIO(data), **options)
        jsonl.write(links_of(disentangle(log, model="time-gap")), out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def assert_parents_are_earlier_and_in_the_same_channel(records):
    seen = set()
    for record in records:
        assert (record["channel"], record["id"]) not in seen
        assert record["parent"] is None or (record["channel"], record["parent"]) in seen
        seen.add((record["channel"], record["id"]))


@settings(max_examples=3 * EXAMPLES)
@given(
    st.binary() | damaged_bytes() | damaged_json(),
    st.none() | st.none() | st.sampled_from(format_names()),
)
def test_any_bytes_give_records_or_an_unbraid_error(data, format):
    with suppress(UnbraidError):
        records = split(data, format=format)
        assert records
        assert_parents_are_earlier_and_in_the_same_channel(records)


@settings(max_examples=EXAMPLES)
@given(st.binary() | damaged_bytes())
def test_any_bytes_give_a_live_reader_messages_or_an_unbraid_error(data):
    reader = LineReader("a.log")
    with warnings.catch_warnings(action="ignore"), suppress(UnbraidError):
        messages = reader.feed(data[:99]) + reader.feed(data[99:]) + reader.flush()
        assert all(message.channel for message in messages)


ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "speaker": st.sampled_from(["ana", "Raj Lu", "林"]),
            "text": st.text('ab ,;"\n\t\u2028é😀', max_size=8),
            "id": st.integers(0, 12),
            "channel": st.sampled_from("xy"),
            "time": st.none() | st.integers(1_700_000_000, 1_700_000_005),
            "reply_to": st.none() | st.integers(0, 14),
            "thread_id": st.none() | st.integers(0, 14),
        }
    ),
    min_size=1,
    max_size=12,
)


@settings(max_examples=EXAMPLES // 2)
@given(ROWS, st.sampled_from(["jsonl", "json", ",", ";", "\t"]))
def test_each_message_appears_exactly_once(rows, form):
    rows = [row | {"text": f"{row['text']}#{number}"} for number, row in enumerate(rows)]
    file = io.StringIO()
    if form == "json":
        json.dump(rows, file)
    elif form == "jsonl":
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    else:
        table = csv.DictWriter(file, list(rows[0]), delimiter=form)
        table.writeheader()
        table.writerows(rows)

    records = split(file.getvalue().encode())

    found, written = (
        [(r["channel"], r["speaker"], r["text"]) for r in rs] for rs in (records, rows)
    )
    assert sorted(found) == sorted(written)
    assert_parents_are_earlier_and_in_the_same_channel(records)
