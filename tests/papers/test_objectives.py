"""What the networks see, and how the papers' losses are put together."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

torch = pytest.importorskip("torch")

from unbraid.core.labels import Labels  # noqa: E402
from unbraid.core.progress import silent  # noqa: E402
from unbraid.papers.assembly import transformer_pair_encoder  # noqa: E402
from unbraid.papers.batch import Batch  # noqa: E402
from unbraid.papers.network import Network  # noqa: E402
from unbraid.papers.prepared import PreparedLog  # noqa: E402
from unbraid.papers.pretrained import fetch_encoder  # noqa: E402
from unbraid.papers.training.gold import Gold  # noqa: E402
from unbraid.papers.training.links import LinkTask  # noqa: E402
from unbraid.papers.training.post_training import PostTrainingTask, exchanges_of  # noqa: E402
from unbraid.papers.training.recipe import read_recipe  # noqa: E402
from unbraid.papers.transformer import Transformer, length_groups  # noqa: E402


@pytest.fixture
def task_of(labels, encoder):
    def build(name, log=labels, **settings):
        changes = {"window": 4, "lstm_width": 4, "head_width": 8} | settings
        recipe = read_recipe(name, {key: str(value) for key, value in changes.items()})
        reader = None
        if recipe.design.transformer:
            reader = transformer_pair_encoder(recipe.design, *fetch_encoder(str(encoder)))
        torch.manual_seed(0)
        network = Network(recipe.design, reader)
        return LinkTask(network, recipe.objective, [Gold(log)], [], silent).eval()

    return build


def log_probs(task, messages, index):
    example = PreparedLog(task.network, messages).examples([index])
    return task.network(Batch(example))[0].log_softmax(0).tolist()


def loss_of(task, index):
    return task(np.array([[item.example.index for item in task.items].index(index)])).item()


def test_dialbert_adds_a_tenth_of_the_conversation_loss(task_of, labels):
    task = task_of("dialbert-conversation", window=6)
    p = log_probs(task, labels.messages, 10)

    # Message 10 answers 8, and shares its thread with 8 and 5.
    assert loss_of(task, 10) == pytest.approx(-p[2] - 0.1 * (p[0] + p[2] + p[5]) / 6)


def test_multi_adds_alpha_times_the_thread_loss(task_of, labels):
    task = task_of("multi", thread_alpha=5, threads=3)
    torch.nn.init.zeros_(task.thread_head.weight)  # So each of the three threads gets 1/3.

    expected = -log_probs(task, labels.messages, 10)[2] + 5 * math.log(3)
    assert loss_of(task, 10) == pytest.approx(expected)


def test_the_thread_pool_is_the_message_alone_then_the_latest_threads(labels):
    pools = Gold(labels).thread_pools(3, 2)

    assert pools[10] == ([(10,), (7, 9), (5, 8)], 2)
    assert pools[7].answer == 0
    assert pools[4].answer is None  # Two other threads were active since.


def test_dialbert_shares_the_label_among_parents_and_findings_takes_the_latest(task_of, labels):
    log = Labels.from_links("two", {**labels.parents, "10": ("8", "9")}, labels.messages)
    shared, latest = task_of("dialbert-bert", log), task_of("bert", log)

    p, q = (log_probs(task, labels.messages, 10) for task in (shared, latest))
    assert loss_of(shared, 10) == pytest.approx(-(p[1] + p[2]) / 2)
    assert loss_of(latest, 10) == pytest.approx(-q[1])


def test_a_message_whose_parent_is_outside_the_window_is_not_trained_on(task_of):
    trained_on = [item.example.index for item in task_of("mf", window=3).items]

    assert trained_on == [0, 1, 2, 3, 6, 7, 9, 10, 11]


@pytest.mark.parametrize(("name", "sees_it"), [("dialbert-future", True), ("dialbert", False)])
def test_later_messages_are_context_and_never_candidates(name, sees_it, task_of, labels):
    task = task_of(name)
    changed = [*labels.messages[:7], labels.messages[7]._replace(text="the cache is back")]

    before = log_probs(task, labels.messages[:8], 6)

    assert (before != log_probs(task, changed, 6)) == sees_it
    assert sum(map(math.exp, before)) == pytest.approx(1)


@pytest.mark.parametrize("name", ["dialbert-future", "bert-mf", "poly-inline"])
def test_a_message_scores_the_same_alone_as_in_a_batch(name, task_of, labels):
    task = task_of(name)
    together = task.network(Batch(PreparedLog(task.network, labels.messages).examples(range(12))))

    for index in (1, 6, 11):
        alone = log_probs(task, labels.messages, index)
        assert together[index].log_softmax(0).tolist() == pytest.approx(alone, abs=1e-4)


def test_sampled_far_candidates_stand_in_for_those_left_out(task_of, labels):
    crowd = [labels.messages[0]._replace(id=str(n), speaker=f"u{n}") for n in range(400)]
    log = Labels.from_links("crowd", {"399": ("398",)}, crowd)
    task = task_of("linear", log, window=400, sample_far=0.25)
    torch.nn.init.zeros_(task.network.head.score.weight)

    assert loss_of(task, 399) == pytest.approx(math.log(400), abs=0.25)
    task.objective = replace(task.objective, sample_far=1)
    assert loss_of(task, 399) == pytest.approx(math.log(400))


def test_a_pair_is_framed_as_bert_expects_and_the_longer_text_is_cut(encoder):
    transformer = Transformer(*fetch_encoder(str(encoder)))
    texts = transformer.tokenize(["Which card", "wifi drops after suspend again"], 60)

    framed = transformer.frame(*texts, limit=8)

    tokens = transformer.tokenizer.convert_ids_to_tokens(framed.ids)
    assert tokens == ["[CLS]", "which", "card", "[SEP]", "wifi", "drops", "after", "[SEP]"]
    assert framed.segments == [0, 0, 0, 0, 1, 1, 1, 1]


def test_grouping_by_length_wastes_little_on_padding():
    lengths = np.random.default_rng(0).integers(5, 120, 400).tolist()

    groups = list(length_groups(lengths, 1024))

    assert sorted(at for group in groups for at in group) == list(range(400))
    assert sum(lengths[group[0]] * len(group) for group in groups) < 1.1 * sum(lengths)


def test_post_training_loss_is_the_sum_of_berts_two(labels, encoder):
    exchanges = exchanges_of([Gold(labels)])
    recipe = read_recipe("post-training", {"encoder": str(encoder)})
    task = PostTrainingTask(recipe, exchanges, exchanges).eval()
    transformer = task.encoder
    framed = transformer.frame(*transformer.tokenize(exchanges[0], 100))
    shown, hidden = task.mask(np.array(framed.ids), np.random.default_rng(0))

    expected = transformer.model(
        input_ids=torch.tensor(shown[None]),
        token_type_ids=torch.tensor([framed.segments]),
        labels=torch.tensor(np.where(hidden < 0, -100, hidden)[None]),
        next_sentence_label=torch.tensor([0]),
    ).loss

    assert (hidden >= 0).sum() == 2  # 15% of 14 words.
    assert task.measure(np.array([0]))["loss"] == pytest.approx(expected.item(), rel=1e-4)
