import json

import numpy as np
import pytest

import unbraid
from unbraid import Message
from unbraid.core.errors import ModelError
from unbraid.papers.shortlist import Shortlist
from unbraid.papers.training.recipe import read_recipe

CROWD = [Message(f"guest{at}", f"word{'x' * at}") for at in range(30)]


@pytest.mark.parametrize(
    ("earlier", "last"),
    [
        (Message("ana", "wifi drops"), Message("ana", "anyone")),
        (Message("ana", "wifi drops"), Message("lee", "ana: which card")),
        (Message("lee", "ana: which card"), Message("ana", "an intel one")),
    ],
    ids=["own", "addressee", "calls the speaker"],
)
def test_a_far_message_is_kept_only_if_it_is_tied_to_the_speaker(earlier, last):
    log = [Message("ana", "hello"), earlier, *CROWD, last, Message("zoe", "morning")]

    tied, stranger = Shortlist(log, 10, 50).candidates([32, 33])

    assert (len(tied), tied[0], tied[1]) == (10, 32, 31)
    assert 1 in tied
    assert stranger.tolist() == list(range(33, 23, -1))


def test_nothing_outside_the_window_is_kept():
    log = [Message("ana", "wifi drops"), *CROWD, Message("ana", "anyone")]

    assert Shortlist(log, 4, 31).candidates([31])[0].tolist() == [31, 30, 29, 28]


def test_a_system_line_is_no_candidate_and_has_none(labels):
    system, after = Shortlist(labels.messages, 8, 50).candidates([3, 4])

    assert (system.tolist(), after.tolist()) == ([3], [4, 2, 1, 0])
    assert Shortlist(labels.messages[3:4], 8, 50).candidates([0])[0].tolist() == [0]


@pytest.mark.parametrize(
    ("name", "settings"), [("dialbert-conversation", {}), ("bert", {"sample_far": 0.5})]
)
def test_a_model_learns_and_scores_on_its_shortlist(name, settings, fit, labels):
    fast = {"learning_rate": 0.01, "epochs": 40, "encoder_dropout": False, "post_train": False}
    folder, run = fit(name, window=12, shortlist=5, **fast | settings)

    result = unbraid.load(folder).disentangle(labels.messages, candidates=12)

    assert run.examples == 40 * 10
    assert max(len(record.candidates) for record in result) == 5
    assert np.isfinite(run.evaluations[-1]["loss"])
    assert unbraid.evaluate([labels], result)["link_f1"] == 100


def test_a_shortlist_cannot_be_longer_than_the_window():
    with pytest.raises(ModelError, match="shortlist must be 0 for none, or from 2 up to"):
        read_recipe("bert", {"shortlist": "51"})


def test_a_run_recorded_before_there_were_shortlists_is_not_trained_again(fit):
    folder, _ = fit("linear")
    record = json.loads((folder / "training.json").read_text())
    del record["settings"]["shortlist"]
    (folder / "training.json").write_text(json.dumps(record | {"seconds": 1234.0}))

    assert fit("linear")[1].seconds == 1234
