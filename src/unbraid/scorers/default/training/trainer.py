"""The recipe `default`: words, a text encoder, teachers, and last the network that is kept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import torch

from unbraid.core.errors import InputError, ModelError
from unbraid.core.files import whole_folder
from unbraid.core.labels import Labels
from unbraid.core.progress import Progress, silent
from unbraid.core.scores import Floats
from unbraid.scorers.default import DefaultScorer
from unbraid.scorers.default.features.extractor import feature_names
from unbraid.scorers.default.features.meanings import Meanings
from unbraid.scorers.default.scorer import Decoding
from unbraid.scorers.default.shapes import BARRED, Sizes
from unbraid.scorers.default.storage import save
from unbraid.scorers.default.training.checkpoint import Checkpoints, load_arrays, save_arrays
from unbraid.scorers.default.training.encoded_texts import encoded_texts, numbered
from unbraid.scorers.default.training.encoded_words import meanings_from
from unbraid.scorers.default.training.encoding_layers import EncodedInput, Imitation
from unbraid.scorers.default.training.epochs import TrainingSet, epochs
from unbraid.scorers.default.training.examples import Examples
from unbraid.scorers.default.training.fine_tuning import fine_tuned
from unbraid.scorers.default.training.fitting import checked_arrays, judge
from unbraid.scorers.default.training.network import Network
from unbraid.scorers.default.training.options import FINE_TUNING, TUNABLE, Options, changed
from unbraid.scorers.default.training.samples import around_labels, check_labelled, sample_of
from unbraid.scorers.default.training.teaching import Predictions, has_gaps, predict, taught
from unbraid.scorers.default.training.words import learn_words, widespread_words
from unbraid.scorers.loading import load_scorer

_LABELS = ("topics", "requests", "answers", "solves")
"""The field of `RoleLabels` that teaches each of `OUTPUTS`."""

_TEACHER_OPTIONS = ("teacher_epochs", "variation", "words", "meanings_from", "text_encoder")


def settings(overrides: Mapping[str, str], *, fine_tuning: bool = False) -> dict[str, Any]:
    """Return the settings by name, with the overrides checked and applied."""
    chosen = msgspec.structs.asdict(changed(FINE_TUNING if fine_tuning else Options(), overrides))
    if not fine_tuning:
        return chosen
    if fixed := [name for name in overrides if name not in TUNABLE]:
        raise ModelError(
            f"default: with --init, {fixed[0]} is that model's. Choose from: {', '.join(TUNABLE)}."
        )
    return {name: chosen[name] for name in TUNABLE}


def train(
    data: Sequence[Labels],
    dev: Sequence[Labels],
    folder: Path,
    *,
    seed: int = 0,
    init: str | None = None,
    overrides: Mapping[str, str] | None = None,
    device: str = "cpu",
    progress: Progress = silent,
    report: Callable[[str], None] = lambda line: None,
) -> None:
    """Train a model and write it to the folder. Run again, a broken-off run goes on.

    Args:
        dev: Scored after each epoch. A new model keeps its last epoch, since the falling learning
            rate gains more than dev can show. For fine-tuning, see `fine_tuned`.
        init: The name or folder of a default model to fine-tune.
    """
    chosen = settings(overrides or {}, fine_tuning=init is not None)
    options = Options(**chosen)
    start = None if init is None else _default_model(init)
    _check(data, dev, folder)
    record = chosen | {"seed": seed, "fine_tuned": start is not None}
    record["labelled_messages"] = sum(len(log.threads) for log in data)
    with torch.random.fork_rng(devices=[]):
        if start:
            tuned = fine_tuned(start, data, dev, options, seed, _bar(progress, "Training"), report)
            save(tuned, folder, record)
        else:
            run = Run(data, folder, options, seed, device, progress)
            save(run.student(run.taught_training_set(report), dev, report), folder, record)
            run.checkpoints.clear()
    report(f"Saved. Use it with --model {folder}")


class Run:
    """The stages of training a new model. Each leaves a checkpoint, and is not done twice."""

    def __init__(
        self,
        data: Sequence[Labels],
        folder: Path,
        options: Options,
        seed: int,
        device: str,
        progress: Progress,
    ) -> None:
        self._options, self._seed, self._device, self._progress = options, seed, device, progress
        self.samples, texts = numbered([sample_of(log) for log in data])
        # A thread's name is arbitrary, and the same labels may name it differently next time.
        lines = (line._replace(thread=None) for sample in self.samples for line in sample)
        self.checkpoints = Checkpoints(folder, lines)
        progress("Learning words", 0, None)
        logs = [log.messages for log in data]
        # Heads that no label has taught would give made-up probabilities, so there are none then.
        has_heads = all(_teaches(data, name) for name in ("requests", "answers"))
        meanings = self._meanings(data) if has_heads else None
        self._encodings = self._encoded(texts) if options.text_encoder else None
        self._untaught = [at for at, name in enumerate(_LABELS) if not _teaches(data, name)]
        lexicon, self._vectors = learn_words(logs, options.words, options.word_width, meanings)
        self._sizes = options.sizes(meanings.width) if meanings else Sizes(*options.sizes(0)[:4])
        # An export's marks alone are a biased sample of links, so they count only with teachers.
        own = [each for each, log in zip(self.samples, data, strict=True) if not log.from_marks]
        labelled = [around_labels(sample) for sample in own or self.samples]
        self.training_set = TrainingSet(labelled, (), lexicon, feature_names(), options)

    def _meanings(self, data: Sequence[Labels]) -> Meanings:
        if not (name := self._options.meanings_from):
            bundled = _default_model("default").lexicon.meanings
            assert bundled is not None
            return bundled
        path = self.checkpoints.path("meanings", name)
        if not path.exists():
            words = widespread_words([log.messages for log in data])
            made = meanings_from(name, words, self._progress)
            save_arrays(path, {"keys": made.keys, "codes": made.codes, "scales": made.scales})
        return Meanings(**load_arrays(path))

    def _encoded(self, texts: list[str]) -> Floats:
        path = self.checkpoints.path("encodings", self._options.text_encoder)
        if not path.exists():
            torch.manual_seed(self._seed)
            table = encoded_texts(self._options, self.samples, texts, self._device, self._progress)
            save_arrays(path, {"table": table})
        return load_arrays(path)["table"]

    def taught_training_set(self, report: Callable[[str], None]) -> TrainingSet:
        """Return the training set with the teachers' labels for what has none."""
        if not (self._options.teachers and has_gaps(self.samples)):
            return self.training_set
        predictions = [self.teacher_predictions(number) for number in range(self._options.teachers)]
        completed, others = taught(self.samples, predictions)
        count = sum(line.labelled for sample in others for line in sample)
        report(f"The teachers labelled {count:,} more messages.")
        return replace(self.training_set, samples=completed, taught=others)

    def teacher_predictions(self, number: int) -> Predictions:
        """Train one teacher, and return what it says of every message."""
        decisive = [getattr(self._options, name) for name in _TEACHER_OPTIONS]
        path = self.checkpoints.path(f"teacher{number}", (self._seed, decisive))
        if not path.exists():
            teacher = self.teacher(number, path.with_suffix(".weights.npz"))
            save_arrays(path, predict(teacher, self.samples, self.training_set))
        return load_arrays(path)

    def teacher(self, number: int, checkpoint: Path | None) -> Network:
        """Train a network that is too wide, and so too slow, to be shipped."""
        seed = self._seed + 1 + number
        sizes = self._sizes._replace(message=192, first=128, second=96)
        sizes = sizes._replace(summary=32, head=128) if sizes.head else sizes
        torch.manual_seed(seed)
        network = self._untrained(sizes, is_teacher=True)
        options = msgspec.structs.replace(
            self._options, epochs=self._options.teacher_epochs, invented_share=0.0
        )
        advance = _bar(self._progress, f"Teacher {number + 1} of {options.teachers}")
        for _ in epochs(
            network, replace(self.training_set, options=options), seed, advance, checkpoint
        ):
            pass
        return network

    def student(
        self, training_set: TrainingSet, dev: Sequence[Labels], report: Callable[[str], None]
    ) -> DefaultScorer:
        """Train the network that is kept."""
        lookahead, lexicon = self._options.lookahead, training_set.lexicon
        held_out = (around_labels(sample_of(log)) for log in dev)
        examples = Examples(held_out, lexicon, training_set.features, lambda: lookahead)
        torch.manual_seed(self._seed)
        network = self._untrained(self._sizes, is_teacher=False)
        path = self.checkpoints.path("student", (self._seed, self._options))
        for epoch in epochs(
            network, training_set, self._seed, _bar(self._progress, "Training"), path
        ):
            if len(examples):
                loss, accuracy = judge(network, examples)
                report(f"Epoch {epoch}: dev loss {loss:.3f}, {accuracy:.1f}% placed rightly")
        weights = checked_arrays(network)
        if self._sizes.head:
            weights["outputs_bias"][self._untaught] = BARRED
        else:
            report("With no labels of requests and answers, this model gives only links.")
        decoding = Decoding("greedy" if lexicon.meanings else "thread-mass")
        return DefaultScorer(lexicon, weights, lookahead, training_set.features, decoding)

    def _untrained(self, sizes: Sizes, *, is_teacher: bool) -> Network:
        rarity: Floats = self.training_set.lexicon.rarity
        network = Network.untrained(sizes, self.training_set.features, rarity, self._vectors)
        if self._encodings is not None and is_teacher:
            network.encoded_input = EncodedInput(self._encodings, sizes.message)
        elif self._encodings is not None:
            network.imitation = Imitation(self._encodings, sizes.message)
        return network.to(self._device)


def _teaches(data: Sequence[Labels], name: str) -> bool:
    return any(any(getattr(log.roles, name).values()) for log in data)


def _check(data: Sequence[Labels], dev: Sequence[Labels], folder: Path) -> None:
    """Refuse now what would otherwise fail after the training."""
    if not data:
        raise InputError("There are no labels to learn from. Give labelled logs with --data.")
    for log in (*data, *dev):
        check_labelled(log, sample_of(log))
    with whole_folder(folder):
        pass


def _default_model(name: str) -> DefaultScorer:
    scorer = load_scorer(name)
    if not isinstance(scorer, DefaultScorer):
        raise ModelError(
            f"{name}: the recipe default cannot start from this kind of model. "
            "Give --init default, or a folder made by `unbraid train default`."
        )
    return scorer


def _bar(progress: Progress, task: str) -> Callable[[float], None]:
    return lambda share: progress(task, round(100 * share), 100)
