"""Each loss and head against values worked out from the papers' equations."""

from math import exp, inf, log, tanh

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from unbraid.papers import heads  # noqa: E402
from unbraid.papers.design import Design  # noqa: E402
from unbraid.papers.encoders import attend  # noqa: E402
from unbraid.papers.training import losses  # noqa: E402
from unbraid.papers.training.word_vectors import cooccurrences  # noqa: E402

# Probabilities 1/2, 1/4, 1/4, and a place that is no candidate.
LOGITS = torch.tensor([[log(2), 0, 0, -inf]])
PIVOTS = torch.tensor([0, 0])


def floats(rows):
    return torch.tensor(rows, dtype=torch.float32)


def set_layer(layer, weight, bias):
    layer.load_state_dict({"weight": floats(weight), "bias": floats(bias)})


def softsign(x):
    return x / (1 + abs(x))


@pytest.mark.parametrize(
    ("target", "expected"),
    [([0, 1, 0, 0], log(4)), ([0.5, 0.5, 0, 0], (log(2) + log(4)) / 2), ([0, 0, 0, 0], 0)],
)
def test_link_loss_is_cross_entropy(target, expected):
    assert losses.link_loss(LOGITS, floats([target])).item() == pytest.approx(expected)


def test_conversation_loss_is_the_mean_over_the_window_of_same_thread_log_probabilities():
    loss = losses.conversation_loss(LOGITS, floats([[1, 0, 1, 0]]))

    assert loss.item() == pytest.approx((log(2) + log(4)) / 4)


def test_a_place_that_is_no_candidate_gives_no_gradient():
    logits = LOGITS.clone().requires_grad_()
    losses.link_loss(logits, floats([[0, 1, 0, 0]])).backward()

    assert logits.grad[0].tolist() == pytest.approx([0.5, -0.75, 0.25, 0])


def test_in_batch_loss_sums_over_messages():
    loss = losses.in_batch_loss(floats([[log(3), 0], [0, 0]]), torch.tensor([0, 1]))

    assert loss.item() == pytest.approx(log(4 / 3) + log(2))


def test_glove_loss_weighs_rare_pairs_down():
    loss = losses.glove_loss(floats([1, 0]), floats([6.25, 200]))

    assert loss.item() == pytest.approx((1 - log(6.25)) ** 2 / 8 + log(200) ** 2)


def test_cooccurrences_fall_with_distance_and_stop_at_a_sentence_end():
    table = cooccurrences([["a", "rare", "b"], ["c", "a"]], ["a", "b", "c"])

    assert table.toarray().tolist() == [[0, 0.5, 1], [0.5, 0, 0], [1, 0, 0]]


def test_linear_head():
    head = heads.LinearHead(2, Design())
    set_layer(head.score, [[2, -1]], [0.5])

    assert head(floats([[1, 3], [2, 0]]), PIVOTS).tolist() == [-0.5, 4.5]


def test_softsign_head_sums_its_second_layer():
    head = heads.SoftsignHead(2, Design(head_width=2))
    set_layer(head.first, [[1, 0], [0, -1]], [0, 0])
    set_layer(head.second, [[2, 0], [2, 4]], [0, 1])

    # The first layer gives 1/2 and -3/4.
    assert head(floats([[1, 3]]), PIVOTS).tolist() == pytest.approx([softsign(1) + softsign(-1)])
    assert head(floats([[3, -1]]), PIVOTS).tolist() == pytest.approx(
        [softsign(1.5) + softsign(4.5)]
    )


def test_softsign_head_has_the_gradient_of_its_formula():
    head = heads.SoftsignHead(3, Design(head_width=4))
    vectors = torch.linspace(-2, 2, 6).view(2, 3).requires_grad_()
    plain = softsign(head.second(softsign(head.first(vectors)))).sum()

    (expected,) = torch.autograd.grad(plain, vectors)
    (found,) = torch.autograd.grad(head(vectors, PIVOTS).sum(), vectors)

    assert torch.allclose(found, expected, atol=1e-6)


def test_heuristic_head_compares_each_pair_with_the_pivot():
    head = heads.HeuristicHead(1, Design(head_width=1))
    set_layer(head.dense, [[0.1, 0.01, 0.001, 0.3]], [0.05])
    set_layer(head.score, [[2]], [1])

    # [t, c, t * c, t - c] is [2, 2, 4, 0] for the pivot, and [2, 5, 10, -3].
    expected = [2 * tanh(0.274) + 1, 2 * tanh(-0.59) + 1]
    assert head(floats([[2], [5]]), PIVOTS).tolist() == pytest.approx(expected, abs=1e-6)


def test_poly_encoder_scores_a_candidate_against_what_it_attends_to():
    views, candidate = floats([[[1, 0], [0, 2]]]), floats([[[3, 1]]])

    score = heads.SumHead(2, Design())(attend(views, candidate)[0], PIVOTS)

    # The candidate's products with the two views are 3 and 2.
    first = exp(3) / (exp(3) + exp(2))
    assert score.item() == pytest.approx(np.dot([3, 1], [first, 2 * (1 - first)]))
