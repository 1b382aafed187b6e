import json
import re

import pytest
from tiny_encoder import save_encoder

from unbraid import Message
from unbraid.core.labels import Labels
from unbraid.papers.training.recipe import read_recipe

CHAT = [  # The parent, the minute, the speaker and the text.
    (0, 0, "ana", "wifi drops after suspend"),
    (1, 0, "raj", "how do i list open ports"),
    (0, 1, "lee", "ana: which card"),
    (3, 1, "", "kofi has joined"),
    (1, 2, "mia", "raj: try ss for ports"),
    (2, 2, "ana", "an intel one"),
    (4, 4, "raj", "mia: thanks that worked"),
    (7, 9, "kofi", "disk is full again"),
    (5, 9, "lee", "ana: reload the driver"),
    (7, 9, "mia", "kofi: empty the cache"),
    (8, 11, "ana", "lee: wifi is back"),
    (9, 12, "kofi", "mia: plenty of room now"),
]


@pytest.fixture(scope="session")
def labels():
    """Three interleaved conversations and a system line."""
    messages = [
        Message(who, text, str(at), f"2012-05-06T09:{minute:02}:00", kind=kind)
        for at, (_, minute, who, text) in enumerate(CHAT)
        for kind in ["message" if who else "system"]
    ]
    parents = {str(at): (str(line[0]),) for at, line in enumerate(CHAT)}
    return Labels.from_links("invented", parents, messages)


@pytest.fixture(scope="session")
def labelled_file(labels, tmp_path_factory):
    """The same log as a corpus keeps it."""
    folder = tmp_path_factory.mktemp("labelled")
    lines = [
        f"[09:{minute:02}] <{who}> {text}" if who else f"=== {text} #help"
        for _, minute, who, text in CHAT
    ]
    (folder / "help.ascii.txt").write_text("\n".join(lines) + "\n")
    links = [f"{line[0]} {at} -\n" for at, line in enumerate(CHAT)]
    (folder / "help.annotation.txt").write_text("".join(links))
    return folder / "help.ascii.txt"


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Return a maker of tiny encoders with random weights and the log's vocabulary."""
    words = sorted(set(re.findall(r"[a-z]+", json.dumps(CHAT))))

    def make(kind="bert", **sizes):
        return save_encoder(tmp_path_factory.mktemp(kind), words, kind, **sizes)

    return make


@pytest.fixture(scope="session")
def encoder(make_encoder):
    return make_encoder()


@pytest.fixture
def fit(labels, encoder, tmp_path):
    """Return a function that trains a recipe on the log, small, and gives its folder and run."""
    from unbraid.papers.training.trainer import train

    def fit(name, *, into="model", data=(labels,), seed=0, init=(), progress=None, **settings):
        small = {"window": 4, "lstm_width": 16, "head_width": 32, "codes": 4, "device": "cpu"}
        small["reader_width"] = 16
        small |= {"batch_size": 12, "micro_batch": 0, "epochs": 2, "evaluate_every": 1000}
        if read_recipe(name).objective.encoder:
            small["encoder"] = encoder
        recipe = read_recipe(name, {key: str(value) for key, value in (small | settings).items()})
        options = {"progress": progress} if progress else {}
        folder = tmp_path / into
        return folder, train(
            recipe, data, data, folder, seed=seed, init=list(map(str, init)), **options
        )

    return fit
