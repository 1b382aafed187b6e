import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from invented_chat import NAMES, chat
from tiny_encoder import save_encoder

import unbraid
from unbraid.cli import main
from unbraid.core.labels import Labels
from unbraid.core.progress import silent
from unbraid.core.scores import Scores
from unbraid.readers.labels import read_labels
from unbraid.scorers.default import DefaultScorer
from unbraid.scorers.default.features.extractor import feature_names
from unbraid.scorers.loading import load_scorer

torch = pytest.importorskip("torch", reason="needs the train extra")

from unbraid.scorers.default.training import trainer  # noqa: E402
from unbraid.scorers.default.training.calibration import calibrate  # noqa: E402
from unbraid.scorers.default.training.encoded_texts import encoded_texts, numbered  # noqa: E402
from unbraid.scorers.default.training.encoded_words import load_encoder  # noqa: E402
from unbraid.scorers.default.training.epochs import TrainingSet  # noqa: E402
from unbraid.scorers.default.training.examples import Examples  # noqa: E402
from unbraid.scorers.default.training.invented import invented  # noqa: E402
from unbraid.scorers.default.training.network import Network  # noqa: E402
from unbraid.scorers.default.training.options import Options  # noqa: E402
from unbraid.scorers.default.training.samples import Line, sample_of  # noqa: E402
from unbraid.scorers.default.training.targets import Targets  # noqa: E402
from unbraid.scorers.default.training.teaching import predict, taught  # noqa: E402
from unbraid.scorers.default.training.variation import varied  # noqa: E402
from unbraid.scorers.default.training.warm_start import with_features  # noqa: E402

RELEASED = Path(__file__).parent / "stored" / "v1" / "bundled" / "model"
EARLIER = Path(__file__).parent / "stored" / "v2" / "model"


def odd_room(path, *, seed=0, context=0, column="gold_parent"):
    """Write a room with a habit that no model expects: everyone talks to themselves."""
    rng = random.Random(seed)
    rows, latest = [], {}
    for at in range(context + 150):
        speaker, other = rng.sample(NAMES[:4], 2)
        row = {"id": str(at), "speaker": speaker, "text": f"{other}: {rng.choice(['so', 'well'])}"}
        if at >= context:
            row[column] = speaker if column == "gold_thread" else str(latest.get(speaker, at))
        latest[speaker] = at
        rows.append(row)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def help_desk(path, seed):
    """Write one long thread in which each request starts a topic, and only some get an answer."""
    rng, rows = random.Random(seed), []
    for _ in range(60):
        asker, helper = rng.sample(NAMES, 2)
        request, helps = str(len(rows)), rng.random() < 0.5
        # The same words from the same asker would be listed as one request.
        asking = f"zork the gadget {rng.randrange(10**6)}"
        said = [(asker, asking), (helper, "frob it" if helps else "blip blop")]
        for at, (speaker, text) in enumerate(said):
            parent = rows[-1]["id"] if rows else None
            row = {"id": str(len(rows)), "speaker": speaker, "text": text, "reply_to": parent}
            labels = {"gold_parent": parent, "gold_topic": request, "gold_request": not at}
            answers = request if at and helps else None
            rows.append(row | labels | {"gold_answers": answers, "gold_solves": None})
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def train(*arguments):
    return CliRunner().invoke(main, ["train", "default", *map(str, arguments)])


@pytest.mark.parametrize("model", ["default", RELEASED])
def test_the_numpy_network_gives_what_the_torch_one_does(model):
    scorer = load_scorer(model)
    messages = [message for message in chat(500, marks=True) if message.kind == "message"]
    labels = Labels("made up", {message.id: "all" for message in messages}, None, messages)
    examples = Examples([sample_of(labels)], scorer.lexicon, scorer.features, lambda: 16)

    [batch] = examples.batches(len(messages))
    with torch.no_grad():
        outputs = Network(scorer.weights).eval()(batch)

    scores = Scores.join(list(scorer.score(messages)))
    assert np.allclose(outputs.links[batch.real].exp(), np.exp(scores.log_probs), atol=5e-3)
    if model == "default":
        assert np.allclose(outputs.roles.sigmoid(), scores.roles, atol=5e-3)
        assert np.ptp(outputs.topic_starts[batch.real].numpy() - scores.topic_starts) < 0.1


def test_a_new_model_learns_requests_answers_and_topics(tmp_path):
    room, unseen = help_desk(tmp_path / "room.jsonl", 0), help_desk(tmp_path / "unseen.jsonl", 1)

    done = train(
        "--data",
        room,
        "-o",
        tmp_path / "model",
        "--set",
        "variation=0",
        "--set",
        "invented_share=0",
    )

    assert done.exit_code == 0, done.stderr
    rows = [json.loads(line) for line in unseen.read_text().splitlines()]
    result = unbraid.load(tmp_path / "model").disentangle(unseen)
    assert {each.id: each.answers for each in result.questions()} == {
        row["id"]: tuple(each["id"] for each in rows if each["gold_answers"] == row["id"])
        for row in rows
        if row["gold_request"]
    }
    assert [record.topic for record in result] == [row["gold_topic"] for row in rows]
    assert len(result.threads) == 1
    assert {record.solution_probability for record in result} == {0}


@pytest.fixture
def encoder(tmp_path_factory):
    words = "zork the gadget frob it blip blop".split()
    return save_encoder(tmp_path_factory.mktemp("encoder"), words)


def test_the_text_encoder_learns_which_texts_ask_and_which_answer(tmp_path, encoder):
    [log] = read_labels([help_desk(tmp_path / "room.jsonl", 0)])
    samples, texts = numbered([sample_of(log)] * 200)
    torch.manual_seed(0)

    table = encoded_texts(Options(text_encoder=str(encoder)), samples, texts, "cpu", silent)

    assert len(table) == len(texts) + 1
    assert not table[0].any()
    surest = [texts[row].split()[0] for row in table[1:, :2].argmax(axis=0)]
    assert surest == ["zork", "frob"]


def test_an_encoder_that_is_published_in_half_precision_is_trained_in_full(encoder):
    load_encoder(str(encoder))[1].bfloat16().save_pretrained(encoder)

    assert load_encoder(str(encoder))[1].dtype == torch.float32


def test_a_model_that_learned_from_a_text_encoder_differs_and_runs_without_it(tmp_path, encoder):
    data = [help_desk(tmp_path / "room.jsonl", 0), odd_room(tmp_path / "odd.jsonl", context=100)]
    short = {"epochs": "2", "teachers": "1", "teacher_epochs": "1"}

    trainer.train(read_labels(data), [], tmp_path / "plain", overrides=short)
    with_encoder = short | {"text_encoder": str(encoder)}
    trainer.train(read_labels(data), [], tmp_path / "taught", overrides=with_encoder)
    shutil.rmtree(encoder)

    plain, learned = (load_scorer(tmp_path / name).weights for name in ("plain", "taught"))
    assert plain.keys() == learned.keys()
    assert not np.allclose(plain["message"], learned["message"])


def test_a_text_encoder_is_refused_without_labels_of_requests(tmp_path, encoder):
    room = odd_room(tmp_path / "room.jsonl")

    done = train("--data", room, "-o", tmp_path / "model", "--set", f"text_encoder={encoder}")

    assert done.exit_code == 1
    assert "gold_request" in done.stderr


@pytest.mark.parametrize("column", ["gold_parent", "gold_thread"])
def test_a_new_model_learns_a_rooms_habit(tmp_path, column):
    room = odd_room(tmp_path / "room.jsonl", column=column)
    unseen = odd_room(tmp_path / "unseen.jsonl", seed=1, column=column)

    done = train("--data", room, "-o", tmp_path / "model", "--set", "variation=0")

    assert done.exit_code == 0, done.stderr
    assert unbraid.evaluate(unseen, unbraid.load(tmp_path / "model"))["local_3"] > 90
    # With no labels of requests it has no heads, so the wording rules still find the questions.
    asked = [{"speaker": "ana", "text": "how do I list open ports?"}]
    [question] = unbraid.disentangle(asked, model=tmp_path / "model").questions()
    assert question.probability == 1


def test_fine_tuning_learns_what_the_default_model_gets_wrong(tmp_path):
    room, unseen = odd_room(tmp_path / "room.jsonl"), odd_room(tmp_path / "unseen.jsonl", seed=1)

    done = train("--init", "default", "--data", room, "--dev", unseen, "-o", tmp_path / "model")

    before, after = (unbraid.load(name) for name in ("default", tmp_path / "model"))
    assert "Keeping epoch" in done.stderr
    assert unbraid.evaluate(unseen, before)["link_f1"] < 40
    assert unbraid.evaluate(unseen, after)["link_f1"] > 80


def test_fine_tuning_learns_from_an_exports_marked_replies(tmp_path):
    rows = [json.loads(line) for line in odd_room(tmp_path / "room.jsonl").read_text().splitlines()]
    for row in rows:
        parent = row.pop("gold_parent")
        row["reply_to"] = None if parent == row["id"] else parent
    (tmp_path / "export.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    done = train("--init", "default", "--data", tmp_path / "export.jsonl", "-o", tmp_path / "model")

    unseen = odd_room(tmp_path / "unseen.jsonl", seed=1)
    before, after = (unbraid.load(name) for name in ("default", tmp_path / "model"))
    assert "held-back labels" in done.stderr
    assert (
        unbraid.evaluate(unseen, after)["link_f1"]
        > unbraid.evaluate(unseen, before)["link_f1"] + 20
    )


def test_fine_tuning_that_does_harm_keeps_the_old_weights(tmp_path):
    room, other = odd_room(tmp_path / "room.jsonl"), tmp_path / "other.jsonl"
    # These labels are the default model's own links, which the odd room's habit contradicts.
    own = unbraid.disentangle(odd_room(other, seed=1))
    rows = (
        {"id": r.id, "speaker": r.speaker, "text": r.text, "gold_parent": r.parent} for r in own
    )
    other.write_text("".join([json.dumps(row) + "\n" for row in rows]))

    done = train("--init", "default", "--data", room, "--dev", other, "-o", tmp_path / "model")

    assert "The old weights are kept" in done.stderr
    kept, old = load_scorer(tmp_path / "model").weights, load_scorer("default").weights
    assert all(np.array_equal(kept[name], old[name]) for name in old)


def test_a_broken_off_run_goes_on_to_the_weights_of_an_unbroken_one(tmp_path):
    logs = read_labels([odd_room(tmp_path / "room.jsonl", context=100)])
    overrides = {"epochs": "2", "teachers": "1", "teacher_epochs": "1"}
    said, stages = [], []

    def stop(task, done, total):
        if task == "Training" and done > 60:
            raise KeyboardInterrupt

    def weights(name, **options):
        trainer.train(logs, [], tmp_path / name, overrides=overrides, **options)
        return (tmp_path / name / "model.safetensors").read_bytes()

    with pytest.raises(KeyboardInterrupt):
        weights("resumed", progress=stop)
    resumed = weights("resumed", progress=lambda *now: stages.append(now), report=said.append)

    assert resumed == weights("whole") != weights("other", seed=1)
    assert min(done for task, done, _ in stages if task != "Learning words") >= 50
    assert "labelled 70 more messages" in said[0]
    assert not (tmp_path / "resumed" / "checkpoint").exists()


def test_a_run_from_an_earlier_model_also_goes_on_after_a_stop(tmp_path):
    logs = read_labels([help_desk(tmp_path / "room.jsonl", 0)])
    more = [Labels("more", {}, None, chat(120))]
    overrides = {"epochs": "1", "teachers": "1", "teacher_epochs": "2", "start_from": str(EARLIER)}

    def stop(task, done, total):
        if task.startswith("Teacher") and done > 60:
            raise KeyboardInterrupt

    def weights(name, **options):
        trainer.train(logs, [], tmp_path / name, unlabelled=more, overrides=overrides, **options)
        return (tmp_path / name / "model.safetensors").read_bytes()

    with pytest.raises(KeyboardInterrupt):
        weights("resumed", progress=stop)
    stages = []

    assert weights("resumed", progress=lambda *now: stages.append(now)) == weights("whole")
    assert stages[0][:2] == ("Teacher 1 of 1", 50)


def test_teachers_label_chat_that_has_neither_labels_nor_marks(tmp_path):
    more = tmp_path / "more.txt"
    more.write_text("".join(f"[10:00] <{NAMES[at % 3]}> line {at}\n" for at in range(100)))
    short = ["--set", "epochs=1", "--set", "teachers=1", "--set", "teacher_epochs=1"]
    room = odd_room(tmp_path / "room.jsonl")

    done = train("--data", room, "--unlabelled", more, "-o", tmp_path / "model", *short)

    assert "labelled 70 more messages" in done.stderr


@pytest.mark.parametrize("model", [RELEASED, EARLIER])
def test_new_features_leave_an_earlier_models_scores_as_they_were(model):
    old, messages = load_scorer(model), chat(200, marks=True)
    features = feature_names() | {"candidates": old.features["candidates"]}
    assert len(features["message"]) > len(old.features["message"])

    weights = with_features(old, features)

    new = DefaultScorer(old.lexicon, weights, old.lookahead, features, old.decoding)
    before, after = (Scores.join(list(each.score(messages))) for each in (old, new))
    assert np.allclose(before.log_probs, after.log_probs, atol=1e-4)
    assert before.roles is None or np.allclose(before.roles, after.roles, atol=1e-4)


def test_calibration_corrects_a_network_that_finds_too_few_requests(tmp_path):
    scorer, [log] = load_scorer("default"), read_labels([help_desk(tmp_path / "room.jsonl", 0)])
    examples = Examples([sample_of(log)], scorer.lexicon, scorer.features, lambda: 16)
    network, [batch] = Network(scorer.weights).eval(), examples.batches(1000)
    network.weights["outputs_bias"].data[1] -= 3
    before = network(batch).roles.detach().sigmoid()

    calibrate(network, examples)

    after = network(batch).roles.detach().sigmoid()
    # Half of the messages are requests, and none is a solution to learn from.
    assert before[:, 0].mean() < 0.2
    assert 0.4 < after[:, 0].mean() < 0.6
    assert torch.equal(before[:, 2], after[:, 2])


def test_a_missed_cut_costs_more_between_long_topics_than_beside_a_short_one():
    topics = ["long"] * 20 + ["short"] + ["next"] * 20
    sample = [
        Line(unbraid.Message("ana", "", str(at)), 0, topic, (str(max(at - 1, 0)),), True)._replace(
            opens_topic=topics.index(topic) == at
        )
        for at, topic in enumerate(topics)
    ]
    candidates = np.array([[21, 20, 19], [31, 30, 19], [40, 39, 38]])

    opener, middle, last = Targets(sample).of(candidates, candidates > 0)["cut_cost"]

    assert 0 == opener[0] < opener[1] < opener[2]
    assert middle[1] < last[1] < middle[2] == 0


def test_invented_chat_is_in_order_and_its_labels_fit_its_speakers():
    chats = list(invented(2000, [("real request", "real answer")], random.Random(0)))

    for sample in chats:
        place = {line.message.id: at for at, line in enumerate(sample)}
        assert all(place[line.parents[0]] <= at for at, line in enumerate(sample))
        # A topic is named after its asker, who alone can solve it and cannot answer it.
        assert all(line.message.speaker != line.thread for line in sample if line.outputs[2] == 1)
        assert all(line.message.speaker == line.thread for line in sample if line.outputs[3] == 1)
    assert 2000 <= sum(map(len, chats)) < 2100


def test_teachers_label_only_what_has_no_labels():
    scorer, messages = load_scorer("default"), chat(200)
    labels = Labels("made up", {message.id: "all" for message in messages[120:]}, None, messages)
    samples = [sample_of(labels)]
    training_set = TrainingSet((), (), scorer.lexicon, scorer.features, Options())

    [own], [theirs] = taught(samples, [predict(Network(scorer.weights), samples, training_set)])

    spoken = [message.id for message in messages[30:120] if message.kind == "message"]
    assert [line.message.id for line in theirs if line.labelled] == spoken
    assert all(sum(line.shares) == pytest.approx(1) for line in theirs if line.labelled)
    assert not any(line.shares for line in own)
    assert all(0 <= line.outputs[1] <= 1 for line in own if line.labelled)


@pytest.mark.parametrize("seed", range(20))
def test_a_varied_log_keeps_its_labels_and_each_threads_order(seed):
    messages = [message for message in chat(200, seed=seed) if message.kind == "message"]
    parents = {m.id: (messages[max(at - 4, at % 4)].id,) for at, m in enumerate(messages)}
    sample = sample_of(Labels.from_links("made up", parents, messages))

    lines = [line for piece in varied(sample, (), random.Random(seed)) for line in piece]

    place = {line.message.id: at for at, line in enumerate(lines)}
    assert {line.message.id: line.parents for line in lines} == parents
    assert all(place[parent] <= place[child] for child, (parent,) in parents.items())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--set", "moon=1"], "no setting 'moon'"),
        (["--set", "epochs=many"], "epochs cannot be 'many'"),
        (["--init", "previous"], "cannot start from this kind"),
        (["--init", "default", "--set", "words=50"], "with --init, words"),
        (["--set", "start_from=previous"], "cannot start from this kind"),
    ],
)
def test_wrong_settings_are_refused_before_anything_is_written(tmp_path, arguments, complaint):
    done = train("--data", odd_room(tmp_path / "room.jsonl"), "-o", tmp_path / "model", *arguments)

    [message] = done.stderr.splitlines()
    assert (done.exit_code, complaint in message) == (1, True)
    assert not (tmp_path / "model").exists()
