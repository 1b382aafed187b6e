import itertools
import json
import shutil

import numpy as np
import pytest
import safetensors.numpy
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from invented_chat import chat

import unbraid
from unbraid.cli import main
from unbraid.core.scores import Scores
from unbraid.scorers.loading import BUNDLED, load_scorer

TWO_TALKS = [
    ("ana", "my wifi drops after suspend, any ideas?", None),
    ("raj", "how do I list the open ports on a server?", None),
    ("lee", "ana: which card is it?", "0"),
    ("mia", "raj: try ss -tlnp", "1"),
    ("ana", "an Intel one", "2"),
    ("raj", "mia: that worked, thanks", "3"),
]


@pytest.fixture(scope="module")
def scorer():
    return load_scorer("default")


def fed(scorer, messages, cuts, lookahead):
    feed, edges = scorer.open(lookahead=lookahead), [0, *sorted(cuts), len(messages)]
    blocks = [feed.extend(messages[a:b]) for a, b in itertools.pairwise(edges)]
    return Scores.join([*blocks, feed.release(len(messages))])


@pytest.mark.parametrize("time", ["2031-03-01T09:0{}:00", None])
def test_interleaved_replies_stay_with_their_own_question(time):
    log = [
        {"speaker": speaker, "text": text, "time": time and time.format(at // 2)}
        for at, (speaker, text, _) in enumerate(TWO_TALKS)
    ]

    result = unbraid.disentangle(log)

    assert [record.parent for record in result] == [parent for _, _, parent in TWO_TALKS]
    assert [record.mentions for record in result][2:4] == [("ana",), ("raj",)]


@settings(max_examples=12)
@given(st.lists(st.integers(0, 500), max_size=12), st.sampled_from([0, 3, 100]), st.integers(0, 9))
def test_scores_do_not_depend_on_where_blocks_are_cut(scorer, cuts, lookahead, seed):
    messages = chat(500, seed=seed, marks=True)

    whole, pieces = fed(scorer, messages, [], lookahead), fed(scorer, messages, cuts, lookahead)

    assert np.array_equal(whole.parents, pieces.parents)
    assert np.allclose(whole.log_probs, pieces.log_probs, atol=1e-4)
    assert np.allclose(whole.topic_starts, pieces.topic_starts, atol=1e-4)
    assert np.allclose(whole.roles, pieces.roles, atol=1e-4)
    assert list(whole.mentions) == list(pieces.mentions)


@settings(max_examples=10)
@given(st.lists(st.integers(1, 150), min_size=2, max_size=12))
def test_channels_scored_together_get_the_scores_that_each_gets_alone(scorer, lengths):
    channels = [chat(length, seed=seed, marks=True) for seed, length in enumerate(lengths)]

    for together, messages in zip(scorer.score_channels(channels), channels, strict=True):
        alone = Scores.join(list(scorer.score(messages)))
        assert np.array_equal(together.parents, alone.parents)
        assert np.allclose(together.log_probs, alone.log_probs, atol=1e-4)
        assert np.allclose(together.roles, alone.roles, atol=1e-4)
        assert list(together.mentions) == list(alone.mentions)


def test_nothing_beyond_the_declared_reach_changes_a_score(scorer):
    messages = [message for message in chat(3200, marks=True) if message.kind == "message"]
    first, stop = 2500, 2600
    start = first - scorer.reach_back

    whole = Scores.join(list(scorer.score(messages, first=first)))
    piece = messages[start : stop + scorer.lookahead]
    alone = Scores.join(list(scorer.score(piece, first=scorer.reach_back)))

    pairs = whole.offsets[stop - first]
    assert np.array_equal(whole.parents[:pairs], alone.parents[:pairs] + start)
    assert np.allclose(whole.log_probs[:pairs], alone.log_probs[:pairs], atol=1e-4)
    assert np.allclose(whole.roles[: stop - first], alone.roles[: stop - first], atol=1e-4)


@settings(max_examples=40)
@given(
    st.lists(
        st.builds(
            unbraid.Message,
            speaker=st.text(max_size=4),
            text=st.text(),
            kind=st.sampled_from(["message", "message", "action", "reaction", "system"]),
            mentions=st.lists(st.text(max_size=4), max_size=3).map(tuple),
        ),
        min_size=1,
        max_size=25,
    )
)
def test_any_messages_get_probabilities_over_earlier_ones(scorer, messages):
    scores = Scores.join(list(scorer.score(messages)))

    assert len(scores) == len(messages)
    assert (scores.parents <= scores.children).all()
    assert (scores.parents >= 0).all()
    assert np.allclose(np.add.reduceat(np.exp(scores.log_probs), scores.offsets[:-1]), 1)


def test_one_message_or_system_lines_alone_can_be_split():
    joins = [unbraid.Message("", "ana has joined", kind="system")] * 3

    assert [r.parent for r in unbraid.disentangle([unbraid.Message("ana", "hi")])] == [None]
    assert [r.parent for r in unbraid.disentangle(joins)] == [None] * 3


def edit_config(change):
    def damage(folder):
        config = json.loads((folder / "config.json").read_text())
        change(config)
        (folder / "config.json").write_text(json.dumps(config))

    return damage


def edit_weights(change):
    def damage(folder):
        weights = safetensors.numpy.load((folder / "model.safetensors").read_bytes())
        (folder / "model.safetensors").write_bytes(safetensors.numpy.save(change(weights)))

    return damage


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
        (lambda folder: (folder / "config.json").write_text("[1"), "config.json"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"\0" * 9), "model.safetensors"),
        (edit_config(lambda config: config.update(format_version=99)), "Upgrade unbraid"),
        (edit_config(lambda config: config.pop("sizes")), "field `sizes`"),
        (edit_config(lambda config: config.update(lookahead="far")), "lookahead"),
        (edit_config(lambda config: config["features"]["pair"].insert(0, "moon")), "feature moon"),
        (edit_weights(lambda old: old | {"link": old["link"][1:]}), "no weight link"),
        (edit_weights(lambda old: old | {"link": old["link"] * np.nan}), "not numbers"),
        (edit_weights(lambda old: old | {"lexicon": old["lexicon"][3:]}), "lexicon"),
    ],
)
def test_a_damaged_folder_gives_one_clear_message(tmp_path, damage, complaint):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    damage(folder)

    done = CliRunner().invoke(main, ["split", "-", "--model", folder], input="[10:00] <a> hi\n")

    [message] = done.stderr.splitlines()
    assert done.exit_code == 1
    assert complaint in message


def test_a_stored_model_takes_its_features_by_name(tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    edit_config(lambda config: config["features"]["pair"].insert(0, "itself"))(folder)
    edit_weights(lambda old: old | {"pair": np.insert(old["pair"], 0, 0, axis=0)})(folder)

    changed, bundled = (unbraid.disentangle(chat(80), model=each) for each in (folder, "default"))

    assert [record.parent for record in changed] == [record.parent for record in bundled]


def test_accuracy_on_ubuntu_dev(corpus):
    scores = unbraid.evaluate(corpus / "irc-disentanglement/dev", unbraid.load())

    assert scores["link_f1"] >= 76.5
    assert scores["vi"] >= 94
    assert scores["one_to_one"] >= 85


def test_accuracy_on_modern_dev(corpus):
    scores = unbraid.evaluate(corpus / "modern/dev", unbraid.load())

    assert scores["unmarked_accuracy"] >= 82
    assert scores["topic_one_to_one"] >= 79
    assert scores["request_f1"] >= 80
    assert scores["open_f1"] >= 64


def test_the_model_beats_the_time_gap_on_gitter_dev(corpus):
    rooms = [corpus / "gitter" / f"{room}.jsonl" for room in ("nodejs", "typescript")]

    model, rule = (unbraid.evaluate(rooms, unbraid.load(name)) for name in ("default", "time-gap"))

    assert model["one_to_one"] > rule["one_to_one"]
    assert model["exact_f1"] > rule["exact_f1"]
