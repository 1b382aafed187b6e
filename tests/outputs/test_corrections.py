"""A corrections file reaches every output, from a log and from saved results alike."""

import json
import random
import warnings

import pytest
from invented_chat import chat, help_chat
from made_up import CHAT, jsonl, loaded, records, row

import unbraid
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers.labels import read_labels

# With the model `previous`, each of these is a reply to the one before.
TEXTS = ["wifi drops?", "how do I list ports?", "which card", "try ss", "an Intel", "thanks"]
MESSAGES = [
    {"channel": "help", "id": f"m{at}", "speaker": name, "text": text, "time": f"09:0{at}:00"}
    for at, (name, text) in enumerate(zip("ana raj lee mia ana raj".split(), TEXTS, strict=True))
]


@pytest.fixture
def corrections(tmp_path):
    """Write rows, given as `id=fields`, to a file."""

    def written(*rows, channel="help", **by_id):
        path = tmp_path / "corrections.jsonl"
        named = [{"id": id_, **fields} for id_, fields in by_id.items()]
        path.write_bytes(jsonl({"channel": channel} | each for each in [*rows, *named]))
        return path

    return written


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_bytes(jsonl(MESSAGES))
    return path


@pytest.fixture(params=["a log", "saved results", "a stream"])
def split(request, tmp_path):
    """Return records by id, with the corrections applied in each of the ways that there are."""

    def by_id(path, messages=MESSAGES):
        model = unbraid.load("previous")
        if request.param == "a log":
            found = model.disentangle(messages, corrections=path)
        elif request.param == "a stream":
            stream = model.stream(corrections=path)
            found = [*stream.extend(messages), *stream.flush()]
        else:
            model.disentangle(messages).write(tmp_path / "saved.jsonl")
            found = unbraid.read_results(tmp_path / "saved.jsonl", corrections=path)
        return {record.id: record for record in found}

    return by_id


def column(found, name):
    return " ".join(record[name] or "-" for record in found.values())


def test_a_corrected_parent_moves_the_replies_below_it_and_null_opens_a_thread(split, corrections):
    found = split(corrections(m1={"gold_parent": None}, m4={"gold_parent": "m0"}))

    assert column(found, "parent") == "- - m1 m2 m0 m4"
    assert column(found, "thread") == column(found, "topic") == "m0 m1 m1 m1 m0 m0"
    assert column(found, "source") == "model correction model model correction model"
    assert found["m4"].confidence == 1


def test_a_correction_overrides_the_exports_marks(split, corrections):
    marks = [{"export_thread": "m0"}] * 3 + [{}, {"reply_to": "m3"}, {}]
    messages = [message | mark for message, mark in zip(MESSAGES, marks, strict=True)]

    found = split(corrections(m2={"gold_parent": None}, m4={"gold_parent": "m1"}), messages)

    assert column(found, "thread") == "m0 m0 m2 m2 m0 m0"
    assert (found["m4"].parent, found["m4"].reply_to) == ("m1", "m3")


def test_a_marked_thread_follows_its_first_message_and_the_replies_follow_one_that_left(
    corrections,
):
    messages = [*MESSAGES[:2], *(message | {"export_thread": "m2"} for message in MESSAGES[2:])]
    path = corrections(m2={"gold_parent": "m0"}, m4={"gold_parent": None})

    found = {r.id: r for r in unbraid.disentangle(messages, model="previous", corrections=path)}

    assert column(found, "thread") == "m0 m0 m0 m0 m4 m4"


def test_a_topic_is_started_and_rejoined_within_a_thread(split, corrections):
    found = split(corrections(m2={"gold_topic": "m2"}, m4={"gold_topic": "m0"}))

    assert column(found, "topic") == "m0 m0 m2 m2 m0 m0"
    assert column(found, "parent") == "- m0 m1 m2 m3 m4"
    assert "correction" not in column(found, "source")


def test_the_message_that_a_row_names_as_its_topic_starts_one(split, corrections):
    assert column(split(corrections(m4={"gold_topic": "m2"})), "topic") == "m0 m0 m2 m2 m2 m2"


def test_merging_into_a_topic_of_another_thread_links_the_two(split, corrections):
    found = split(corrections(m2={"gold_parent": None}, m4={"gold_topic": "m0"}))

    assert column(found, "topic") == column(found, "thread") == "m0 m0 m2 m2 m0 m0"
    assert (found["m4"].parent, found["m4"].source) == ("m0", "correction")


def test_a_parent_wins_over_a_topic_in_another_thread(split, corrections):
    path = corrections(m2={"gold_parent": None}, m4={"gold_parent": "m3", "gold_topic": "m0"})

    with pytest.warns(UnbraidWarning, match=r"jsonl:2: .*the parent decides the topic"):
        assert column(split(path), "topic") == "m0 m0 m2 m2 m2 m2"


@pytest.mark.parametrize("field", ["gold_parent", "gold_topic"])
@pytest.mark.parametrize("target", ["m5", "gone"])
def test_a_field_that_names_no_earlier_message_is_left_to_the_model(
    split, corrections, field, target
):
    path = corrections(m1={"gold_parent": None}, m3={field: target})

    with pytest.warns(UnbraidWarning, match=rf"jsonl:2: the {field} of message m3 is {target},"):
        assert column(split(path), "topic") == "m0 m1 m1 m1 m1 m1"


@pytest.mark.parametrize("command", ["split", "follow"])
def test_a_row_for_a_missing_message_is_named_and_the_rest_apply(run, log, corrections, command):
    path = corrections(m1={"gold_parent": None}, gone={"gold_parent": "m0"})

    done = run(command, "-", "--model", "previous", "--corrections", path, input=log.read_bytes())

    assert "corrections.jsonl:2:" in done.stderr and "no message gone" in done.stderr
    assert json.loads(done.stdout.splitlines()[1])["source"] == "correction"


def test_a_row_that_is_not_applied_starts_no_topic(log, corrections):
    rows = {"gone": {"gold_topic": "m2"}, "m4": {"gold_topic": "m3", "time": "17:30:00"}}
    path = corrections(m1={"gold_request": True}, **rows)

    with pytest.warns(UnbraidWarning, match="not applied"):
        result = unbraid.disentangle(log, model="previous", corrections=path)

    assert {record.topic for record in result} == {"m0"}


def test_a_file_for_another_log_is_refused(log, corrections):
    with pytest.raises(InputError, match=r"no channel dev.*The log has help.*No row"):
        unbraid.disentangle(log, corrections=corrections(m1={"gold_parent": None}, channel="dev"))
    with pytest.raises(InputError, match=r"sent at 17:30, but message m1 .* at 09:01"):
        unbraid.read(log, corrections=corrections(m1={"gold_parent": None, "time": "17:30:00"}))


def test_a_longer_export_under_another_name_is_known_by_its_times(corrections, tmp_path):
    path = corrections({"id": 1, "gold_parent": None, "time": "09:01:00"}, channel="march")
    log = tmp_path / "april.txt"
    log.write_text("".join(f"[09:0{at}] <n{at}> hello\n" for at in range(4)))

    result = unbraid.disentangle(log, model="previous", corrections=path)

    assert [record.thread for record in result] == ["0", "1", "1", "1"]


def test_rows_for_channels_that_were_not_asked_for_draw_no_warning(run, log, corrections):
    path = corrections({"channel": "dev", "id": "x", "gold_parent": None})

    done = run("split", log, "--channel", "help", "--corrections", path)

    assert done.exit_code == 0 and "corrections" not in done.stderr


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_a_file_as_people_type_it_is_read(split, tmp_path, encoding, end):
    lines = [
        '{"id": "m0", "context": true, "gold_parent": "m5", "text": "a full row"}',
        "",
        '{"ID": "m2", "Gold_Parent": "m1", "note": "replaced by the next line"}',
        '{"id": "m2", "gold_parent": ""}',
    ]
    path = tmp_path / "typed.jsonl"
    path.write_bytes(end.join(lines).encode(encoding))

    assert column(split(path), "thread") == "m0 m0 m2 m2 m2 m2"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("m1,m0", "not valid JSON"),
        ("[", "runs over several lines"),
        ('["m1"]', "not a JSON object"),
        ('{"gold_parent": "m0"}', "has no id"),
        ('{"id": "m1", "gold_parnet": "m0"}', "the nearest is gold_parent"),
        ('{"id": "m1", "parent": "m0"}', "is called gold_parent"),
        ('{"id": "m1", "gold_request": "perhaps"}', "true or false"),
        ('{"id": "m1", "gold_parent": ["m0", "m1"]}', "the id of one message"),
    ],
)
def test_a_bad_line_gets_one_message(run, log, tmp_path, line, words):
    (tmp_path / "bad.jsonl").write_text(f"\n{line}\n")

    done = run("split", log, "--corrections", tmp_path / "bad.jsonl")

    assert done.exit_code != 0 and "bad.jsonl:2:" in done.stderr and words in done.stderr


def test_the_corrections_are_never_overwritten(run, log, corrections):
    path = corrections(m1={"gold_parent": None})
    before = path.read_bytes()

    assert run("split", log, "--corrections", path, "-o", path).exit_code != 0
    assert path.read_bytes() == before


def random_rows(messages, seed):
    rng, rows = random.Random(seed), []
    for at in sorted(rng.sample(range(1, len(messages)), len(messages) // 6)):
        earlier = rng.choice([None, *(messages[rng.randrange(at)].id for _ in range(3))])
        field = rng.choice(["gold_parent", "gold_parent", "gold_topic"])
        value = earlier or (messages[at].id if field == "gold_topic" else None)
        rows.append({"id": messages[at].id, field: value})
    return rows


def test_a_stream_that_is_restarted_gives_the_links_of_a_whole_log(corrections):
    messages = chat(400, channel="help")
    path, model = corrections(*random_rows(messages, 1)), unbraid.load()

    first = model.stream(corrections=path)
    streamed = first.extend(messages[:250])
    second = model.stream(corrections=path, state=first.state())
    streamed += [*second.extend(messages[250:]), *second.flush()]

    assert streamed == list(model.disentangle(messages, corrections=path))


def test_confirming_links_changes_nothing_else(corrections):
    messages = help_chat(300)
    before = unbraid.disentangle(messages)
    doubtful = sorted(before, key=lambda record: record.confidence)[:30]

    path = corrections(*({"id": each.id, "gold_parent": each.parent} for each in doubtful))
    after = unbraid.disentangle(messages, corrections=path)

    confirmed = {"confidence": 1.0, "source": "correction"}
    for old, new in zip(before, after, strict=True):
        said = {"correction": {"gold_parent": old.parent}}
        assert dict(new) == dict(old) | (confirmed | said if old in doubtful else {})
    assert list(map(dict, after.questions())) == list(map(dict, before.questions()))


@pytest.mark.parametrize("seed", range(3))
def test_marking_requests_changes_no_other_request(corrections, seed):
    messages, rng = help_chat(300, seed=seed), random.Random(seed)
    # With a number of its own, no request repeats another.
    messages = [each._replace(text=f"{each.text} {each.id}") for each in messages]
    before = {each.id: dict(each) for each in unbraid.disentangle(messages).questions()}
    marks = {id_: {"gold_request": False} for id_ in rng.sample(sorted(before), 5)}
    marks |= {id_: {"gold_solves": id_} for id_ in rng.sample(sorted(before), 5)}
    marks |= {each.id: {"gold_request": True} for each in rng.sample(messages, 30)}

    after = unbraid.disentangle(messages, corrections=corrections(**marks)).questions()

    def others(questions):
        return [each | {"too_recent": None} for each in questions if each["id"] not in marks]

    assert others(map(dict, after)) == others(before.values())


@pytest.mark.parametrize("seed", range(3))
def test_any_corrections_leave_each_topic_within_one_thread(split, corrections, seed):
    messages = chat(200, channel="help", seed=seed, marks=True)
    rows = random_rows(messages, seed)

    found = split(corrections(*rows), messages)

    for record in found.values():
        assert found[record.topic].topic == record.topic
        assert found[record.topic].thread == record.thread
        assert record.thread == (found[record.parent].thread if record.parent else record.id)
    assert all(found[r["id"]].parent == r["gold_parent"] for r in rows if "gold_parent" in r)


def with_heads(rows):
    """Give `CHAT` the probabilities that a model with heads would."""
    roles = {"request": (0, 1, 7), "answer": (2, 4), "solution": (6,)}
    return [
        each
        | {f"{role}_probability": 0.9 if at in where else 0.01 for role, where in roles.items()}
        for at, each in enumerate(rows)
    ]


@pytest.fixture(params=["rules", "heads"])
def questions(request, corrections, tmp_path):
    """Return `CHAT`'s questions as (open, answers) by id, after saving and reading it again."""

    def corrected(rows):
        saved = tmp_path / "saved.jsonl"
        loaded(records(with_heads(CHAT) if request.param == "heads" else CHAT)).write(saved)
        path = corrections(*({"id": id_, **fields} for id_, fields in rows.items()))
        unbraid.read_results(saved, corrections=path).write(tmp_path / "again.jsonl")
        found = unbraid.read_results(tmp_path / "again.jsonl").questions()
        assert all((each.waiting > 0.5) == each.is_open for each in found)
        return {each.id: (each.is_open, list(each.answers)) for each in found}

    return corrected


UNCORRECTED = {"0": (False, ["2"]), "1": (False, ["4"]), "7": (True, [])}


@pytest.mark.parametrize(
    ("rows", "changes"),
    [
        ({7: {"gold_request": False}}, {"7": None}),
        ({8: {"gold_request": True}}, {"8": (True, [])}),
        ({5: {"gold_request": True}}, {"5": (True, [])}),
        ({7: {"gold_solves": 7}}, {"7": (False, [])}),
        ({2: {"gold_answers": None}}, {"0": (True, [])}),
        ({8: {"gold_answers": 7}}, {"7": (False, ["8"])}),
        ({6: {"gold_answers": 5}}, {"5": (False, ["6"])}),
        ({4: {"gold_answers": None}}, {"1": (False, [])}),
        ({4: {"gold_answers": None}, 6: {"gold_solves": None}}, {"1": (True, [])}),
        ({4: {"gold_answers": None}, 1: {"gold_solves": None}}, {"1": (True, [])}),
        ({2: {"gold_answers": None}, 5: {"gold_solves": 0}}, {"0": (False, [])}),
    ],
    ids=str,
)
def test_requests_answers_and_solutions_reach_the_questions(questions, rows, changes):
    expected = {id_: outcome for id_, outcome in (UNCORRECTED | changes).items() if outcome}

    assert questions(rows) == expected


def test_a_request_over_several_messages_is_dismissed_by_its_first(corrections, tmp_path):
    rows = [
        row("ana", "my wifi drops", request_probability=0.8),
        row("ana", "any ideas?", 0, request_probability=0.7),
    ]
    (tmp_path / "saved.jsonl").write_bytes(jsonl(records(rows)))
    path = corrections({"id": 0, "gold_request": False})

    assert unbraid.read_results(tmp_path / "saved.jsonl", corrections=path).questions() == ()


def test_labels_in_the_corpus_form_come_back_as_they_were_given(corpus):
    path = corpus / "modern" / "dev" / "discord-bot-0.jsonl"
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    labelled = {each["id"]: each for each in rows if not each.get("context")}

    with warnings.catch_warnings(action="error"):
        result = unbraid.disentangle(path, model="previous", corrections=path)

    links = {r.id: (r.parent, r.topic) for r in result if r.id in labelled}
    assert links == {id_: (r["gold_parent"], r["gold_topic"]) for id_, r in labelled.items()}
    found = {q.id: q for q in result.questions() if q.id in labelled}
    assert found.keys() == {id_ for id_, each in labelled.items() if each["gold_request"]}
    for id_, question in found.items():
        assert list(question.answers) == [
            i for i, r in labelled.items() if r["gold_answers"] == id_
        ]
        assert question.solved == any(each["gold_solves"] == id_ for each in labelled.values())


@pytest.mark.parametrize("command", ["split", "questions", "chunks", "report", "faq"])
def test_each_command_takes_the_file(run, saved, corrections, command):
    path = corrections({"id": 8, "gold_parent": 7, "gold_answers": 7})

    plain, corrected = run(command, saved), run(command, saved, "--corrections", path)

    assert corrected.exit_code == 0 and corrected.stdout != plain.stdout


def test_the_file_is_labels_and_the_other_messages_are_context(log, corrections):
    path = corrections(
        m2={"gold_parent": "m0"}, m3={"gold_answers": "m1"}, m4={"gold_parent": "m3"}
    )

    (labels,) = read_labels([log], corrections=path)

    assert len(labels.messages) == 6 and labels.parents == {"m2": ("m0",), "m4": ("m3",)}
    assert labels.roles.answers == {"m3": "m1"} and not labels.roles.requests


def test_eval_scores_the_model_on_the_corrected_messages_alone(run, log, corrections):
    path = corrections(m2={"gold_parent": "m0"}, m4={"gold_parent": "m3"})

    done = run("eval", log, "--model", "previous", "--corrections", path, "--json")

    assert json.loads(done.stdout)["link_f1"] == 50


def test_saved_predictions_may_cover_channels_without_a_correction(run, corrections, tmp_path):
    saved = tmp_path / "saved.jsonl"
    saved.write_bytes(jsonl(records(CHAT) + records(CHAT, channel="dev")))
    path = corrections({"id": 2, "gold_parent": 0}, {"id": 5, "gold_parent": 0})

    done = run("eval", saved, "--pred", saved, "--corrections", path, "--json")

    assert json.loads(done.stdout)["link_f1"] == 50


def test_an_empty_file_changes_nothing_and_is_no_labels(run, log, corrections):
    path = corrections()

    assert run("split", log, "--corrections", path).stdout == run("split", log).stdout
    assert "no row has a gold_ field" in run("eval", log, "--corrections", path).stderr
