"""Files that repeat part of one channel, in formats that have no ids for it."""

import json

import pytest
from click.testing import CliRunner
from invented_chat import as_irc, as_json, as_whatsapp, chat, without_times
from live_scorers import ByWords
from serving import load_into

import unbraid
from unbraid.cli import main

SPOKEN = [each for each in chat(90, channel="help") if each.kind == "message"]
TEXTS = [each.text for each in SPOKEN]


def texts_by_channel(*paths):
    return [[m.text for m in channel.messages] for channel in unbraid.read(list(paths)).channels]


@pytest.mark.parametrize("write", [as_whatsapp, as_irc, without_times])
@pytest.mark.parametrize(
    "names",
    ["a/help b/help c/help", "help help(1) help(2)", "may june july"],
)
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_each_message_is_read_once_and_in_order(tmp_path, write, names, step):
    paths = [tmp_path / f"{name}.txt" for name in names.split()]
    for path, part in zip(paths, (SPOKEN[:40], SPOKEN[20:60], SPOKEN[30:]), strict=True):
        path.parent.mkdir(exist_ok=True)
        write(path, part)

    assert texts_by_channel(*paths[::step]) == [TEXTS]


def test_exports_that_are_named_by_their_day_are_read_once_too(tmp_path):
    as_whatsapp(tmp_path / "help-2031-03-01.txt", SPOKEN[:40])
    as_whatsapp(tmp_path / "help-2031-03-02.txt", SPOKEN)

    assert texts_by_channel(tmp_path) == [TEXTS]


def test_channels_that_share_an_announcement_stay_apart(tmp_path):
    other = [each for each in chat(90, seed=1) if each.kind == "message"]
    both = sorted([*other, *SPOKEN[:2], SPOKEN[40], SPOKEN[60]], key=lambda each: each.time)

    found = texts_by_channel(
        as_whatsapp(tmp_path / "help.txt", SPOKEN), as_whatsapp(tmp_path / "news.txt", both)
    )

    assert found == [TEXTS, [each.text for each in both]]


@pytest.mark.parametrize("write", [as_whatsapp, as_json])
def test_the_export_that_ends_last_gives_the_text_whichever_is_named_last(tmp_path, write):
    edited = [*SPOKEN[10:15], SPOKEN[15]._replace(text="edited"), *SPOKEN[16:]]
    old, new = write(tmp_path / "old.txt", SPOKEN[:30]), write(tmp_path / "new.txt", edited)

    for paths in ((old, new), (new, old)):
        assert texts_by_channel(*paths) == [[*TEXTS[:15], "edited", *TEXTS[16:]]]


@pytest.mark.parametrize("write", [as_whatsapp, as_json])
@pytest.mark.parametrize("start", [20, 40], ids=["overlapping", "following"])
@pytest.mark.parametrize("later_is_saved", [False, True])
def test_saved_results_and_what_came_next_are_one_channel(tmp_path, write, start, later_is_saved):
    def saved(path, name):
        unbraid.Model(ByWords(), "test").disentangle(path).write(tmp_path / name)
        return tmp_path / name

    old = saved(write(tmp_path / "help.txt", SPOKEN[:40]), "old.jsonl")
    new = write(tmp_path / "help.txt", SPOKEN[start:])
    new = saved(new, "new.jsonl") if later_is_saved else new

    done = CliRunner().invoke(main, ["split", str(old), str(new)])

    records = list(map(json.loads, done.stdout.splitlines()))
    assert [(each["channel"], each["text"]) for each in records] == [("help", t) for t in TEXTS]


def test_an_archive_beside_a_newer_export_keeps_its_marks(store, tmp_path):
    load_into(store, as_whatsapp(tmp_path / "help.txt", SPOKEN[:40]))
    request = unbraid.read_results(store.path).questions()[0].id
    store.mark("help", request, "handled")

    result = unbraid.disentangle([store.path, as_whatsapp(tmp_path / "help.txt", SPOKEN[30:])])

    assert [record.text for record in result] == TEXTS
    assert [each.id for each in result.questions() if each.status == "handled"] == [request]
