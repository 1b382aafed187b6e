"""How far a run has come, and the file from which it resumes. Nothing is pickled."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from unbraid.core.errors import ModelError
from unbraid.core.files import whole_file
from unbraid.papers.training.recipe import DEFAULTS
from unbraid.scorers.torch_state import restore_state, state_tensors

RECORD = "training.json"
CHECKPOINT = "checkpoint.safetensors"

# These say when to stop or where to run, so a run may resume with other values.
_MAY_CHANGE = {"minutes", "max_steps", "checkpoint_minutes", "device", "micro_batch", "precision"}


@dataclass
class Run:
    """The state of a run besides its weights, which is also its training.json.

    Attributes:
        settings: The recipe's settings, the seed and a digest of the data.
        examples: How many the weights have been fitted to, counting repeats.
        seconds: Time spent in training steps, which is what `minutes` limits.
        evaluations: Dev figures in order, starting with those of the untrained weights.
        best: Which of the evaluations is of the weights that were saved.
        stopped_by: The setting that ended the run; empty while it goes on.
    """

    settings: dict[str, Any]
    steps: int = 0
    examples: int = 0
    seconds: float = 0.0
    evaluations: list[dict[str, float]] = field(default_factory=list)
    best: int = 0
    stopped_by: str = ""

    def __post_init__(self) -> None:
        # A run recorded before a setting existed had that setting's default.
        self.settings = DEFAULTS | self.settings

    @property
    def cut_short(self) -> bool:
        """Whether a budget ended the run, so that it can go on with a larger one."""
        return self.stopped_by in ("minutes", "max_steps")

    def write(self, folder: Path) -> None:
        with whole_file(folder / RECORD) as file:
            file.write(json.dumps(asdict(self), indent=1).encode())


def finished_run(folder: Path, settings: Mapping[str, Any]) -> Run | None:
    """Return the run that ended in this folder, if these settings would add nothing to it."""
    try:
        run = Run(**json.loads((folder / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    changed = {name for name, value in settings.items() if run.settings.get(name) != value}
    if run.cut_short and changed & {"minutes", "max_steps"}:
        return None
    return run if run.stopped_by and changed <= _MAY_CHANGE else None


class Checkpoint:
    """One file with the weights, the optimizer's state and the `Run`, replaced as a whole."""

    def __init__(
        self, folder: Path, module: torch.nn.Module, optimizer: torch.optim.Optimizer, scaler: Any
    ) -> None:
        self.path = folder / CHECKPOINT
        self._module, self._optimizers, self._scaler = module, {"optimizer": optimizer}, scaler

    def save(self, run: Run) -> None:
        tensors = state_tensors(self._module, self._optimizers)
        notes = {"run": json.dumps(asdict(run)), "scaler": json.dumps(self._scaler.state_dict())}
        with whole_file(self.path) as file:
            file.write(save(tensors, notes))

    def resume(self, settings: dict[str, Any]) -> Run:
        """Restore the weights and the optimizer if there is a checkpoint; else begin a run."""
        if not self.path.exists():
            return Run(settings)
        try:
            with safe_open(self.path, "pt") as file:
                run = Run(**json.loads(file.metadata()["run"]))
                self._check(run.settings, settings)
                tensors = {name: file.get_tensor(name) for name in list(file.keys())}
                restore_state(self._module, self._optimizers, tensors)
                self._scaler.load_state_dict(
                    json.loads(file.metadata()["scaler"]) or self._scaler.state_dict()
                )
        except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
            reason = str(error).partition("\n")[0]
            raise ModelError(
                f"{self.path}: the checkpoint is damaged ({reason}). Delete it to start afresh."
            ) from error
        run.settings, run.stopped_by = settings, ""
        return run

    def _check(self, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        for name, value in now.items():
            if name not in _MAY_CHANGE and before.get(name) != value:
                raise ModelError(
                    f"{self.path}: is of a run whose {name} was {before.get(name)!r}, not "
                    f"{value!r}. Delete it to start afresh, or give another folder with -o."
                )
