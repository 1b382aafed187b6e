"""The tasks that turn pieces into parts.

Dask runs a task again if the worker that held its result dies, and with it the tasks that it
waited for. So each one first looks whether its file is there already.
"""

import os
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec

from unbraid.batch import scratch_files as scratch
from unbraid.batch.job import Job
from unbraid.batch.plan import Part
from unbraid.core.links import records_of
from unbraid.core.log import Channel
from unbraid.core.records import Record
from unbraid.linking import pieces
from unbraid.linking.corrector import Corrector, CorrectorState, corrected
from unbraid.linking.engine import ChannelLinker
from unbraid.linking.marks import Marks
from unbraid.linking.state import IndexState
from unbraid.linking.whole_log import link_log
from unbraid.writers import jsonl, parquet


def check(job: Job) -> None:
    """Raise if this worker lacks the model or the output folder."""
    job.linking()


def split_whole(part: Part, job: Job) -> None:
    """Split the whole channels of a part, and write its draft."""
    settings, messages = job.linking(), scratch.load_piece(job.scratch, part.piece).messages
    channels = [Channel(name, [*own]) for name, own in groupby(messages, attrgetter("channel"))]
    linked = link_log(channels, settings)
    linked = [corrected(links, job.corrections().of(links.channel.name)) for links in linked]
    _write_draft(records_of(linked), part, job)


def score(name: str, job: Job) -> None:
    """Score one piece of a long channel. It needs nothing of the others."""
    settings, path = job.linking(), job.scratch / f"{name}.scores"
    if not path.exists():
        scratch.save_scores(pieces.score(scratch.load_piece(job.scratch, name), settings), path)


def link(parts: Sequence[Part], job: Job, *awaited: None) -> None:
    """Decode scored pieces in order, each from the threads at the end of the one before."""
    for part in parts:
        if not ledger_of(part.key, job.ledgers).exists():
            _link(part, job)


def _link(part: Part, job: Job) -> None:
    settings, outside = job.linking(), scratch.load_json(job.scratch / f"{part.key}.outside")
    named = outside["marks"]
    marks = Marks(named["index_of"], set(named["roots"])) if named else None
    linker = ChannelLinker(settings, marks)
    if part.follows:
        saved = scratch.load_json(ledger_of(part.follows, job.ledgers))
        linker.index.restore(msgspec.convert(saved, IndexState))
    scores = scratch.load_scores(job.scratch / f"{part.piece}.scores")
    links = linker.place(scratch.load_piece(job.scratch, part.piece).messages, scores)
    scratch.save_links(links, job.scratch / f"{part.key}.links")
    if marks:
        later = set(named["named_later"])
        marks.threads = {name: thread for name, thread in marks.threads.items() if name in later}
    linker.index.keep_only([*outside["window"], *(named["keep"] if named else ())])
    corrector = _corrector(part, job, links.channel.name)
    if corrector.corrections:
        for record in links:
            corrector.correct(record)
        corrector.keep_only(set(linker.index.ids.values()))
    ledger = msgspec.to_builtins(linker.index.state())
    ledger["corrected"] = msgspec.to_builtins(corrector.state)
    scratch.save_json(ledger, ledger_of(part.key, job.ledgers))


def _corrector(part: Part, job: Job, channel: str) -> Corrector:
    """Return a channel's corrector as it was at the end of the piece before."""
    outside = scratch.load_json(job.scratch / f"{part.key}.outside")
    corrections = job.corrections().of(channel).without(outside.get("unapplied", ()))
    if not (corrections and part.follows):
        return Corrector(corrections)
    saved = scratch.load_json(ledger_of(part.follows, job.ledgers))["corrected"]
    return Corrector(corrections, msgspec.convert(saved, CorrectorState))


def write_piece(part: Part, job: Job, *awaited: None) -> None:
    """Write the draft of a part from its linked piece."""
    messages = scratch.load_piece(job.scratch, part.piece).messages
    links = scratch.load_links(job.scratch / f"{part.key}.links", messages)
    corrector = _corrector(part, job, links.channel.name)
    _write_draft(map(corrector.correct, links) if corrector.corrections else links, part, job)


def _write_draft(records: Iterable[Record], part: Part, job: Job) -> None:
    writer = parquet if job.settings.to == "parquet" else jsonl
    with scratch.durable_file(draft_of(part, job)) as file:
        writer.write_records(records, file)


def draft_of(part: Part, job: Job) -> Path:
    """Return where a worker leaves a finished part, for the run to put in place."""
    return job.scratch / f"{part.key}.part"


def ledger_of(key: str, folder: Path) -> Path:
    """Return the file of the threads at the end of a cut part."""
    return folder / f"{key}.ledger"


def free_scratch(part: Part, job: Job) -> None:
    """Give back the disk space of the files that a part was made from."""
    for name in (f"{part.piece}.piece", f"{part.key}.outside", f"{part.key}.links"):
        (job.scratch / name).unlink(missing_ok=True)
    if part.cut:
        # The empty file stays, so that `score` does not run again if Dask repeats it.
        os.truncate(job.scratch / f"{part.piece}.scores", 0)
