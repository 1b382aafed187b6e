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
from unbraid.scorers.default.training.calibration import calibrate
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
from unbraid.scorers.default.training.warm_start import with_features
from unbraid.scorers.default.training.words import learn_words, widespread_words
from unbraid.scorers.loading import load_scorer

_LABELS = ("topics", "requests", "answers", "solves")
"""The field of `RoleLabels` that teaches each of `OUTPUTS`."""

_TEACHER_SIZES = {"message": 192, "first": 128, "second": 96, "summary": 32, "head": 128}
"""A teacher that starts from nothing is too wide, and so too slow, to be shipped."""

_STUDENT_OPTIONS = ("epochs", "teachers", "taught_share", "invented_share")
"""The settings that no teacher depends on, so that changing them keeps its checkpoint."""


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
    unlabelled: Sequence[Labels] = (),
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
            rate gains more than dev can show, and its heads are calibrated on dev. So dev should
            come from other communities than `data`. For fine-tuning, see `fine_tuned`.
        unlabelled: More chat, for teachers to label.
        init: The name or folder of a default model to fine-tune.
    """
    chosen = settings(overrides or {}, fine_tuning=init is not None)
    options = Options(**chosen)
    name = init or options.start_from
    start = _default_model(name) if name else None
    if unlabelled and (init or not options.teachers):
        raise ModelError(
            "default: only teachers learn from --unlabelled, and there are none with --init or "
            "teachers=0. Give an export with marked replies as --data."
        )
    _check(data, dev, folder)
    record = chosen | {"seed": seed, "fine_tuned": init is not None}
    record["labelled_messages"] = sum(len(log.threads) for log in data)
    with torch.random.fork_rng(devices=[]):
        if start and init:
            tuned = fine_tuned(start, data, dev, options, seed, _bar(progress, "Training"), report)
            save(tuned, folder, record)
        else:
            run = Run(data, unlabelled, start, folder, options, seed, device, progress)
            save(run.student(run.taught_training_set(report), dev, report), folder, record)
            run.checkpoints.clear()
    report(f"Saved. Use it with --model {folder}")


class Run:
    """The stages of training a new model. Each leaves a checkpoint, and is not done twice."""

    def __init__(
        self,
        data: Sequence[Labels],
        unlabelled: Sequence[Labels],
        start: DefaultScorer | None,
        folder: Path,
        options: Options,
        seed: int,
        device: str,
        progress: Progress,
    ) -> None:
        self._options, self._seed, self._device, self._progress = options, seed, device, progress
        self._start = start
        logs = [*data, *unlabelled]
        self.samples, texts = numbered([sample_of(log) for log in logs])
        # A thread's name is arbitrary, and the same labels may name it differently next time.
        lines = (line._replace(thread=None) for sample in self.samples for line in sample)
        self.checkpoints = Checkpoints(folder, lines)
        self._encodings = self._encoded(texts) if options.text_encoder else None
        # A head that no label has taught would give made-up probabilities.
        self._untaught = [at for at, name in enumerate(_LABELS) if not _teaches(data, name)]
        if self._start:
            lexicon, self._vectors = self._start.lexicon, self._start.weights["topics"]
            biases = self._start.weights.get("outputs_bias")
            self._untaught = [at for at in self._untaught if biases is None or biases[at] == BARRED]
        else:
            progress("Learning words", 0, None)
            has_heads = all(_teaches(data, name) for name in ("requests", "answers"))
            lexicon, self._vectors = learn_words(
                [log.messages for log in logs],
                options.words,
                options.word_width,
                self._meanings(logs) if has_heads else None,
            )
        # An export's marks alone are a biased sample of links, so they count only with teachers.
        given = self.samples[: len(data)]
        own = [each for each, log in zip(given, data, strict=True) if not log.from_marks]
        labelled = [around_labels(sample) for sample in own or given]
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
        if self._start:
            # It remembers what further training wears away, such as a text encoder's lessons.
            start = Network(with_features(self._start, self.training_set.features))
            predictions.append(predict(start.to(self._device), self.samples, self.training_set))
        completed, others = taught(self.samples, predictions)
        count = sum(line.labelled for sample in others for line in sample)
        report(f"The teachers labelled {count:,} more messages.")
        return replace(self.training_set, samples=completed, taught=others)

    def teacher_predictions(self, number: int) -> Predictions:
        """Train one teacher, and return what it says of every message."""
        decisive = msgspec.structs.replace(self._options, **dict.fromkeys(_STUDENT_OPTIONS, 1))
        path = self.checkpoints.path(f"teacher{number}", (self._seed, decisive))
        if not path.exists():
            teacher = self.teacher(number, path.with_suffix(".weights.npz"))
            save_arrays(path, predict(teacher, self.samples, self.training_set))
        return load_arrays(path)

    def teacher(self, number: int, checkpoint: Path | None) -> Network:
        """Train one of the networks whose mean labels what has no labels."""
        seed = self._seed + 1 + number
        torch.manual_seed(seed)
        # Teachers that start apart make different mistakes, which their mean cancels.
        network = self._untrained(is_teacher=True, afresh=number > 0)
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
        network = self._untrained(is_teacher=False)
        path = self.checkpoints.path("student", (self._seed, self._options))
        for epoch in epochs(
            network, training_set, self._seed, _bar(self._progress, "Training"), path
        ):
            if len(examples):
                loss, accuracy = judge(network, examples)
                report(f"Epoch {epoch}: dev loss {loss:.3f}, {accuracy:.1f}% placed rightly")
        calibrate(network, examples)
        weights = checked_arrays(network)
        if network.sizes.head:
            weights["outputs_bias"][self._untaught] = BARRED
        else:
            report("With no labels of requests and answers, this model gives only links.")
        decoding = Decoding("greedy" if lexicon.meanings else "thread-mass")
        return DefaultScorer(lexicon, weights, lookahead, training_set.features, decoding)

    def _untrained(self, *, is_teacher: bool, afresh: bool = False) -> Network:
        lexicon, features = self.training_set.lexicon, self.training_set.features
        if self._start and not afresh:
            network = Network(with_features(self._start, features))
        else:
            sizes = self._options.sizes(lexicon.meanings.width if lexicon.meanings else 0)
            sizes = sizes._replace(word=self._vectors.shape[1])
            sizes = sizes._replace(**_TEACHER_SIZES) if is_teacher else sizes
            sizes = sizes if lexicon.meanings else Sizes(*sizes[:4])
            network = Network.untrained(sizes, features, lexicon.rarity, self._vectors)
        if self._encodings is not None and is_teacher:
            network.encoded_input = EncodedInput(self._encodings, network.sizes.message)
        elif self._encodings is not None:
            network.imitation = Imitation(self._encodings, network.sizes.message)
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
            "Name default, or a folder made by `unbraid train default`."
        )
    return scorer


def _bar(progress: Progress, task: str) -> Callable[[float], None]:
    return lambda share: progress(task, round(100 * share), 100)
