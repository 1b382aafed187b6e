"""One run: from the paths that the user named to a folder of parts."""

from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from unbraid.batch import tasks
from unbraid.batch.cluster import connected
from unbraid.batch.failures import blame
from unbraid.batch.folder import Folder, is_output, locked_folder
from unbraid.batch.graph import Graph
from unbraid.batch.job import Job, Settings, digest
from unbraid.batch.plan import Input, Part
from unbraid.batch.planning import Planner
from unbraid.core.corrections import warn_of_faults
from unbraid.core.errors import InputError, OutputError
from unbraid.core.files import StrPath, output_path, put_in_place
from unbraid.core.progress import Progress, silent
from unbraid.readers import exports
from unbraid.readers.corrections import channel_faults
from unbraid.writers import parquet


@dataclass(frozen=True)
class Outcome:
    """How a run went.

    Attributes:
        counts: Of the whole folder, as in its manifest.
        written: How many of its parts this run made.
        errors: One for each file that could not be split.
    """

    counts: dict[str, int]
    written: int
    errors: list[str]


def run_batch(
    paths: Sequence[StrPath],
    output: StrPath,
    settings: Settings,
    reading: Mapping[str, Any],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Bring a folder up to date with the split of some files and folders.

    Args:
        reading: The options of `read`.
        workers: The size of the local cluster; by default, a worker for each core.
        scheduler: The address of a cluster to join instead.
    """
    settings.load()  # A wrong model or option is then refused before any work starts.
    corrections = settings.read_corrections()
    if settings.to == "parquet":
        parquet.schema()  # Raises now, rather than on each worker, if pyarrow is missing.
    given = [Path(path).absolute() for path in paths]
    found = _exports(given, output_path(output).resolve())
    signature = settings.signature()
    with (
        locked_folder(output) as folder,
        connected(workers=workers, scheduler=scheduler, scratch=folder.scratch) as client,
    ):
        job = Job(settings, digest(signature), dict(reading), folder.scratch, folder.ledgers)
        graph = Graph(client, job)
        graph.check()
        inputs = Planner(graph, progress).plan(found, {*map(str, given)}, folder.finished_inputs())
        errors = [error for each in inputs for error in each.errors]
        if not any(each.parts for each in inputs):
            # A mistyped path must not cost the parts of an earlier run.
            if errors:
                return Outcome(_counts([]), 0, errors)
            raise InputError(
                f"{paths[0]}: no messages were found. Check the inputs, and any --channel."
            )
        names = [name for each in inputs for name in each.channels]
        warn_of_faults(channel_faults(corrections, list(dict.fromkeys(names))))
        missing = folder.arrange(inputs, settings.to)
        summary = {
            "complete": False,
            "model": {"names": settings.models, "fingerprint": signature["models"]},
            "settings": {"unbraid": signature["unbraid"], **asdict(settings), "reading": reading},
        }
        folder.write_manifest(summary | {"counts": _counts(inputs)}, inputs)
        written = _make(missing, inputs, graph, folder, progress)
        errors = [error for each in inputs for error in each.errors]
        folder.write_manifest(summary | {"complete": not errors, "counts": _counts(inputs)}, inputs)
    return Outcome(_counts(inputs), written, errors)


def _exports(given: list[Path], output: Path) -> list[list[str]]:
    """Group the files into exports, leaving out the output folder's own."""
    found = []
    for export in exports(given):
        if export[0].is_dir() and output.is_relative_to(export[0].resolve()):
            raise OutputError(f"{output}: lies inside an export. Give -o a folder outside it.")
        own = [path for path in export if is_output(path) and path.parent.resolve() == output]
        if paths := [str(path) for path in export if path not in own]:
            found.append(paths)
    if not found:
        raise InputError(f"{given[0]}: holds no chat logs. Check that it is the archive.")
    return found


def _make(
    parts: list[Part], inputs: list[Input], graph: Graph, folder: Folder, progress: Progress
) -> int:
    """Put each part in place as its draft is finished, and return how many were."""
    owners = {part.key: each for each in inputs for part in each.parts}
    drafts = graph.make(parts)
    written, done, total = 0, 0, sum(part.records for part in parts)
    for future, part in graph.outcomes(drafts, lambda part: next(iter(graph.make([part])))):
        assert part is not None
        try:
            future.result()
        except (Exception, CancelledError) as error:
            blame(owners[part.key], error, graph.job)
            owners[part.key].parts.remove(part)
        else:
            put_in_place(tasks.draft_of(part, graph.job), folder.path / part.file)
            tasks.free_scratch(part, graph.job)
            written += 1
        future.release()
        done += part.records
        progress("Splitting", done, total)
    return written


def _counts(inputs: Sequence[Input]) -> dict[str, int]:
    parts = [part for each in inputs for part in each.parts]
    return {
        "files": sum(len(each.paths) for each in inputs),
        "parts": len(parts),
        "records": sum(part.records for part in parts),
        "system_lines": sum(each.system_lines for each in inputs),
        "not_understood": sum(each.not_understood for each in inputs),
        "errors": sum(len(each.errors) for each in inputs),
    }
