"""A request that is cross-posted, asked again or answered in its thread is listed once."""

import random
from datetime import datetime, timedelta

import pytest
from discord_exports import id_at, said, save_json, stand_in
from invented_chat import help_chat
from made_up import loaded, records, row
from serving import bytes_on_disk, client_of, load_into, ok, opened_store

import unbraid
from unbraid.archive.loading import load_log
from unbraid.requests import whole_log
from unbraid.requests.live import LiveRequests
from unbraid.requests.repeats import are_alike

TEXT = "how do I flash the bootloader over USB?"
DAY = 24 * 60


def at(minute, speaker, text, parent=None, *, asks=0.0, answers=0.0, solves=0.0, **fields):
    time = f"{(datetime(2031, 3, 1) + timedelta(minutes=minute)).isoformat()}Z"
    roles = {"answer_probability": answers, "solution_probability": solves}
    return row(speaker, text, parent, time=time, request_probability=asks, **roles, **fields)


def asked(minute, speaker="ana", text=TEXT, **fields):
    return at(minute, speaker, text, asks=0.9, **fields)


def answer(minute, parent):
    return at(minute, "lee", "hold the boot button", parent, answers=0.9)


def chat(**channels):
    return loaded([r for name, rows in channels.items() for r in records(rows, channel=name)])


def listed(**channels):
    return [(each.channel, each.id, each.status) for each in chat(**channels).questions()]


@pytest.mark.parametrize(
    ("other", "is_alike"),
    [
        ("Hi all! Still wondering how to flash the bootloader over usb, anyone?", True),
        ("how do I flash the bootloader over USB on a Mac?", True),
        ("how do I erase the bootloader over USB?", False),
        ("how do I flash the bootloader over BLE?", False),
        ("the bootloader?", False),
    ],
)
def test_only_much_the_same_words_are_the_same_request(other, is_alike):
    assert are_alike(TEXT, other) is is_alike


def test_another_number_makes_another_request():
    text = "why does the nightly build for board {} fail at link time with missing radio symbols"

    assert not are_alike(text.format("v3"), text.format("v4"))


def test_an_answer_to_a_cross_post_closes_the_first():
    [question] = chat(help=[asked(0)], dev=[asked(2), answer(10, 0)]).questions()

    assert (question.channel, question.status, question.wait_seconds) == ("help", "answered", 600)
    assert [(each["channel"], each["id"]) for each in question["also_asked"]] == [("dev", "0")]
    assert [(each["channel"], each["id"]) for each in question["replies"]] == [("dev", "1")]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([asked(0), asked(2 * DAY)], ["open"]),
        ([asked(0), asked(2 * DAY), answer(3 * DAY, 0)], ["answered"]),
        ([asked(0), asked(2 * DAY), answer(3 * DAY, 1)], ["answered"]),
        ([asked(0), answer(5, 0), asked(DAY)], ["answered", "open"]),
        ([asked(0), asked(DAY), answer(DAY + 5, 1), asked(3 * DAY)], ["answered", "open"]),
        ([asked(0), asked(9 * DAY)], ["open", "open"]),
        ([asked(0), asked(1, "raj")], ["open", "open"]),
        ([asked(0), asked(1, correction={"gold_request": True})], ["open", "open"]),
        ([asked(0, correction={"gold_solves": "0"}), asked(1), asked(DAY)], ["handled", "open"]),
        ([asked(0, correction={"gold_request": False}), asked(1)], []),
    ],
)
def test_asking_again_is_one_request_until_it_is_closed(rows, expected):
    assert [status for *_, status in listed(help=rows)] == expected


def thread(minute, starter, *replies, asks=0.0):
    title = at(minute, "", "a title", asks=asks, reply_to=starter, id=id_at(minute + 0.5))
    return [each | {"channel_category": "help"} for each in (title, *replies)]


@pytest.mark.parametrize("asks", [0.0, 0.9])
def test_a_thread_settles_its_request_although_it_has_only_the_title(asks):
    thanks = at(9, "ana", "that worked", 1, solves=0.9)
    opened = thread(5, id_at(0), answer(6, 0), thanks, asks=asks)

    assert listed(wifi=opened, help=[asked(0, id=id_at(0))]) == [("help", id_at(0), "solved")]
    assert len(listed(wifi=opened)) == bool(asks)


@pytest.mark.parametrize("seed", range(4))
def test_a_stream_and_a_long_log_agree_in_any_order_of_channels(seed, monkeypatch):
    rng, channels = random.Random(seed), {}
    for number, name in enumerate("abc"):
        minutes = sorted(rng.sample(range(number, 12 * DAY, 3), 40))
        rows = channels[name] = []
        for minute in minutes:
            if rows and rng.random() < 0.25:
                rows.append(answer(minute, rng.randrange(len(rows))))
            else:
                text = rng.choice([TEXT, "where are the backups kept?"])
                rows.append(asked(minute, rng.choice(["ana", "raj"]), text, id=id_at(minute)))
                if rng.random() < 0.2:
                    replies = [answer(minute + 900, 0)] * rng.randrange(2)
                    asks = rng.random()
                    channels[f"t{minute}"] = thread(minute, id_at(minute), *replies, asks=asks)
    result, live = chat(**channels), LiveRequests({})
    waiting = [[r for r in result if r.channel == name] for name in channels]
    while waiting := [each for each in waiting if each]:
        live.add(rng.choice(waiting).pop(0))

    expected = result.questions()
    monkeypatch.setattr(whole_log, "_HELD", 0)

    assert sum(len(each.also_asked) for each in expected) > 20
    assert result.questions() == expected
    assert {(q.channel, q.id): q for q in live.questions()} == {
        (q.channel, q.id): q for q in expected
    }


def served(client):
    found = ok(client.get("/v1/questions", params={"limit": 1000}))["questions"]
    return {(each["channel"], each["id"]): each for each in found}


def test_the_server_agrees_with_the_file_across_channels(tmp_path):
    messages = [*help_chat(90, seed=1), *help_chat(90, seed=2, channel="dev")]
    result = unbraid.disentangle(messages)
    result.write(tmp_path / "chat.jsonl")

    with opened_store(tmp_path / "chat.db", "default") as store, client_of(store) as client:
        load_into(store, tmp_path / "chat.jsonl")
        found = served(client)

    assert any(copy.channel != q.channel for q in result.questions() for copy in q.also_asked)
    assert len(found) == len(result.questions())
    assert all(dict(q).items() <= found[q.channel, q.id].items() for q in result.questions())


@pytest.mark.parametrize("order", [1, -1])
def test_a_thread_from_another_export_answers_its_request(tmp_path, order):
    asking = [said(1, "ana", "my wifi drops after suspend, how do I fix it?")]
    fix = said(3, "lee", "turn off power saving with iw dev wlan0 set power_save off")
    paths = [
        save_json(tmp_path, "help", "9" * 18, asking),
        save_json(tmp_path, "wifi drops", id_at(1), [stand_in(2, "lee", 1), fix], thread=True),
    ]

    with opened_store(tmp_path / "chat.db", "default") as store, client_of(store) as client:
        for path in paths[::order]:
            load_into(store, path)
        [before] = served(client).values()
        status = f"/v1/channels/help/questions/{id_at(1)}/status"
        after = ok(client.put(status, json={"status": "reopened"}))

    assert (before["channel"], before["answers"]) == ("help", [id_at(3)])
    assert after["status"] == "open"
    assert [q.answers for q in unbraid.disentangle(paths).questions()] == [(id_at(3),)]


def test_editing_or_deleting_a_message_reaches_the_copy_in_its_thread(tmp_path):
    save_json(tmp_path, "help", "9" * 18, [said(1, "ana", "my password is swordfish")])
    save_json(tmp_path, "wifi", id_at(1), [stand_in(2, "lee", 1)], thread=True)
    (database := tmp_path / "archive" / "chat.db").parent.mkdir()
    log, message = unbraid.read(tmp_path), f"/v1/channels/help/messages/{id_at(1)}"

    with opened_store(database, "default") as store, client_of(store) as client:
        load_log(store, log)
        ok(client.patch(message, json={"text": "it is marlin"}))
        assert store.records("wifi", None, 1)[0].text == "wifi\nit is marlin"
        ok(client.delete(message))

        assert not any(word in bytes_on_disk(database) for word in (b"swordfish", b"marlin"))


@pytest.fixture
def exports(tmp_path):
    """Give the paths of a channel whose first message has a text, and of the thread on it."""

    def saved(text, end):
        (folder := tmp_path / str(end)).mkdir()
        thread = [stand_in(2, "lee", 1), said(end + 100, "lee", "oh")]
        return (
            save_json(folder, "help", "9" * 18, [said(1, "ana", text), said(end, "mia", "hi")]),
            save_json(folder, "wifi", id_at(1), thread, thread=True),
        )

    return saved


def test_the_copy_in_a_thread_follows_exports_that_have_only_one_of_the_two(tmp_path, exports):
    first, second = exports("my password is swordfish", 5), exports("it is marlin", 9)

    with opened_store(tmp_path / "chat.db", "default") as store:
        load_log(store, unbraid.read(first))
        for later in (second[0], second[1], first):
            load_log(store, unbraid.read(later))
            assert store.records("wifi", None, 1)[0].text == "wifi\nit is marlin"


def test_a_thread_does_not_bring_back_the_deleted_message_that_it_is_on(tmp_path, exports):
    paths = exports("my password is swordfish", 5)
    (database := tmp_path / "archive" / "chat.db").parent.mkdir()

    with opened_store(database, "default") as store:
        load_log(store, unbraid.read(paths[0]))
        store.delete("help", id_at(1))
        load_log(store, unbraid.read(paths))

        assert store.records("wifi", None, 1)[0].text == "[deleted]"
        assert b"swordfish" not in bytes_on_disk(database)
