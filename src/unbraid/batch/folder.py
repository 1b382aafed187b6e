"""The output folder: its lock, its parts and its manifest."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import locket

from unbraid.batch.plan import Input, Part
from unbraid.batch.tasks import ledger_of
from unbraid.core.errors import OutputError
from unbraid.core.files import StrPath, put_in_place, whole_file

MANIFEST = "_manifest.json"
HEADER = {"kind": "unbraid batch", "format_version": 1}

# Readers of tables pass over names that start with a dot or an underscore.
_WORK = ".unbraid"
_PART = re.compile(r"part-(\d{7})-(\d{7})-([0-9a-f]{20})\.(jsonl|parquet)")


class Folder:
    """An output folder that this process has locked. Only files that it wrote are ever removed.

    A part's name holds a digest of all that decides its content, and a part appears whole or not
    at all. So the names alone say what is finished, however the last run ended.

    Attributes:
        scratch: See `Job`, which has `ledgers` too.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        # A task left over from a killed run finds its own scratch folder gone, and does no harm.
        self.scratch = path / _WORK / f"run-{os.urandom(6).hex()}"
        self.ledgers = path / _WORK / "ledgers"
        self._recorded = self._read_manifest()

    def finished_inputs(self) -> dict[tuple[str, ...], Input]:
        """Return, by their paths, the sound inputs of the last run whose parts are all here."""
        present = self._parts()
        return {
            tuple(each.paths): each
            for each in self._recorded
            if not each.errors and all(self._is_finished(part, present) for part in each.parts)
        }

    def arrange(self, inputs: Sequence[Input], ending: str) -> list[Part]:
        """Name the parts, remove every other one, and return those that are still to be made."""
        present = self._parts()
        planned = [part for each in inputs for part in each.parts]
        finished = {part.key for part in planned if self._is_finished(part, present)}
        for path in self.path.iterdir():
            if (found := _PART.fullmatch(path.name)) and not (
                found[3] in finished and present[found[3]][0] == path.name
            ):
                path.unlink()
        for path in self.ledgers.iterdir():
            if path.stem not in finished:
                path.unlink()
        number = -1
        for each in filter(lambda each: each.parts, inputs):
            # An input keeps its number where the order allows, so that its parts keep their names.
            before = (int(present[part.key][1]) for part in each.parts if part.key in finished)
            number = max(number + 1, next(before, 0))
            for within, part in enumerate(each.parts):
                part.file = f"part-{number:07}-{within:07}-{part.key}.{ending}"
                if part.key in finished and present[part.key][0] != part.file:
                    (self.path / present[part.key][0]).rename(self.path / part.file)
        return [part for part in planned if part.key not in finished]

    def write_manifest(self, summary: dict[str, Any], inputs: Sequence[Input]) -> None:
        """Say what the folder holds."""
        manifest = HEADER | summary | {"inputs": [asdict(each) for each in inputs]}
        draft = self.scratch / MANIFEST
        with whole_file(draft) as file:
            file.write(json.dumps(manifest, indent=1).encode() + b"\n")
        put_in_place(draft, self.path / MANIFEST)

    def _parts(self) -> dict[str, re.Match[str]]:
        found = (_PART.fullmatch(path.name) for path in self.path.iterdir())
        return {match[3]: match for match in found if match}

    def _is_finished(self, part: Part, present: dict[str, re.Match[str]]) -> bool:
        return part.key in present and (not part.cut or ledger_of(part.key, self.ledgers).exists())

    def _read_manifest(self) -> list[Input]:
        """Return the last run's inputs. They only save reading, so a damaged list is no loss."""
        path = self.path / MANIFEST
        with suppress(OSError, LookupError, TypeError, ValueError):
            manifest = json.loads(path.read_bytes())
            if not isinstance(manifest, dict) or manifest | HEADER != manifest:
                raise OutputError(
                    f"{path}: was written by another program or a later unbraid. "
                    "Give -o another folder."
                )
            return [Input.from_json(fields) for fields in manifest["inputs"]]
        return []


@contextmanager
def locked_folder(path: StrPath) -> Iterator[Folder]:
    """Make and lock an output folder. The lock goes with the process, however that ends."""
    work = Path(os.path.normpath(Path(path).absolute())) / _WORK
    with ExitStack() as stack:
        try:
            work.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locket.lock_file(str(work / "lock"), timeout=0))
            folder = Folder(work.parent)
            for left_over in work.glob("run-*"):
                shutil.rmtree(left_over, ignore_errors=True)
            folder.ledgers.mkdir(exist_ok=True)
            folder.scratch.mkdir()
        except locket.LockError as error:
            raise OutputError(
                f"{path}: another run is writing to this folder. Wait for it to end, "
                "or give -o another folder."
            ) from error
        except OSError as error:
            raise OutputError(
                f"{path}: cannot be the output folder: {error.strerror}. Name a folder that is "
                "writable and has free space."
            ) from error
        stack.callback(shutil.rmtree, folder.scratch, ignore_errors=True)
        yield folder


def is_output(path: Path) -> bool:
    """Say whether a file is a part or a manifest, by its name."""
    return path.name == MANIFEST or bool(_PART.fullmatch(path.name))
