"""Training any of the papers' recipes: checking the inputs, then building and fitting a task."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from unbraid.core.errors import InputError, ModelError, OutputError
from unbraid.core.labels import Labels
from unbraid.core.progress import Progress, silent
from unbraid.papers.assembly import transformer_pair_encoder, word_pair_encoder
from unbraid.papers.encoders import PairEncoder
from unbraid.papers.network import Network
from unbraid.papers.pretrained import fetch_encoder
from unbraid.papers.training.accelerator import start_accelerator
from unbraid.papers.training.averaging import average_models, start_from
from unbraid.papers.training.checkpoint import CHECKPOINT, Run, finished_run
from unbraid.papers.training.counts import CountTask, scores_of, search_rule
from unbraid.papers.training.gold import Gold
from unbraid.papers.training.links import LinkTask
from unbraid.papers.training.loop import Job, Loop
from unbraid.papers.training.post_training import PostTrainingTask, exchanges_of, read_forum
from unbraid.papers.training.recipe import Recipe, read_recipe
from unbraid.papers.training.same_thread import SameThreadTask
from unbraid.papers.training.task import Task
from unbraid.papers.training.word_vectors import GloveTask, read_vectors, sentences_of
from unbraid.scorers.base import Scorer
from unbraid.scorers.devices import choose_device

# A first stage (word vectors, post-training) has its own recipe, but takes these from the main one.
_INHERITED = ("device", "precision", "checkpoint_minutes", "minutes", "max_steps", "dev_messages")


def train(
    recipe: Recipe,
    data: Sequence[Labels],
    dev: Sequence[Labels],
    folder: Path,
    *,
    seed: int = 0,
    init: Sequence[str] = (),
    scorer: Scorer | None = None,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda line: None,
) -> Run | None:
    """Train a recipe into `folder`, going on from its checkpoint if it has one.

    Args:
        init: A model folder to start from; for `model-average`, the folders to average.
        scorer: What a reply counter is fitted to, in place of loading the recipe's `scorer`.

    Returns:
        The record of the run, unless the recipe takes no steps.
    """
    task = recipe.objective.task
    if task == "average":
        average_models(init, folder)
        report(f"Saved the average of {len(init)} models to {folder}.")
        return None
    if len(init) > (task == "links"):
        raise ModelError(
            f"{recipe.name}: takes {'one' if task == 'links' else 'no'} --init. "
            "To average several models, use the recipe model-average."
        )
    logs, dev_logs = list(map(Gold, data)), list(map(Gold, dev))
    from_forum = task == "post-training" and recipe.objective.forum
    if not logs and task != "rule" and not from_forum:
        raise InputError(f"{recipe.name}: there is nothing to train on. Give --data.")
    if not dev_logs and task != "word-vectors" and not from_forum:
        raise InputError(f"{recipe.name}: needs labelled logs to choose a model on. Give --dev.")
    if task == "rule":
        search_rule(
            scores_of(recipe, scorer, dev_logs, progress), dev_logs, folder, progress, report
        )
        return None

    device = choose_device(recipe.schedule.device)
    accelerator = start_accelerator(device)
    if not accelerator.is_main_process:
        progress, report = silent, lambda line: None
    inputs = {"seed": seed, "init": list(init), "data": _digest(logs), "dev": _digest(dev_logs)}
    job = Job(folder, seed, inputs, device, accelerator, progress, report)
    try:
        return _Trainer(logs, dev_logs, init[0] if init else None, scorer).fit(recipe, job)
    finally:
        accelerator.state.destroy_process_group()


class _Trainer:
    def __init__(
        self, data: list[Gold], dev: list[Gold], init: str | None, scorer: Scorer | None
    ) -> None:
        self.data, self.dev, self.init, self.scorer = data, dev, init, scorer

    def fit(self, recipe: Recipe, job: Job) -> Run:
        job = replace(job, settings=job.settings | recipe.settings())
        if run := finished_run(job.folder, job.settings):
            job.report(f"{job.folder} is already trained with these settings and data.")
            return run
        task = self.task(recipe, job)
        try:
            job.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(
                f"{job.folder}: cannot be made: {error.strerror}. Give another folder with -o."
            ) from error
        job.report(f"{recipe.name}: {task.size:,} training and {task.dev_size:,} dev examples.")
        run = Loop(task, recipe.schedule, job).fit()
        job.report(
            f"Stopped by `{run.stopped_by}` after {run.steps:,} steps and {run.seconds / 60:.1f} "
            f"minutes. {job.folder} has the weights of step {run.evaluations[run.best]['step']:,}."
        )
        return run

    def task(self, recipe: Recipe, job: Job) -> Task:
        objective = recipe.objective
        if objective.task == "links":
            return LinkTask(self.network(recipe, job), objective, self.data, self.dev, job.progress)
        torch.manual_seed(job.seed)
        if objective.task == "word-vectors":
            return GloveTask(self.data, objective.vector_width)
        if objective.task == "same-thread":
            return SameThreadTask(self.data, self.dev)
        if objective.task == "counts":
            scores = scores_of(recipe, self.scorer, [*self.data, *self.dev], job.progress)
            return CountTask(recipe, self.data, self.dev, scores)
        if not objective.forum:
            return PostTrainingTask(recipe, exchanges_of(self.data), exchanges_of(self.dev))
        posts = read_forum(Path(objective.forum))
        held_out = min(1000, max(2, len(posts) // 20))
        return PostTrainingTask(recipe, posts[:-held_out], posts[-held_out:])

    def network(self, recipe: Recipe, job: Job) -> Network:
        design, objective = recipe.design, recipe.objective
        torch.manual_seed(job.seed)
        if self.init:
            return start_from(self.init, design)
        encoder, vectors = objective.encoder, objective.vectors
        if objective.post_train:
            encoder = self.first_stage("post-training", recipe, job, "encoder", "forum")
        if design.word_vectors and not vectors:
            vectors = self.first_stage("glove", recipe, job, "vector_width")

        # Seeded again so that a resumed run, which skips the first stage, draws the same numbers.
        torch.manual_seed(job.seed)
        pair_encoder: PairEncoder | None = None
        if design.transformer:
            pair_encoder = transformer_pair_encoder(design, *fetch_encoder(encoder))
        elif design.word_vectors:
            job.report(f"Reading word vectors from {vectors}.")
            used = {word for words in sentences_of(self.data) for word in words}
            pair_encoder = word_pair_encoder(design, *read_vectors(Path(vectors), used))
        return Network(design, pair_encoder)

    def first_stage(self, name: str, recipe: Recipe, job: Job, *shared: str) -> str:
        """Train the recipe `name` into a subfolder, and return its path."""
        folder = job.folder / name
        if folder.is_dir() and (job.folder / CHECKPOINT).exists():
            # The checkpoint will overwrite these weights, so training them further is wasted.
            return str(folder)
        settings = recipe.settings()
        stage = read_recipe(name, {key: str(settings[key]) for key in (*_INHERITED, *shared)})
        self.fit(stage, replace(job, folder=folder))
        job.accelerator.free_memory()  # Accelerate would otherwise keep the stage's network alive.
        return str(folder)


def _digest(logs: Sequence[Gold]) -> str:
    digest = hashlib.sha256()
    for gold in logs:
        digest.update(ascii([gold.parents, [each.text for each in gold.messages]]).encode())
    return digest.hexdigest()[:16]
