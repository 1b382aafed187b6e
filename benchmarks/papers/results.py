"""Turn finished runs into our rows of docs/papers.md, the predictions and the curves.

It needs only the runs' saved scores and records, and no weights.
"""

import json
from pathlib import Path

import matplotlib.pyplot as plt
from harness import SavedScores, corpus, once, parser, row, write_predictions
from runs import RUNS

import unbraid
from unbraid.evaluation.evaluate import evaluate
from unbraid.model import Model
from unbraid.papers.shortlist import Shortlist

HERE = Path(__file__).parent
COLUMNS = ("link_p", "link_r", "link_f1", "recall_at_1", "recall_at_5", "recall_at_10")
COLUMNS += ("vi", "ari", "one_to_one", "exact_p", "exact_r", "exact_f1")
MAIN = {"dialbert": "DialBERT", "dialbert-no-bilstm": "DialBERT − BiLSTM", "bert-mf": "BERT+MF"}
WINDOW = 50


def score_untrained_rows(runs):
    """Score the rules, the ensembles and the oracle, each into a folder of its own."""
    members = [SavedScores(runs / f"feedforward-{seed}") for seed in range(10)]
    models = {name: (unbraid.load(name), None) for name in ("last-mention", "lowe")}
    models |= {how: (Model(members, how, how), None) for how in ("union", "vote", "intersect")}
    models["oracle"] = Model(SavedScores(runs / "bert-mf"), "bert-mf"), "matching-oracle"
    for name, (model, decoder) in models.items():
        once(
            runs / name / "test.json",
            lambda model=model, decoder=decoder: evaluate(corpus("test"), model, decoder=decoder),
        )


def print_rows(runs):
    row("run", "part", *COLUMNS)
    for path in sorted([*runs.glob("*/dev.json"), *runs.glob("*/test.json")]):
        figures = json.loads(path.read_text())
        row(path.parent.name, path.stem, *(f"{figures[name]:.1f}" for name in COLUMNS))


def print_shortlist_recall():
    """Print the share of messages with a true parent among so many candidates."""
    row("candidates", "dev", "test")
    for size in (5, 8, 12, 16, WINDOW):
        shares = []
        for part in ("dev", "test"):
            found = []
            for log in corpus(part):
                gold = log.parent_indexes()
                lists = Shortlist(log.messages, size, WINDOW).candidates(list(gold))
                pairs = zip(gold.values(), lists, strict=True)
                found += [any(each in own for each in parents) for parents, own in pairs]
            shares.append(f"{100 * sum(found) / len(found):.1f}")
        row(size, *shares)


def write_records(runs):
    """Keep each run's size and dev evaluations, one run a line."""
    lines = []
    for name in RUNS:
        if (path := runs / name / "training.json").exists():
            record = json.loads(path.read_text())
            kept = {key: record[key] for key in ("steps", "examples", "stopped_by", "best")}
            curve = [{k: round(v, 4) for k, v in each.items()} for each in record["evaluations"]]
            lines.append(json.dumps({"run": name, **kept, "evaluations": curve}) + "\n")
    (HERE / "training.jsonl").write_text("".join(lines))


def draw_curves(runs):
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "curves"}
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    titles = {"link_f1": "Dev link F1", "loss": "Dev loss"}
    for panel, (key, title) in zip(panels, titles.items(), strict=True):
        for name, label in MAIN.items():
            curve = json.loads((runs / name / "training.json").read_text())["evaluations"]
            seen = [each["examples"] / 1000 for each in curve]
            panel.plot(seen, [each[key] for each in curve], marker="o", markersize=4, label=label)
        panel.set(title=title, xlabel="Thousands of messages trained on")
        panel.grid(alpha=0.3)
    panels[0].legend()
    figure.savefig(HERE.parents[1] / "docs/images/papers-training.svg", metadata={"Date": None})


def main():
    options = parser(__doc__)
    runs = options.parse_args().runs
    if missing := [name for name in RUNS if not (runs / name).is_dir()]:
        options.error(f"{runs} lacks the run {missing[0]}. Make it with train.py.")
    score_untrained_rows(runs)
    print_rows(runs)
    print_shortlist_recall()
    for name in MAIN:
        write_predictions(Model(SavedScores(runs / name), name))
    write_records(runs)
    draw_curves(runs)


if __name__ == "__main__":
    main()
