import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from unbraid.core.errors import ModelError
from unbraid.scorers.folder import read_weights


def assert_same_weights(one, other, tolerance=0):
    expected = read_weights(other)
    for name, weight in read_weights(one).items():
        np.testing.assert_allclose(weight, expected[name], rtol=0, atol=tolerance, err_msg=name)


class Killed(BaseException):
    pass


def test_the_seed_decides_the_weights(fit):
    first, again, other = (
        fit("mf", into=n, seed=s)[0] for n, s in zip("abc", (1, 1, 2), strict=True)
    )

    assert_same_weights(first, again)
    with pytest.raises(AssertionError):
        assert_same_weights(first, other)


def test_accumulating_gradients_equals_one_large_batch(fit):
    whole, _ = fit("mf", into="whole", epochs=5)
    pieces, _ = fit("mf", into="pieces", epochs=5, micro_batch=5)

    assert_same_weights(whole, pieces, 1e-4)


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(fit):
    settings = {"batch_size": 4, "epochs": 3, "learning_rate": 0.01, "checkpoint_minutes": 0}
    unbroken, _ = fit("dialbert", into="unbroken", **settings)
    shares = []

    def die_in_the_second_epoch(task, done, total):
        if task == "Training" and 50 < done < 60 and not shares:
            shares.append(done)
            raise Killed

    with pytest.raises(Killed):
        fit("dialbert", progress=die_in_the_second_epoch, **settings)
    resumed, run = fit("dialbert", progress=lambda *news: shares.append(news), **settings)

    assert [news[0] for news in shares[1:]].count("Training") == 5
    assert run.steps == 9
    assert_same_weights(resumed, unbroken)
    assert not (resumed / "checkpoint.safetensors").exists()


def test_a_run_cut_short_goes_on_with_a_larger_budget_but_not_with_other_settings(fit):
    _, short = fit("mf", epochs=6, minutes=1e-9)

    assert (short.stopped_by, short.steps) == ("minutes", 1)
    with pytest.raises(ModelError, match=r"learning_rate was 0\.001, not 0\.5"):
        fit("mf", epochs=6, learning_rate=0.5)
    _, longer = fit("mf", epochs=6, max_steps=4)
    assert longer.stopped_by == "max_steps"
    assert [each["step"] for each in longer.evaluations] == [0, 1, 4]


def test_a_damaged_checkpoint_is_named(fit):
    folder, _ = fit("mf", max_steps=1)
    (folder / "checkpoint.safetensors").write_bytes(b"half a file")

    with pytest.raises(ModelError, match=r"checkpoint\.safetensors: the checkpoint is damaged"):
        fit("mf")


@pytest.mark.parametrize("change", [{}, {"minutes": 60}, {"micro_batch": 3}])
def test_a_finished_run_is_not_trained_again(change, fit):
    _, first = fit("mf")

    assert fit("mf", progress=lambda *_: pytest.fail("trained again"), **change)[1] == first


def test_a_finished_run_is_replaced_by_one_with_other_settings(fit):
    fit("mf", epochs=2)

    assert fit("mf", epochs=3)[1].steps == 3


def test_a_resumed_run_spends_nothing_more_on_its_first_stage(fit):
    fit("glove-mf", epochs=6, max_steps=1)
    folder, run = fit("glove-mf", epochs=6, max_steps=3)

    assert run.steps == 3
    assert json.loads((folder / "glove" / "training.json").read_text())["steps"] == 1


def test_training_stops_when_dev_stops_improving_and_keeps_the_best(fit):
    # A rate this small leaves the weights as they are, so no evaluation beats the first.
    _, run = fit("mf", epochs=50, evaluate_every=1, patience=3, learning_rate=1e-30)

    assert (run.stopped_by, run.steps, run.best) == ("patience", 4, 1)


def test_init_starts_from_a_trained_model(fit):
    trained, first = fit("glove-mf", into="first", epochs=10)

    _, second = fit("glove-mf", init=[trained])

    assert second.evaluations[0]["loss"] == pytest.approx(first.evaluations[-1]["loss"])


@pytest.mark.parametrize(
    ("name", "precision"),
    [
        ("multi-mf", "float16"),
        ("poly-batch", "bfloat16"),
        ("dialbert-mf", "float16"),
        ("esim-mf", "bfloat16"),
    ],
)
def test_mixed_precision_learns(name, precision, fit):
    _, run = fit(name, precision=precision, epochs=12, learning_rate=0.01)

    assert run.evaluations[-1]["loss"] < run.evaluations[0]["loss"]


def test_divergence_is_an_error(fit):
    with pytest.raises(ModelError, match=r"diverged.*Lower learning_rate"):
        fit("linear", learning_rate=1e38, decay="none", epochs=30)


@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")
def test_two_processes_reach_the_weights_of_one(labelled_file, tmp_path):
    torch = pytest.importorskip("torch")
    # The test plays torchrun, whose own store would listen on every interface.
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = torch.distributed.TCPStore(
        "127.0.0.1", port, is_master=True, master_listen_fd=listener.detach()
    )
    # Eleven of the twelve examples, then one: the second process has none in every other step.
    train = f"-m unbraid train mf --data {labelled_file} --dev {labelled_file} --device cpu".split()
    for change in ("batch_size=11", "micro_batch=2", "epochs=2", "head_width=8", "patience=0"):
        train += ["--set", change]
    together = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(store.port), "WORLD_SIZE": "2"}
    together |= {"TORCHELASTIC_USE_AGENT_STORE": "True", "GLOO_SOCKET_IFNAME": "lo"}
    launches = [("one", {}), *(("two", together | {"RANK": rank}) for rank in "01")]

    processes = [
        subprocess.Popen([sys.executable, *train, "-o", tmp_path / name], env=os.environ | own)
        for name, own in launches
    ]
    try:
        assert [process.wait(timeout=300) for process in processes] == [0, 0, 0]
    finally:
        for process in processes:
            process.kill()

    assert_same_weights(tmp_path / "two", tmp_path / "one", 1e-4)
    one, two = (json.loads((tmp_path / n / "training.json").read_text()) for n in ("one", "two"))
    assert two["evaluations"][-1] == pytest.approx(one["evaluations"][-1], abs=1e-4)
