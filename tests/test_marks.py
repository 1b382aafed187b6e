"""Marked replies are facts: what the export says is kept, and the model infers the rest."""

import json
import tracemalloc
import warnings
from datetime import datetime, timedelta
from itertools import combinations

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from invented_chat import chat

from unbraid import Message, disentangle, load
from unbraid.cli import main
from unbraid.core.errors import UnbraidWarning
from unbraid.core.log import Channel, Log
from unbraid.readers.channels import store

SETTINGS = {
    "previous": {"model": "previous"},
    "time-gap": {"model": "time-gap"},
    "default": {},
    "thread-mass": {"decoder": "thread-mass"},
    "matching": {"decoder": "matching"},
    "union": {"model": ["default", "previous"], "ensemble": "union"},
}


@pytest.fixture(params=SETTINGS, scope="module")
def split(request):
    """Split messages in each way that there is, and return the records by id."""
    options = dict(SETTINGS[request.param])
    model = load(options.pop("model", "default"), ensemble=options.pop("ensemble", None))
    return lambda messages, **more: {
        r.id: r for r in model.disentangle(messages, **options, **more)
    }


def said(id_, speaker="ana", text="the printer is jammed again", *, minutes=0, **marks):
    time = (datetime(2031, 3, 1, 9) + timedelta(minutes=minutes)).isoformat()
    return Message(speaker, text, id_, time, **marks)


def test_a_marked_reply_is_kept_with_the_export_as_its_source(split):
    records = split([said("q"), *chat(300), said("a", "raj", "open the tray", reply_to="q")])

    reply = records["a"]
    assert (reply.parent, reply.thread, reply.source, reply.confidence) == ("q", "q", "export", 1)
    assert {r.source for r in records.values() if r.id != "a"} == {"model"}


@pytest.mark.parametrize("model", ["default", "time-gap"])
def test_marks_reach_a_week_and_ten_thousand_lines_back(model):
    later = [m._replace(time=said("", minutes=at).time) for at, m in enumerate(chat(10_100), 2)]
    messages = [
        said("q"),
        said("root", "lee", "who has the key?", minutes=1),
        said("early", "mia", "which key?", minutes=1, export_thread="root"),
        *later,
        said("a", "raj", minutes=10_200, reply_to="q"),
        said("late", "lee", "mia: the shed key", minutes=10_201, export_thread="root"),
    ]

    *_, reply, member = disentangle(messages, model=model)

    assert (reply.parent, reply.source) == ("q", "export")
    assert (member.thread, member.parent, member.source) == ("root", "early", "model")


def test_in_a_marked_thread_the_model_chooses_the_parent():
    def parent_of(text):
        messages = [
            said("root", "ana", "my printer is jammed, any idea?", export_thread="root"),
            said("raj", "raj", "ana: which model is it?", export_thread="root"),
            said("lee", "lee", "ana: did you try turning it off?", export_thread="root"),
            said("other", "mia", "lunch, anyone?"),
            said("last", "ana", text, minutes=1, export_thread="root"),
        ]
        return list(disentangle(messages))[-1].parent

    assert parent_of("raj: the model is an old laser one") == "raj"
    assert parent_of("lee: yes, turning it off did nothing") == "lee"


def test_a_thread_whose_root_is_missing_stays_together(split):
    members = [said(f"t{n}", f"user{n}", export_thread="gone") for n in range(3)]
    records = split([said("before"), members[0], *chat(200), *members[1:]])

    assert {records[m.id].thread for m in members} == {"t0"}
    assert records["t0"].parent is None
    assert records["t2"].parent in ("t0", "t1")


def test_two_marked_threads_never_merge(split):
    records = split(
        [
            said("a"),
            said("b", "raj", "ana: the printer is jammed for me too"),
            said("a1", "lee", "raj: same here", export_thread="a"),
            said("b1", "ana", "lee: is it?", export_thread="b"),
            said("b2", "lee", "ana: yes", export_thread="b", reply_to="a1"),
        ]
    )

    assert [r.thread for r in records.values()] == ["a", "b", "a", "b", "b"]


def test_a_reply_inside_a_marked_thread_is_kept(split):
    thread = [said(id_, id_, export_thread="a") for id_ in "abc"]
    last = split([*thread, said("d", export_thread="a", reply_to="b")])["d"]

    assert (last.parent, last.source) == ("b", "export")


def test_a_reply_to_an_absent_message_keeps_its_mark_and_gets_the_models_parent(split):
    question, answer = said("q"), said("a", "raj", "ana: open the tray", reply_to="gone")

    record = split([question, answer])["a"]

    assert (record.reply_to, record.parent, record.source) == ("gone", "q", "model")


@pytest.mark.parametrize(
    ("marks", "problem"),
    [
        ({"reply_to": "a"}, "a reply to itself"),
        ({"reply_to": "z"}, "a reply to the later message z"),
        ({"export_thread": "z"}, "part of a thread that the later message z opens"),
    ],
)
def test_a_mark_that_points_to_itself_or_forward_is_ignored_aloud(split, marks, problem):
    answer = said("a", "raj", "ana: open the tray")
    others = [said("q"), said("z", "ana", "raj: thanks, the tray was it")]
    unmarked = split([others[0], answer, others[1]])

    with pytest.warns(UnbraidWarning, match=f"message a is marked as {problem}"):
        records = split([others[0], answer._replace(**marks), others[1]])

    assert [(r.parent, r.source) for r in records.values()] == [
        (r.parent, "model") for r in unmarked.values()
    ]


def test_a_mark_never_reaches_into_another_channel():
    messages = [said("q", channel="x"), said("a", reply_to="q", channel="y")]

    assert [r.parent for r in disentangle(messages, model="previous")] == [None, None]


def test_a_reaction_joins_the_thread_of_its_message(split):
    records = split([said("q"), *chat(20), said("r", "raj", "👍", kind="reaction", reply_to="q")])

    assert (records["r"].parent, records["r"].source) == ("q", "export")


def test_the_model_knows_whom_the_export_says_a_message_addresses():
    messages = [
        said("q1", "Ana Lu", "how do I rotate a page?"),
        said("q2", "Raj K", "how do I export a file?"),
        said("by-id", "lee", "use the menu", mentions=("Ana Lu",)),
        said("by-name", "mia", "@Ana Lu there is a shortcut too"),
    ]

    records = list(disentangle(messages))

    assert [r.mentions for r in records[2:]] == [("Ana Lu",), ("Ana Lu",)]
    assert [r.thread for r in records[2:]] == ["q1", "q1"]


def test_the_model_knows_whom_a_marked_reply_addresses():
    def odds_that_ana_answers_it(target):
        messages = [
            said("ana", "ana", "how do I rotate a page?"),
            said("raj", "raj", "how do I export a file?"),
            said("tip", "lee", "use the menu at the top", reply_to=target),
            said("other", "mia", "is the forum down?"),
            said("last", "ana", "that worked, thanks"),
        ]
        return dict(list(disentangle(messages, candidates=5))[-1].candidates)["tip"]

    assert odds_that_ana_answers_it("ana") > odds_that_ana_answers_it("raj")


def test_the_model_knows_who_is_a_bot():
    def odds(bot):
        messages = [said("q", "ana", "!printers"), said("a", "helper", "See the manual.", bot=bot)]
        return list(disentangle(messages, candidates=2))[-1].candidates

    assert odds(bot=True) != odds(bot=False)


def test_hidden_marks_give_the_links_of_a_log_without_them(split):
    marked = chat(150, marks=True)
    bare = split([m._replace(reply_to=None, export_thread=None) for m in marked])

    hidden = split(marked, ignore_replies=True)

    assert [(r.parent, r.source) for r in hidden.values()] == [
        (r.parent, "model") for r in bare.values()
    ]
    assert [r.reply_to for r in hidden.values()] == [m.reply_to for m in marked]


@pytest.fixture
def export(tmp_path):
    """A table in which one of two marked replies answers the message just before it."""
    messages = [said("q"), said("a", "raj", reply_to="q"), said("b", "lee", reply_to="q")]
    path = tmp_path / "export.jsonl"
    path.write_text("".join(json.dumps(m._asdict()) + "\n" for m in messages))
    return str(path)


def test_the_command_hides_the_marks_when_asked(export):
    def parents(*options):
        run = CliRunner().invoke(main, ["split", export, "--model", "previous", *options])
        return [json.loads(line)["parent"] for line in run.stdout.splitlines()]

    assert parents() == [None, "q", "q"]
    assert parents("--ignore-replies") == [None, "q", "a"]


def test_eval_scores_the_model_against_the_hidden_marks_and_says_they_are_biased(export):
    run = CliRunner().invoke(main, ["eval", export, "--model", "previous", "--json"])

    assert json.loads(run.stdout)["link_r"] == 50
    assert "hard, biased sample" in run.stderr


MARK = st.none() | st.none() | st.integers(0, 11).map(str)


@settings(max_examples=40)
@given(st.lists(st.tuples(MARK, MARK, st.sampled_from(["message", "system"])), max_size=10))
def test_whatever_the_marks_their_threads_stay_whole_and_apart(split, rows):
    messages = [
        said(str(at), "ab"[at % 2], reply_to=reply, export_thread=thread, kind=kind)
        for at, (reply, thread, kind) in enumerate(rows)
    ]
    with warnings.catch_warnings(action="ignore"):
        records = list(split(messages).values())

    for r in records:
        assert r.parent is None or int(r.parent) < int(r.id)
        assert r.source == "model" or r.parent == r.reply_to
    members = [
        r for r in records if r.export_thread and not int(r.id) < int(r.export_thread) < len(rows)
    ]
    for one, other in combinations(members, 2):
        assert (one.thread == other.thread) == (one.export_thread == other.export_thread)


def test_hiding_marks_does_not_copy_a_spilled_channel_into_memory(monkeypatch):
    monkeypatch.setattr(store, "IN_MEMORY", 0)
    monkeypatch.setattr(store, "_CACHED_BLOCKS", 1)
    messages = (Message("ana", f"{n} " + "x" * 2000, str(n), reply_to="0") for n in range(20_000))
    log = Log((Channel("", store.Store(store.Spool(), messages)),), "jsonl")

    tracemalloc.start()
    disentangle(log, model="previous", ignore_replies=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    # The texts alone are 40 MB.
    assert peak < 25e6
