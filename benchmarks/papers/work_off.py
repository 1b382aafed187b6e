"""Work off the queue of runs for some minutes, and record each run that ends.

queue.jsonl and predictions/ hold the progress, and are meant to be committed. The folder of runs
holds only checkpoints, weights and scores: without it, an unfinished run starts again.
"""

import json
import time
from pathlib import Path

from harness import SavedScores, corpus, fit, parser, row, write_predictions
from queued_runs import FULL, SMALL, Average
from train import PARTS, save_scores

from unbraid.evaluation.evaluate import evaluate
from unbraid.model import Model
from unbraid.papers.training.averaging import average_models

PROGRESS = Path(__file__).with_name("queue.jsonl")
SHOWN = ("link_f1", "vi", "one_to_one", "exact_f1")


class TimeIsUp(Exception):
    """Ends a slice. The run goes on from its last checkpoint in the next one."""


class Worker:
    def __init__(self, folder, *, small, minutes):
        self.queue, self._part = (SMALL, "train-third") if small else (FULL, "train")
        self._folder, self._deadline = folder, time.monotonic() + minutes * 60

    def check_time(self, *_):
        if time.monotonic() > self._deadline:
            raise TimeIsUp

    def train(self, name):
        """Train a run and those that it uses, unless their folders show that this is done."""
        recipe, settings, uses, seed = self.queue[name]
        for used in uses.values():
            self.train(used)
        if not (self._folder / name / "training.json").exists():
            self.check_time()
            settings = settings | {key: self._folder / used for key, used in uses.items()}
            settings |= {"checkpoint_minutes": 1, "seed": seed, "progress": self.check_time}
            fit(recipe, self._folder / name, data=corpus(self._part), **settings)

    def model(self, name):
        """Return a run as a model that replays its scores on dev and test."""
        run, folder = self.queue[name], self._folder / name
        if not isinstance(run, Average):
            self.train(name)
        elif run.method == "weights":
            for member in run.members:
                self.train(member)
            average_models([str(self._folder / member) for member in run.members], folder)
        else:
            for member in run.members:
                self.model(member)
            return Model([SavedScores(self._folder / m) for m in run.members], name, run.method)
        for part in PARTS:
            self.check_time()
            save_scores(folder, [part], "cpu" if self.queue is SMALL else "auto")
        return Model(SavedScores(folder), name)

    def finish(self, name):
        """Return a run's line of the progress file."""
        model, line = self.model(name), {"run": name}
        for part in PARTS:
            figures = evaluate(corpus(part), model)
            line[part] = {key: round(value, 2) for key, value in figures.items()}
        if (record := self._folder / name / "training.json").exists():
            line["examples"] = json.loads(record.read_text())["examples"]
        write_predictions(model)
        return line


def finished():
    lines = PROGRESS.read_text().splitlines() if PROGRESS.exists() else ()
    return {line["run"]: line for line in map(json.loads, lines)}


def main():
    options = parser(__doc__)
    options.add_argument("--small", action="store_true", help="the runs with the small encoder")
    options.add_argument("--minutes", type=float, default=8, help="0 only lists the queue")
    arguments = options.parse_args()
    worker = Worker(arguments.runs, small=arguments.small, minutes=arguments.minutes)
    # Post-training has no score of its own, and is run for those that use it.
    names = [name for name in worker.queue if not name.startswith("post-training")]
    if unknown := set(arguments.only) - set(names):
        options.error(f"there is no run {min(unknown)} in this queue")
    try:
        for name in arguments.only or names:
            if name not in finished():
                line = worker.finish(name)
                with PROGRESS.open("a") as file:
                    file.write(json.dumps(line) + "\n")
    except TimeIsUp:
        print("The time is up. Run this again to go on.")
    done = finished()
    row("run", *(f"test {name}" for name in SHOWN))
    for name in names:
        row(name, *([done[name]["test"][key] for key in SHOWN] if name in done else ["queued"]))


if __name__ == "__main__":
    main()
