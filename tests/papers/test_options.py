"""--device for scoring, frozen layers, and the corpus's own word vectors."""

import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import load_file

import unbraid
from unbraid.cli import main
from unbraid.core.errors import ModelError
from unbraid.scorers.folder import read_config, read_weights


def test_scoring_runs_on_the_device_that_is_named(fit, labelled_file):
    command = ["split", str(labelled_file), "--model", str(fit("linear")[0]), "--to", "graph"]

    on_cpu = CliRunner().invoke(main, [*command, "--device", "cpu"])
    absent = CliRunner().invoke(main, [*command, "--device", "cuda:99"])

    assert (on_cpu.exit_code, len(on_cpu.stdout.splitlines())) == (0, 12)
    assert absent.exit_code != 0
    assert "no device 'cuda:99' here" in absent.stderr


def test_a_model_without_a_network_refuses_a_gpu():
    with pytest.raises(ModelError, match="previous: this model runs on the CPU only"):
        unbraid.load("previous", device="cuda")


def test_frozen_layers_keep_their_weights(fit, make_encoder):
    encoder = make_encoder(num_hidden_layers=2)
    before = load_file(encoder / "model.safetensors")

    after = read_weights(fit("dialbert-bert", encoder=encoder, frozen_layers=1)[0])

    changed = [
        n for n in before if not np.array_equal(before[n], after[f"reader.encoder.model.{n}"])
    ]
    assert "encoder.layer.1.output.dense.weight" in changed
    assert all(name.startswith(("encoder.layer.1.", "pooler.")) for name in changed)
    with pytest.raises(ModelError, match="frozen_layers is 2, but must be under 2"):
        fit("bert", into="all", encoder=encoder, frozen_layers=2)


def test_the_corpus_s_word_vectors_are_used_when_they_lie_beside_the_data(labelled_file, tmp_path):
    pytest.importorskip("torch")
    data = str(shutil.copytree(labelled_file.parent, tmp_path / "train"))
    (tmp_path / "glove-ubuntu.txt").write_text("wifi 0.5 0.25\nports 1 0\n")
    options = ["--data", data, "--dev", data, "-o", str(tmp_path / "model")]

    done = CliRunner().invoke(main, ["train", "feedforward", *options, "--device", "cpu"])

    assert done.exit_code == 0
    assert read_config(tmp_path / "model")["words"] == ["wifi", "ports"]
