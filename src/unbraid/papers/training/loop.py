"""The training loop that every task shares."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch.nn.attention import SDPBackend, sdpa_kernel

from unbraid.core.errors import ModelError
from unbraid.core.progress import Progress
from unbraid.core.scores import Indexes
from unbraid.papers.training.checkpoint import RECORD, Checkpoint, Run
from unbraid.papers.training.optimizers import make_optimizer, rate_share
from unbraid.papers.training.settings import Schedule
from unbraid.papers.training.task import Task
from unbraid.papers.transformer import Transformer


@dataclass(frozen=True)
class Job:
    """Where a task is trained and saved, and where its progress is reported.

    Attributes:
        settings: Everything that decides the result. A checkpoint is compared with it.
    """

    folder: Path
    seed: int
    settings: dict[str, Any]
    device: torch.device
    accelerator: Accelerator
    progress: Progress
    report: Callable[[str], None]


class Loop:
    """Fits a task and saves the weights that do best on dev.

    The order of examples and all dropout follow from the seed and the step's number, so a resumed
    run equals an unbroken one. A step covers `batch_size` examples however many processes there
    are.
    """

    def __init__(self, task: Task, schedule: Schedule, job: Job) -> None:
        self.task, self.schedule, self.job = task.to(job.device), schedule, job
        self.optimizer = make_optimizer(task, schedule)
        self.device_type = job.device.type
        usual = "float16" if self.device_type == "cuda" else "float32"
        self.dtype = getattr(torch, usual if schedule.precision == "auto" else schedule.precision)
        self.scaler = torch.amp.GradScaler(self.device_type, enabled=self.dtype == torch.float16)
        self.checkpoint = Checkpoint(job.folder, task, self.optimizer, self.scaler)
        self.run = self.checkpoint.resume(job.settings)
        self.parallel_task = job.accelerator.prepare_model(task)
        self.micro_batch = schedule.micro_batch or schedule.batch_size
        self.epoch_steps = math.ceil(task.size / schedule.batch_size)
        self.all_steps = math.ceil(schedule.epochs * self.epoch_steps)
        self._order = (-1, np.zeros(0, np.int64))

    def fit(self) -> Run:
        run, job = self.run, self.job
        if job.accelerator.is_main_process:
            # An earlier run's record would make an interrupted run look finished.
            (job.folder / RECORD).unlink(missing_ok=True)
        if run.steps:
            job.report(f"Resuming from step {run.steps:,}.")
        else:
            self.evaluate()
        interval = math.ceil(self.schedule.evaluate_every * self.epoch_steps)
        saved_at = run.seconds
        while not (reason := self.reason_to_stop()):
            self.step()
            job.progress("Training", min(1, self.done(run.steps)) * 100, 100)
            if run.steps % interval == 0:
                self.evaluate()
            if (
                job.accelerator.is_main_process
                and run.seconds - saved_at >= self.schedule.checkpoint_minutes * 60
            ):
                self.checkpoint.save(run)
                saved_at = run.seconds
        if run.evaluations[-1]["step"] < run.steps:
            self.evaluate()
        run.stopped_by = reason
        if job.accelerator.is_main_process:
            if run.cut_short:
                self.checkpoint.save(run)
            run.write(job.folder)
            if not run.cut_short:
                self.checkpoint.path.unlink(missing_ok=True)
        job.accelerator.wait_for_everyone()
        return run

    def reason_to_stop(self) -> str:
        run, schedule = self.run, self.schedule
        reasons = {
            "epochs": run.steps >= self.all_steps,
            "patience": 0 < schedule.patience < len(run.evaluations) - run.best,
            "max_steps": 0 < schedule.max_steps <= run.steps,
            "minutes": 0 < schedule.minutes * 60 <= run.seconds,
        }
        return next((name for name, holds in reasons.items() if holds), "")

    def done(self, steps: float) -> float:
        """Return the share of the run that is over, by whichever limit is nearest."""
        by_steps = steps / min(self.all_steps, self.schedule.max_steps or math.inf)
        return max(by_steps, self.run.seconds / (self.schedule.minutes * 60 or math.inf))

    def examples(self) -> Indexes:
        """Return the examples of the next step."""
        epoch, step = divmod(self.run.steps, self.epoch_steps)
        if self._order[0] != epoch:
            shuffler = np.random.default_rng([self.job.seed, epoch])
            self._order = epoch, shuffler.permutation(self.task.size)
        size = self.schedule.batch_size
        return self._order[1][step * size : (step + 1) * size]

    def step(self) -> None:
        run, accelerator = self.run, self.job.accelerator
        started, cpu_started = time.monotonic(), time.process_time()
        self.task.train()
        for module in self.task.modules():
            if isinstance(module, Transformer):
                module.train(self.schedule.encoder_dropout)
        entropy = np.random.SeedSequence([self.job.seed, run.steps, accelerator.process_index])
        torch.manual_seed(int(entropy.generate_state(1)[0]))

        examples = self.examples()
        pieces, counted = self.own_micro_batches(examples)
        weight = counted * accelerator.num_processes / len(examples)
        total = 0.0
        for piece in pieces:
            last = piece is pieces[-1]
            with nullcontext() if last else accelerator.no_sync(self.parallel_task):
                with self.precision():
                    loss = self.parallel_task(piece) * weight
                self.scaler.scale(loss).backward()
            total += loss.item()

        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * rate_share(self.schedule, self.done(run.steps + 0.5))
        if self.schedule.clip:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.task.parameters(), self.schedule.clip)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()

        seconds = time.monotonic() - started
        if self.device_type == "cpu":
            # Time spent waiting for a busy processor does not count toward `minutes`.
            seconds = min(seconds, time.process_time() - cpu_started)
        sums = self.sum_over_processes({"loss": total, "seconds": seconds})
        if not self.scaler.is_enabled():  # float16 expects overflows, and skips their steps.
            self.check_finite(sums["loss"])
        run.steps += 1
        run.examples += len(examples)
        run.seconds += sums["seconds"] / accelerator.num_processes

    def evaluate(self) -> None:
        run, job = self.run, self.job
        self.task.eval()
        pieces, counted = self.own_micro_batches(np.arange(self.task.dev_size))
        sums: Counter[str] = Counter()
        with torch.no_grad(), self.precision():
            for number, piece in enumerate(pieces, 1):
                sums.update(self.task.measure(piece))
                job.progress("Evaluating on dev", number, len(pieces))
        figures = self.task.figures(
            self.sum_over_processes({k: v * counted for k, v in sums.items()})
        )
        self.check_finite(figures["loss"])
        run.evaluations.append({"step": run.steps, "examples": run.examples, **figures})
        better = run.steps > 0 and (
            not run.best
            or self.task.quality(figures) > self.task.quality(run.evaluations[run.best])
        )
        if better:
            run.best = len(run.evaluations) - 1
            if job.accelerator.is_main_process:
                self.task.save(job.folder)
        shown = ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
        when = f"Epoch {run.steps / self.epoch_steps:.2f}, step {run.steps:,}"
        job.report(f"{when if run.steps else 'Untrained'}: dev {shown}{' (saved)' * better}")

    def own_micro_batches(self, examples: Indexes) -> tuple[list[Indexes], bool]:
        """Return this process's share in micro-batches, and whether it counts.

        Every process must join each exchange of gradients, so one with no share is given an
        example whose loss is multiplied by zero.
        """
        accelerator = self.job.accelerator
        mine = examples[accelerator.process_index :: accelerator.num_processes]
        pieces = [mine[at : at + self.micro_batch] for at in range(0, len(mine), self.micro_batch)]
        return pieces or [examples[:1]], bool(pieces)

    def sum_over_processes(self, sums: Mapping[str, float]) -> dict[str, float]:
        """Add up the sums of every process. All must give the same names in the same order."""
        accelerator = self.job.accelerator
        own = torch.tensor(list(sums.values()), dtype=torch.float64, device=accelerator.device)
        return dict(zip(sums, accelerator.reduce(own, "sum").tolist(), strict=True))

    @contextmanager
    def precision(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.dtype != torch.float32:
                stack.enter_context(torch.autocast(self.device_type, self.dtype))
                if self.device_type == "cpu" and self.task.training:
                    # The fused kernel's gradient is very slow there in half precision.
                    stack.enter_context(sdpa_kernel(SDPBackend.MATH))
            yield

    def check_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise ModelError(
                f"{self.job.folder}: training diverged at step {self.run.steps:,}: the loss is "
                f"{loss}. Lower learning_rate."
            )
