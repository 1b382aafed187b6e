import gc
import json
import sys
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented_chat import chat

import unbraid
from unbraid import Message, UnbraidError, UnbraidWarning
from unbraid.readers.tables.bots import is_bot

cuts = st.lists(st.integers(0, 150), max_size=12).map(lambda some: sorted({0, 150, *some}))
options = st.fixed_dictionaries(
    {
        "decoder": st.sampled_from(["greedy", "thread-mass"]),
        "candidates": st.sampled_from([0, 3]),
        "ignore_replies": st.booleans(),
    }
)


def pushed(stream, messages):
    return [record for message in messages for record in stream.push(message)]


@settings(max_examples=40)
@given(seed=st.integers(0, 999), cuts=cuts, options=options, restart=st.booleans())
def test_a_stream_equals_a_file_over_any_blocks_and_restarts(hashing, seed, cuts, options, restart):
    messages = chat(150, seed=seed, marks=True)
    stream, records = hashing.stream(**options), []
    for start, stop in pairwise(cuts):
        records += stream.extend(messages[start:stop])
        if restart:
            stream = hashing.stream(state=json.loads(json.dumps(stream.state())), **options)

    assert records + stream.flush() == list(hashing.disentangle(messages, **options))


def test_mixed_channels_are_split_apart(hashing):
    rooms = chat(60, seed=1, channel="a"), chat(60, seed=2, channel="b")
    mixed = [message for pair in zip(*rooms, strict=True) for message in pair]
    stream = hashing.stream()

    records = pushed(stream, mixed[:50]) + stream.extend(mixed[50:]) + stream.flush()

    assert sorted(records, key=lambda r: r.channel) == list(hashing.disentangle(mixed))


@pytest.mark.parametrize(("asked", "waits"), [(0, 0), (2, 2), (None, 3), (50, 3)])
def test_a_record_comes_out_when_its_lookahead_has_arrived(hashing, asked, waits):
    stream = hashing.stream(lookahead=asked)

    counts = [len(stream.push(message)) for message in chat(8)]

    assert counts == [0] * waits + [1] * (8 - waits)
    assert (stream.lookahead, stream.waiting, len(stream.flush())) == (waits, waits, waits)


def test_plain_dicts_are_numbered_across_a_restart(tmp_path):
    model = unbraid.load("previous")
    stream = model.stream(lookahead=0)
    stream.push({"speaker": "ana", "text": "is the build red?"})
    stream.save(tmp_path / "state.json")

    [record] = model.stream(state=tmp_path / "state.json").push({"speaker": "raj", "text": "yes"})

    assert (record.id, record.parent, record.thread) == ("1", "0", "0")


def test_flush_can_leave_the_messages_that_came_lately(hashing, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr("unbraid.live.stream.time", clock)
    monkeypatch.setattr("unbraid.live.channel.time", clock)
    stream, messages = hashing.stream(), chat(7)
    for now, message in zip([0, 8], messages, strict=False):  # noqa: B007
        stream.push(message)

    now = 10
    assert [record.id for record in stream.flush(older_than=5)] == ["m0"]
    assert [record.id for record in stream.extend(messages[2:])] == ["m1", "m2", "m3"]


def test_a_restart_after_a_long_run_of_system_lines_changes_nothing(hashing):
    joins = [Message("", f"guest{n} has joined", f"j{n}", kind="system") for n in range(2500)]
    messages = [*chat(40)[:20], *joins, *chat(40)[20:]]
    stream = hashing.stream()

    records = stream.extend(messages[:-18])
    stream = hashing.stream(state=stream.state())
    records += stream.extend(messages[-18:]) + stream.flush()

    assert records == list(hashing.disentangle(messages))


def test_threads_outlive_the_index_of_ids(hashing, monkeypatch):
    monkeypatch.setattr("unbraid.live.channel.MARK_REACH", 4)
    messages = chat(400)
    stream = hashing.stream()

    assert pushed(stream, messages) + stream.flush() == list(hashing.disentangle(messages))


def test_a_mark_holds_within_reach_and_is_left_to_the_model_beyond(hashing, monkeypatch):
    monkeypatch.setattr("unbraid.live.channel.MARK_REACH", 100)
    stream = hashing.stream(lookahead=0)
    pushed(stream, chat(504))

    [near] = stream.push(Message("ana", "about that", reply_to="m404"))
    [far] = stream.push(Message("raj", "and that", reply_to="m7"))

    assert (near.parent, near.source) == ("m404", "export")
    assert (far.reply_to, far.source) == ("m7", "model")


def stranger(n, kind):
    """A message from someone new, who marks a reply or a thread now and then."""
    marks = [{}, {"reply_to": f"x{n - 3}"}, {"export_thread": f"x{n}"}][n % 3]
    return Message(f"user{n}", f"user{n - 1}: word{n}", f"x{n}", kind=kind, **marks)


@pytest.mark.parametrize("kind", ["message", "system"])
@pytest.mark.parametrize("name", ["time-gap", "default"])
def test_memory_stays_flat_over_ever_new_speakers(name, kind, monkeypatch):
    monkeypatch.setattr("unbraid.live.channel.MARK_REACH", 400)
    # The caches of words and names are bounded too, but would take far longer to fill.
    monkeypatch.setattr("unbraid.scorers.default.features.lexicon._CACHED", 200)
    stream, objects = unbraid.load(name).stream(), []
    for start in range(0, 12_000, 1200):
        stream.extend(stranger(n, kind) for n in range(start, start + 1200))
        if start in (3600, 10_800):
            is_bot.cache_clear()
            gc.collect()
            objects.append(sys.getallocatedblocks())

    # A leak of one object for each message would add 7,200.
    assert objects[1] - objects[0] < 2000


@settings(max_examples=4)
@given(seed=st.integers(0, 999), cuts=cuts)
def test_the_default_model_streams_as_it_splits(seed, cuts):
    model, messages = unbraid.load(), chat(1650, seed=seed, marks=seed % 2)
    stream = model.stream()
    records = stream.extend(messages[:1500])
    stream = model.stream(state=json.loads(json.dumps(stream.state())))
    for start, stop in pairwise(cuts):
        records += stream.extend(messages[1500 + start : 1500 + stop])
    records += stream.flush()

    whole = list(model.disentangle(messages))
    assert [(r.id, r.parent, r.thread, r.mentions) for r in records] == [
        (r.id, r.parent, r.thread, r.mentions) for r in whole
    ]
    assert [r.confidence for r in records] == pytest.approx([r.confidence for r in whole], abs=2e-4)


def test_what_needs_the_whole_log_is_refused(hashing):
    whole_logs_only = SimpleNamespace(score=lambda messages, first=0: iter(()))
    with pytest.raises(UnbraidError, match="matching decoder needs the whole log"):
        hashing.stream(decoder="matching")
    with pytest.raises(UnbraidError, match="vote ensemble needs the whole log"):
        unbraid.load(["previous", "time-gap"], ensemble="vote").stream()
    with pytest.raises(UnbraidError, match="scores whole logs"):
        unbraid.Model(whole_logs_only, "papers").stream()
    with pytest.raises(UnbraidError, match="0 or more"):
        hashing.stream(lookahead=-1)


def test_another_model_takes_over_the_threads_with_a_warning():
    stream = unbraid.load("time-gap").stream()
    stream.push(Message("ana", "is the build red?", "a"))

    with pytest.warns(UnbraidWarning, match="another model"):
        stream = unbraid.load("previous").stream(state=stream.state())

    assert stream.push(Message("raj", "yes"))[0].thread == "a"


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"tail"', '"tale"'), "damaged"),
        (lambda text: text.replace('"format_version":1', '"format_version":9'), "Upgrade"),
    ],
)
def test_a_damaged_state_gives_a_clear_error(hashing, tmp_path, damage, complaint):
    path, stream = tmp_path / "state.json", hashing.stream()
    stream.extend(chat(20))
    stream.save(path)
    path.write_text(damage(path.read_text()))

    with pytest.raises(UnbraidError, match=rf"state\.json: .*{complaint}"):
        hashing.stream(state=path)


def test_a_repeated_id_is_renamed_as_in_a_file(hashing):
    messages = chat(12)
    messages[5], messages[9] = messages[5]._replace(id="m4"), messages[9]._replace(reply_to="m4")
    stream = hashing.stream()

    with pytest.warns(UnbraidWarning, match="m4~2"):
        assert pushed(stream, messages) + stream.flush() == list(hashing.disentangle(messages))


def test_a_bad_message_is_refused_and_leaves_the_stream_as_it_was(hashing):
    stream = hashing.stream(lookahead=0)

    with pytest.raises(UnbraidError, match="no text"):
        stream.extend([{"speaker": "ana", "text": "hello"}, {"speaker": "raj"}])

    assert [record.id for record in stream.push({"speaker": "ana", "text": "hello"})] == ["0"]


def test_a_reply_to_itself_is_reported(hashing):
    stream = hashing.stream(lookahead=0)

    with pytest.warns(UnbraidWarning, match="a reply to itself"):
        [record] = stream.push({"speaker": "ana", "text": "hi", "id": "1", "reply_to": "1"})

    assert record.parent is None
