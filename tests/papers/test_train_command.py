import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner

from unbraid.cli import main
from unbraid.papers.training.recipe import read_recipe, recipe_summaries


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def train(labelled_file, tmp_path):
    pytest.importorskip("torch")

    def train(recipe, *more, data=labelled_file):
        output = tmp_path / "model"
        return run("train", recipe, "--data", data, "--dev", labelled_file, "-o", output, *more)

    return train


def test_train_then_split_then_eval(train, labelled_file, tmp_path):
    trained = train("linear", "--set", "epochs=40", "--set", "learning_rate=0.3", "--seed", 3)
    split = run("split", labelled_file, "--model", tmp_path / "model")
    scored = run("eval", labelled_file, "--model", tmp_path / "model", "--json")

    assert (trained.exit_code, trained.stdout) == (0, "")
    assert "Untrained: dev loss" in trained.stderr
    assert json.loads(split.stdout.splitlines()[4])["parent"] == "1"
    assert json.loads(scored.stdout)["link_f1"] == 100


@pytest.mark.parametrize("spelling", ["--data {0} {1}", "--data {0} --data {1}", "--data={0} {1}"])
def test_several_paths_follow_one_flag_or_each_their_own(spelling, labelled_file, tmp_path):
    pytest.importorskip("torch")
    for ending in ("ascii", "annotation"):
        shutil.copy(labelled_file.with_name(f"help.{ending}.txt"), tmp_path / f"b.{ending}.txt")
    data = spelling.format(labelled_file, tmp_path / "b.ascii.txt").split()

    result = run("train", "linear", *data, "--dev", labelled_file, "-o", tmp_path / "model")

    assert "24 training and 12 dev examples" in result.stderr


def test_list_names_every_recipe():
    names = [line.split()[0] for line in run("train", "--list").stdout.splitlines()]

    assert names == ["default", *recipe_summaries()]


def test_show_prints_a_recipe_file_with_the_changes_made(tmp_path):
    shown = run("train", "multi", "--show", "--set", "thread_alpha=20").stdout
    (tmp_path / "mine.toml").write_text(shown)

    assert tomllib.loads(shown)["thread_alpha"] == 20
    expected = read_recipe("multi").settings() | {"thread_alpha": 20}
    assert read_recipe(str(tmp_path / "mine.toml")).settings() == expected


def test_the_two_papers_bert_recipes_keep_their_own_settings():
    findings, dialbert = (read_recipe(name).settings() for name in ("bert-mf", "dialbert-bert-mf"))

    keys = ("optimizer", "learning_rate", "batch_size", "message_tokens")
    assert [findings[key] for key in keys] == ["adamax", 5e-5, 64, 60]
    assert [dialbert[key] for key in (*keys[1:3], "pair_tokens")] == [2e-5, 4, 100]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("dailbert", "no such recipe. Did you mean dialbert?"),
        ("mf --set epoch=2", "no setting 'epoch'. Did you mean epochs?"),
        ("mf --set epochs=many", "epochs cannot be 'many'"),
        ("mf --set window=1", "window must be at least 2"),
        ("mf --set learning_rate=inf", "learning_rate must be a number over 0"),
        ("mf --set head=deep", "head must be one of linear, softsign"),
        ("mf --set future=3", "future needs context=bilstm"),
        ("mf --set epochs", "give a value"),
        ("mf --device cuda:99", "finds no device 'cuda:99'"),
        ("mf --init previous", "is not one of the papers' models"),
        ("bert --set encoder={empty}", "the encoder cannot be used"),
        ("dialbert --set encoder={empty}", "the encoder cannot be used"),
        ("glove-mf --set vectors={log}", "help.ascii.txt:1: is not a word followed by"),
        ("post-training --set forum={log}", "help.ascii.txt:1: is not a forum post"),
    ],
)
def test_a_mistake_is_explained_before_training(
    arguments, complaint, train, labelled_file, tmp_path
):
    result = train(*arguments.format(empty=tmp_path, log=labelled_file).split())

    assert result.exit_code
    assert complaint in result.stderr
    assert not (tmp_path / "model").exists()


def test_thread_labels_alone_are_refused(train, tmp_path):
    table = tmp_path / "threads.csv"
    table.write_text("speaker,text,gold_thread\nana,hello,a\nraj,hi ana,a\n")

    result = train("mf", data=table)

    assert result.exit_code == 1
    assert "has no messages with reply links" in result.stderr


def test_a_missing_extra_gives_its_install_command(train, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)

    assert 'pip install ".[train]"' in train("mf").stderr


def test_a_glove_file_and_a_forum_file_are_used(train, encoder, tmp_path):
    (tmp_path / "glove.txt").write_text("wifi 0.5 -1\nports 2 0.25\n")
    post = {"title": "wifi", "question": "which card", "answer": "an intel one"}
    (tmp_path / "forum.jsonl").write_text(f"{json.dumps(post)}\n" * 7)

    train("glove-mf", "--set", f"vectors={tmp_path / 'glove.txt'}", "--set", "epochs=1")
    assert json.loads((tmp_path / "model/config.json").read_text())["words"] == ["wifi", "ports"]
    changes = [f"--set=encoder={encoder}", f"--set=forum={tmp_path / 'forum.jsonl'}"]
    result = train("dialbert", *changes, "--set=epochs=1", "--set=window=3")
    assert "post-training: 10 training and 4 dev examples" in result.stderr


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda config: config["features"].append("phase_of_moon"), "phase_of_moon"),
        (lambda config: config["design"].update(head="softsign"), "does not fit the design"),
        (lambda config: config["design"].update(window="wide"), "window"),
        (lambda config: config["design"].update(window=5.5), "window"),
        (lambda config: config["design"].update(depth=3), "depth"),
        (lambda config: config.pop("design"), "'design' is missing"),
    ],
)
def test_a_damaged_model_is_refused_by_name(damage, complaint, fit, labelled_file):
    folder, _ = fit("linear")
    config = json.loads((folder / "config.json").read_text())
    damage(config)
    (folder / "config.json").write_text(json.dumps(config))

    result = run("split", labelled_file, "--model", folder)

    assert result.exit_code == 1
    assert complaint in result.stderr


def test_listing_recipes_and_the_rules_need_no_torch():
    modules = "cli.train scorers.reply_counts scorers.ensemble decoders.matching"
    modules += " papers.last_mention"
    imports = "; ".join(f"import unbraid.{module}" for module in modules.split())
    code = f"import sys; {imports}; sys.exit(bool({{'torch', 'scipy'}} & set(sys.modules)))"

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
