"""Having the cluster read every input, which settles the parts of the output."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

from unbraid.batch.failures import blame
from unbraid.batch.graph import Graph
from unbraid.batch.job import digest
from unbraid.batch.plan import Input
from unbraid.batch.read_inputs import survey, survey_head, survey_together
from unbraid.core.errors import warn
from unbraid.core.progress import Progress
from unbraid.readers.choice import ChannelChoice

_SHARE_A_THREAD = 1 / 6
"""About how much of a log one thread scores in the time that another takes to read all of it."""

_BYTES_A_MESSAGE = 80


class Planner:
    """Finds the parts that each export comes to, and whether it can be read at all."""

    def __init__(self, graph: Graph, progress: Progress) -> None:
        self._graph, self._job, self._progress = graph, graph.job, progress
        self._warned: set[str] = set()

    def plan(
        self,
        exports: Sequence[list[str]],
        named: set[str],
        finished: Mapping[tuple[str, ...], Input],
    ) -> list[Input]:
        """Return an input for each export. Those in `finished` are read only if they changed."""
        inputs, submit, job = [Input(paths) for paths in exports], self._graph.submit, self._job

        def read_alone(numbers: list[int]) -> Any:
            paths = exports[numbers[0]]
            return submit(survey, paths, paths[0] in named, finished.get(tuple(paths)), job)

        def read_with(numbers: list[int]) -> str:
            return digest([inputs[each].digest for each in numbers]) if len(numbers) > 1 else ""

        def read_together(numbers: list[int]) -> Any:
            group = [inputs[number] for number in numbers]
            return submit(survey_together, group, read_with(numbers), job)

        alone = {read_alone([number]): [number] for number in range(len(exports))}
        self._gather(alone, read_alone, inputs, [] if finished else self._early_reads(exports))
        wanted = ChannelChoice.of(job.reading.get("channel")).wanted
        together = {
            read_together(numbers): numbers
            for numbers in _sharing_channels(inputs, wanted)
            if {inputs[number].read_with for number in numbers} != {read_with(numbers)}
        }
        self._gather(together, read_together, inputs, [])
        return inputs

    def _early_reads(self, exports: Sequence[list[str]]) -> list[Any]:
        """Have idle threads read the start of a long export, so that its scoring begins early."""
        share = min((self._graph.threads / len(exports) - 1) * _SHARE_A_THREAD, 0.5)
        worth_it = 2 * self._job.settings.part_size * _BYTES_A_MESSAGE
        return [
            self._graph.submit(survey_head, paths, share, self._job)
            for paths in exports
            if share > 0 and share * _size(paths) > worth_it
        ]

    def _gather(
        self,
        surveys: dict[Any, list[int]],
        again: Callable[[list[int]], Any],
        inputs: list[Input],
        heads: list[Any],
    ) -> None:
        """Put what each survey finds in the places of `inputs` that it is for."""
        done, total = 0, len(surveys)
        for future, numbers in self._graph.outcomes(surveys, again, heads):
            if numbers is None:
                for piece in future.result() if future.status == "finished" else ():
                    self._graph.score(piece)
                continue
            try:
                found, texts = future.result()
            except (Exception, CancelledError) as error:
                found, texts = [replace(inputs[number], parts=[]) for number in numbers], []
                for each in found:
                    blame(each, error, self._job)
            for number, each in zip(numbers, found, strict=True):
                inputs[number] = each
            for text in texts:
                if text not in self._warned:
                    self._warned.add(text)
                    warn(text)
            done += 1
            self._progress("Reading", done, total)


def _sharing_channels(inputs: Sequence[Input], wanted: Sequence[str]) -> list[list[int]]:
    """Group the inputs, by number, so that no two groups have a channel of one name or key."""
    sharing = DisjointSet(range(len(inputs)))
    first_with: dict[str, int] = {}
    for number, each in enumerate(inputs):
        for name in (*each.channels, *each.export_keys):
            sharing.merge(number, first_with.setdefault(name, number))
    # A channel with exactly the name asked for rules out those of other inputs that merely fit it.
    for asked in first_with.keys() & wanted:
        for number, each in enumerate(inputs):
            if any(map(ChannelChoice((asked,)).takes, each.channels)):
                sharing.merge(number, first_with[asked])
    return sorted(map(sorted, sharing.subsets()))


def _size(paths: list[str]) -> int:
    with suppress(OSError):
        return sum(Path(path).stat().st_size for path in paths)
    return 0
