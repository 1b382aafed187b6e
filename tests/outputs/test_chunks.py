import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import CHAT, hostile_result, jsonl, loaded, records, result_of, row
from support_chat import answers, asks, settles

from unbraid import UnbraidError

TWO_TOPICS = [
    row("ana", "why is it slow?"),
    row("lee", "the disk is full", 0),
    row("raj", "speaking of disks, which should I buy?", 1, topic="2"),
    row("mia", "any with a long warranty", 2),
    row("ana", "thanks, that was it", 1),
]


def thread_of(texts, speaker="ana"):
    return result_of(*(row(speaker, text, 0 if at else None) for at, text in enumerate(texts)))


def metadata(chunks, name):
    return [chunk["metadata"][name] for chunk in chunks]


def objects(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


def test_a_topic_is_one_document(result):
    chunks = list(result.chunks())

    assert metadata(chunks, "thread") == ["0", "1", "7", "8"]
    # Users' indexes hold these ids and hashes, so they must not change between releases.
    assert chunks[0] == {
        "id": "85bc5489-069a-596d-94a0-7e6bcc6e6c45",
        "text": "ana: my wifi drops after suspend, any ideas?\n"
        "lee: ana: which card?\n"
        "ana: an Intel one",
        "metadata": {
            "channel": "help",
            "thread": "0",
            "topic": "0",
            "part": 1,
            "parts": 1,
            "ids": ["0", "2", "5"],
            "people": ["ana", "lee"],
            "start": "2031-03-01T09:00:00Z",
            "end": "2031-03-01T09:05:00Z",
            "url": "https://chat.example/0",
            "hash": "ea961f51ccfcd27ec5b711dd27441a64",
            "title": "My wifi drops after suspend, any ideas?",
            "has_request": True,
            "answered": True,
            "solved": False,
        },
    }


def test_the_topics_of_a_thread_are_its_parts():
    chunks = list(result_of(*TWO_TOPICS).chunks())

    assert metadata(chunks, "ids") == [["0", "1", "4"], ["2", "3"]]
    assert [metadata(chunks, name) for name in ("thread", "topic", "part", "parts")] == [
        ["0", "0"],
        ["0", "2"],
        [1, 2],
        [2, 2],
    ]


def test_by_thread_keeps_its_topics_together(run):
    outcome = run("chunks", "-", "--by", "thread", input=jsonl(records(TWO_TOPICS)))

    assert metadata(objects(outcome), "ids") == [["0", "1", "2", "3", "4"]]


def test_a_long_topic_is_cut_between_messages_and_repeats_its_opening():
    result = thread_of(["why so slow?", *(f"reason number {n}" for n in range(1, 9))])
    chunks = list(result.chunks(max_chars=100))

    assert [chunk["text"].splitlines()[:2] for chunk in chunks] == [
        ["ana: why so slow?", "ana: reason number 1"],
        ["ana: why so slow?", "ana: reason number 4"],
        ["ana: why so slow?", "ana: reason number 7"],
    ]
    last = chunks[-1]["metadata"]
    assert (last["ids"], last["part"], last["parts"]) == (["0", "7", "8"], 3, 3)
    assert last["start"] == "2031-03-01T09:07:00Z"


def test_each_part_has_the_title_and_says_what_it_holds():
    chunks = list(
        result_of(
            asks("01T09:00", "ana", "hi all, how do I export a notebook?"),
            answers("01T09:01", "lee", "choose File, and then choose Export", 0),
            settles("01T09:02", "ana", 1),
        ).chunks(max_chars=50)
    )

    assert metadata(chunks, "title") == ["How do I export a notebook?"] * 3
    assert [metadata(chunks, name) for name in ("has_request", "answered", "solved")] == [
        [True, False, False],
        [False, True, False],
        [False, False, True],
    ]


def test_a_chunk_has_changed_if_only_its_roles_have(tmp_path):
    asked = asks("01T09:00", "ana", "how do I export a notebook?")
    (path := tmp_path / "old.jsonl").write_bytes(jsonl(result_of(asked).chunks()))
    changed = result_of(asked | {"request_probability": 0.1}).chunks(changed_since=path)

    assert metadata(changed, "has_request") == [False]


def test_a_long_opening_is_not_repeated_whole():
    chunks = list(thread_of(["word " * 800, *["try a restart"] * 24]).chunks())

    assert len(chunks) == 3
    assert all(chunk["text"].startswith("ana: word word") for chunk in chunks)


@given(
    st.text("x \n", max_size=400),
    st.lists(st.text("yz \n", max_size=400), max_size=8),
    st.integers(40, 300),
    st.sampled_from(["a", "ana", "a" * 60]),
)
def test_no_chunk_passes_the_cap_no_word_is_lost_and_little_is_added(opening, replies, cap, name):
    chunks = list(thread_of([opening, *replies], name).chunks(max_chars=cap))
    texts = [chunk["text"] for chunk in chunks]

    def letters(parts):
        return [letter for letter in "".join(parts) if letter in "yz"]

    assert all(0 < len(text) <= cap for text in texts)
    assert letters(texts) == letters(replies)
    assert "".join(texts).count("x") >= opening.count("x")
    chat = "\n".join(f"{name}: {text}" for text in [opening, *replies])
    assert sum(map(len, texts)) <= 1.25 * len(chat)
    assert len({chunk["id"] for chunk in chunks}) == len(chunks)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_chars": 10}, "40 or more"),
        ({"min_chars": 3000}, "from 0 to max_chars"),
        ({"merge_short": True}, "needs min_chars"),
        ({"by": "day"}, '"topic" or "thread"'),
    ],
)
def test_options_that_cannot_be_used_are_refused_at_once(result, options, cause):
    with pytest.raises(UnbraidError, match=cause):
        result.chunks(**options)


def test_a_minimum_size_drops_the_scraps(result):
    assert metadata(result.chunks(min_chars=45), "topic") == ["0", "1"]
    assert metadata(result.chunks(min_chars=44), "topic") == ["0", "1", "7"]


def test_scraps_can_be_merged_with_each_other_instead():
    result = result_of(*TWO_TOPICS, *(row("ben", "good night", parent) for parent in [None] * 7))
    chunks = list(result.chunks(min_chars=40, merge_short=True))

    assert metadata(chunks, "ids")[2:] == [["5", "6", "7"], ["8", "9", "10"], ["11"]]
    assert chunks[:2] == list(result.chunks())[:2]


def test_flat_metadata_are_scalars_and_never_null():
    [chunk] = result_of(row("ana", "why?", time=None)).chunks(flat=True)

    assert {type(value) for value in chunk["metadata"].values()} == {str, int, bool}
    assert (chunk["metadata"]["url"], chunk["metadata"]["people"]) == ("", '["ana"]')


def test_a_topic_that_grows_changes_only_its_last_part(tmp_path):
    rows = [*TWO_TOPICS, *(row("lee", f"step number {n} of many", 0) for n in range(30))]
    old = list(result_of(*rows[:20]).chunks(max_chars=200))
    (path := tmp_path / "old.jsonl").write_bytes(jsonl(old))
    grown = result_of(*rows)
    changed = list(grown.chunks(max_chars=200, changed_since=path))

    assert [chunk["id"] for chunk in old if chunk["id"] in {c["id"] for c in changed}] == [
        old[-1]["id"]
    ]
    index = {chunk["id"]: (chunk["text"], chunk["metadata"]["part"]) for chunk in old + changed}
    assert index == {
        c["id"]: (c["text"], c["metadata"]["part"]) for c in grown.chunks(max_chars=200)
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_changes_name_what_is_gone_and_can_be_appended(run, saved, tmp_path, encoding):
    first = run("chunks", saved, "--flat").stdout
    (old := tmp_path / "old.jsonl").write_text(first, encoding, newline="\r\n")
    saved.write_bytes(jsonl(records([*CHAT[:7], row("yuki", "never mind")])))
    outcome = run("chunks", saved, "--changed-since", old)

    edited, gone = objects(outcome)
    assert edited["text"] == "yuki: never mind"
    assert gone == {"id": json.loads(first.splitlines()[-1])["id"], "deleted": True}
    assert outcome.stderr.endswith("1 chunk new or changed, 1 gone\n")
    old.write_text(first + outcome.stdout, encoding)
    assert run("chunks", saved, "--changed-since", old).stdout == ""


def test_a_channel_that_was_not_read_is_not_gone(run, tmp_path):
    both = [*records(CHAT), *records(CHAT, channel="dev")]
    (old := tmp_path / "old.jsonl").write_bytes(jsonl(loaded(both).chunks()))
    outcome = run("chunks", "-", "--channel", "dev", "--changed-since", old, input=jsonl(both))

    assert (outcome.exit_code, outcome.stdout) == (0, "")


def daily(days, *, dated=True, numbered=False):
    """Return a topic for each day of March. Each is answered on the next day, if that is held."""
    rows, asked = [], {}
    for day in days:
        time = f"2031-03-{day:02}T09:00:00Z" if dated else None
        if day - 1 in asked:
            rows.append(row("lee", f"answer {day - 1}", asked[day - 1], id=f"a{day}", time=time))
        asked[day] = len(rows)
        rows.append(row("ana", f"question {day}", id=f"q{day}", time=time))
    return records([each | {"id": str(n)} for n, each in enumerate(rows)] if numbered else rows)


@pytest.mark.parametrize(
    ("days", "dated", "gone"),
    [
        (range(15, 25), True, []),
        ([15, 16, 18, 19, 20, 21], True, ["q17"]),
        ([15, 16, 18, 19, 20, 21], False, ["q17"]),
        (range(25, 28), True, []),
        (range(3, 9), True, []),
    ],
    ids=["the last days", "a deletion", "no dates", "no overlap", "an older export"],
)
def test_only_what_a_partial_export_covers_can_be_gone(tmp_path, days, dated, gone):
    quiet = records(CHAT, channel="quiet")
    old = list(loaded([*daily(range(1, 21), dated=dated), *quiet]).chunks(flat=True))
    (path := tmp_path / "old.jsonl").write_bytes(jsonl(old))

    changed = loaded(daily(days, dated=dated)).chunks(changed_since=path)

    deleted = {chunk["id"] for chunk in changed if "deleted" in chunk}
    assert metadata([chunk for chunk in old if chunk["id"] in deleted], "topic") == gone


def test_line_numbers_that_start_later_may_not_replace_other_chunks(tmp_path):
    old = loaded(daily(range(1, 21), numbered=True)).chunks()
    (path := tmp_path / "old.jsonl").write_bytes(jsonl(old))

    with pytest.raises(UnbraidError, match="numbered by line"):
        loaded(daily(range(15, 25), numbered=True)).chunks(changed_since=path)


@pytest.mark.parametrize("line", ['{"text": "a", "metadata": {}}', '{"id": "1"}', "id,text", "[]"])
def test_old_chunks_without_ids_and_hashes_are_refused(run, saved, tmp_path, line):
    (old := tmp_path / "old.jsonl").write_text(f"\n{line}\n")
    outcome = run("chunks", saved, "--changed-since", old)

    assert (outcome.exit_code, outcome.stdout) == (1, "")
    assert "old.jsonl:2: not a chunk" in outcome.stderr


def test_the_old_chunks_are_not_overwritten(run, saved, tmp_path):
    run("chunks", saved, "-o", old := tmp_path / "old.jsonl")
    before = old.read_bytes()

    assert run("chunks", saved, "--changed-since", old, "-o", old).exit_code == 1
    assert old.read_bytes() == before


def test_a_csv_ending_gives_csv(run, saved, result, tmp_path):
    run("chunks", saved, "-o", path := tmp_path / "chunks.CSV")

    with path.open(newline="") as file:
        rows = [(each["text"], each["hash"]) for each in csv.DictReader(file)]
    assert rows == [(each["text"], each["metadata"]["hash"]) for each in result.chunks()]


@pytest.mark.parametrize("name", ["x.parquet", "x.html", "x.xlsx", "x.jsonl.gz"])
def test_the_ending_of_another_format_is_refused(run, saved, tmp_path, name):
    outcome = run("chunks", saved, "-o", tmp_path / name)

    assert outcome.exit_code == 1 and ".jsonl, .csv" in outcome.stderr
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["chunks", "chunks.json", "chunks.out"])
def test_any_other_name_gets_jsonl(run, saved, tmp_path, name):
    run("chunks", saved, "-o", tmp_path / name)

    assert (tmp_path / name).read_text() == run("chunks", saved).stdout


def test_any_text_can_be_hashed():
    assert len(set(metadata(hostile_result().chunks(max_chars=100), "hash"))) > 3
