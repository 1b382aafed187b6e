"""What every task of a run is told."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from unbraid.core.corrections import Corrections
from unbraid.core.errors import ModelError, OutputError
from unbraid.linking.settings import LinkSettings
from unbraid.model import load, settings_of
from unbraid.readers.corrections import read_corrections
from unbraid.scorers.fingerprint import fingerprint

PART_SIZE = 40_960
"""Messages in a part: about two seconds of work, of which the overlap is a few percent."""


@dataclass(frozen=True)
class Settings:
    """Everything but the input that decides what a part holds.

    Attributes:
        models: Built-in names, or absolute paths of folders. So is `counts`.
        corrections: The absolute path of a corrections file.
        to: `jsonl` or `parquet`.
    """

    models: tuple[str, ...] = ("default",)
    ensemble: str | None = None
    decoder: str | None = None
    counts: str | None = None
    candidates: int = 0
    ignore_replies: bool = False
    to: str = "jsonl"
    part_size: int = PART_SIZE
    device: str = "auto"
    corrections: str | None = None

    def signature(self) -> dict[str, Any]:
        """Describe the settings by what they do: a model counts by its content, not its path."""
        deciding = {name: value for name, value in vars(self).items() if name != "device"}
        corrections = Path(self.corrections).read_bytes() if self.corrections else b""
        return deciding | {
            "models": fingerprint(self.models),
            "counts": self.counts and fingerprint([self.counts]),
            "corrections": hashlib.sha256(corrections).hexdigest(),
            "unbraid": version("unbraid"),
        }

    def read_corrections(self) -> Corrections:
        """Read the corrections file, if there is one."""
        return read_corrections(self.corrections) if self.corrections else Corrections()

    def load(self) -> LinkSettings:
        """Load the model and check the settings."""
        return settings_of(
            load(self.models, ensemble=self.ensemble, device=self.device),
            self.decoder,
            self.counts,
            candidates=self.candidates,
            ignore_replies=self.ignore_replies,
        )


@dataclass(frozen=True)
class Job:
    """One run, as a worker needs to know it.

    Attributes:
        signature: A digest of the settings' signature, as the run's own process sees it.
        reading: The options of `read`.
        scratch: A folder for the files that tasks pass on. It goes when the run ends.
        ledgers: A folder that keeps, for each piece of a cut channel, the threads at its end.
    """

    settings: Settings
    signature: str
    reading: dict[str, Any]
    scratch: Path
    ledgers: Path

    def linking(self) -> LinkSettings:
        """Return the model with its options, which each worker loads once."""
        if not self.scratch.is_dir():
            raise OutputError(
                f"{self.scratch.parent.parent}: a worker cannot see this folder. Put the inputs "
                "and the output on a file system that every worker mounts at the same path."
            )
        return _loaded(self.settings, self.signature)[0]

    def corrections(self) -> Corrections:
        """Return the corrections, which each worker reads once."""
        return _loaded(self.settings, self.signature)[1]


@lru_cache(maxsize=1)
def _loaded(settings: Settings, signature: str) -> tuple[LinkSettings, Corrections]:
    loaded = settings.load(), settings.read_corrections()
    if digest(settings.signature()) != signature:
        raise ModelError(
            "A worker has another version of unbraid or of the model. Install the same "
            "everywhere, and restart the workers."
        )
    return loaded


def digest(*values: Any) -> str:
    """Return a short name for some values that JSON can take."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]
