import json
import random

import numpy as np
import pytest
from click.testing import CliRunner
from invented_chat import NAMES, chat

import unbraid
from unbraid.cli import main
from unbraid.core.labels import Labels
from unbraid.core.scores import Scores
from unbraid.scorers.loading import load_scorer

torch = pytest.importorskip("torch", reason="needs the train extra")

from unbraid.scorers.default.training.examples import Examples  # noqa: E402
from unbraid.scorers.default.training.network import Network  # noqa: E402
from unbraid.scorers.default.training.samples import sample_of  # noqa: E402
from unbraid.scorers.default.training.teaching import taught, teachable  # noqa: E402
from unbraid.scorers.default.training.variation import varied  # noqa: E402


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


def train(*arguments):
    return CliRunner().invoke(main, ["train", "default", *map(str, arguments)])


def test_the_numpy_network_gives_what_the_torch_one_does():
    scorer = load_scorer("default")
    messages = [message for message in chat(500) if message.kind == "message"]
    labels = Labels("made up", {message.id: "all" for message in messages}, None, messages)
    examples = Examples([sample_of(labels)], scorer.lexicon, lambda: scorer.lookahead)

    [batch] = examples.batches(len(messages))
    log_probs, _ = Network(scorer.weights).eval()(batch)

    expected = Scores.join(list(scorer.score(messages))).log_probs
    assert np.allclose(np.exp(log_probs[batch.real].detach().numpy()), np.exp(expected), atol=5e-3)


@pytest.mark.parametrize("column", ["gold_parent", "gold_thread"])
def test_a_new_model_learns_a_rooms_habit(tmp_path, column):
    room = odd_room(tmp_path / "room.jsonl", column=column)
    unseen = odd_room(tmp_path / "unseen.jsonl", seed=1, column=column)

    done = train("--data", room, "-o", tmp_path / "model", "--set", "variation=0")

    assert done.exit_code == 0, done.stderr
    assert unbraid.evaluate(unseen, unbraid.load(tmp_path / "model"))["local_3"] > 90


def test_fine_tuning_learns_what_the_default_model_gets_wrong(tmp_path):
    room, unseen = odd_room(tmp_path / "room.jsonl"), odd_room(tmp_path / "unseen.jsonl", seed=1)

    done = train("--init", "default", "--data", room, "--dev", unseen, "-o", tmp_path / "model")

    before, after = (unbraid.load(name) for name in ("default", tmp_path / "model"))
    assert "Keeping epoch" in done.stderr
    assert unbraid.evaluate(unseen, before)["link_f1"] < 40
    assert unbraid.evaluate(unseen, after)["link_f1"] > 80


def test_a_seed_fixes_the_weights_teachers_and_all(tmp_path):
    room = odd_room(tmp_path / "room.jsonl", context=100)

    weights = []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        done = train("--data", room, "-o", tmp_path / name, "--seed", seed, "--set", "epochs=1")
        weights.append((tmp_path / name / "model.safetensors").read_bytes())

    assert "to label 100 more lines" in done.stderr
    assert weights[0] == weights[1] != weights[2]


def test_teachers_label_only_the_lines_before_peoples_labels():
    messages = chat(200)
    labels = Labels("made up", {message.id: "all" for message in messages[120:]}, None, messages)

    lines = taught(teachable(sample_of(labels, whole=True)), [load_scorer("default")])

    assert [line.message.id for line in lines] == [message.id for message in messages[:120]]
    assert all(sum(line.shares) == pytest.approx(1) for line in lines)
    assert not any(line.labelled for line in lines if line.message.kind == "system")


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
    ],
)
def test_wrong_settings_are_refused_before_anything_is_written(tmp_path, arguments, complaint):
    done = train("--data", odd_room(tmp_path / "room.jsonl"), "-o", tmp_path / "model", *arguments)

    [message] = done.stderr.splitlines()
    assert (done.exit_code, complaint in message) == (1, True)
    assert not (tmp_path / "model").exists()
