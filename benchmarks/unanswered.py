"""How well `unbraid questions --unanswered` does with predicted threads in place of gold ones.

The same rules pick the unanswered questions from both sets of threads, so this measures what
mistakes in splitting cost, and not the rules. A question is known by its opening message.

    UNBRAID_DATA=data python benchmarks/unanswered.py [--model NAME|FOLDER]
"""

import argparse
import os
from pathlib import Path

import numpy as np

import unbraid
from unbraid.core.labels import Labels
from unbraid.core.links import Links
from unbraid.readers.labels import read_labels
from unbraid.result import Result, links_of

SETS = {
    "Ubuntu dev": ["irc-disentanglement/dev"],
    "Gitter dev": ["gitter/nodejs.jsonl", "gitter/typescript.jsonl"],
}


def with_gold_threads(predicted: Result, labels: Labels) -> Result:
    """Return the same messages and mentions in their labelled threads."""
    (links,) = links_of(predicted)
    parents = labels.parent_indexes()
    roots: dict[str, int] = {}
    threads = np.arange(len(links))
    for index, name in sorted(labels.thread_indexes().items()):
        # A thread that opens in the context before the labels has its root there.
        threads[index] = roots.setdefault(name, min(parents.get(index, [index])))
    certain, marked = np.ones(len(links)), np.zeros(len(links), bool)
    return Result([Links(links.channel, threads, threads, certain, marked, links.mentions)])


def questions(result: Result, labels: Labels) -> dict[tuple[str, str], bool]:
    """Return whether each question that opens among the labelled messages is unanswered."""
    return {
        (labels.name, question.id): not question.answered
        for question in result.questions()
        if question.id in labels.threads
    }


def row(name: str, labelled: list[Labels], model: unbraid.Model) -> str:
    """Return a set's line of the table."""
    gold, said = {}, {}
    for labels in labelled:
        # What follows the last label could hold answers that the gold threads know nothing of.
        messages = labels.messages[: max(labels.thread_indexes()) + 1]
        predicted = model.disentangle(messages)
        gold |= questions(with_gold_threads(predicted, labels), labels)
        said |= questions(predicted, labels)
    true, listed = ({key for key, open_ in each.items() if open_} for each in (gold, said))
    right = len(true & listed)
    wrongly = sum(key in gold for key in listed - true)
    shares = (f"{100 * right / len(of):.1f}" if of else "–" for of in (listed, true))
    cells = (name, len(gold), len(true), len(listed), right, wrongly, *shares)
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="default")
    model = unbraid.load(parser.parse_args().model)
    if not os.environ.get("UNBRAID_DATA"):
        raise SystemExit("Set UNBRAID_DATA to the folder with irc-disentanglement and gitter.")
    print(
        "| Set | Gold questions | Gold unanswered | Listed | Right | Listed but answered "
        "| Precision | Recall |"
    )
    print("| --- |" + " ---: |" * 7)
    for name, paths in SETS.items():
        labelled = read_labels(Path(os.environ["UNBRAID_DATA"]) / path for path in paths)
        print(row(name, labelled, model))


if __name__ == "__main__":
    main()
