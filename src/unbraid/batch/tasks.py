"""The tasks that turn pieces into parts.

Dask runs a task again if the worker that held its result dies, and with it the tasks that it
waited for. So each one first looks whether its file is there already.
"""

import os
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from unbraid.batch.job import Job
from unbraid.batch.plan import Part
from unbraid.batch.scratch_files import (
    Piece,
    durable_file,
    load_json,
    load_scores,
    save_json,
    save_scores,
)
from unbraid.core.log import Channel
from unbraid.core.messages import unmarked
from unbraid.core.records import Candidate
from unbraid.linking.channel import addressed
from unbraid.linking.context import score_piece
from unbraid.linking.ledger import Entries, Ledger
from unbraid.linking.marks import Marks
from unbraid.scorers.base import WindowScorer
from unbraid.writers import jsonl, parquet, write


def check(job: Job) -> None:
    """Raise if this worker lacks the model or the output folder."""
    job.run()


def split_whole(part: Part, job: Job) -> None:
    """Split the whole channels of a part, and write its draft."""
    run, messages = job.run(), Piece.load(job.scratch, part.piece).messages
    channels = (Channel(name, [*own]) for name, own in groupby(messages, attrgetter("channel")))
    linked = [run.link(channel) for channel in channels]
    with durable_file(draft_of(part, job)) as file:
        write(linked, file, to=job.settings.to)


def score(name: str, job: Job) -> None:
    """Score one piece of a long channel. It needs nothing of the others."""
    run, path = job.run(), job.scratch / f"{name}.scores"
    if path.exists():
        return
    assert isinstance(run.scorer, WindowScorer)
    piece = Piece.load(job.scratch, name)
    before, messages = piece.before, [*piece.messages, *piece.after]
    if run.ignore_replies:
        before = [(index, unmarked(message)) for index, message in before]
        messages = [unmarked(message) for message in messages]
    save_scores(score_piece(run.scorer, before, messages, piece.first + len(piece.messages)), path)


def link(parts: Sequence[Part], job: Job, *awaited: None) -> None:
    """Decode scored pieces in order, each from the threads at the end of the one before."""
    for part in parts:
        if not ledger_of(part.key, job.ledgers).exists():
            _link(part, job)


def _link(part: Part, job: Job) -> None:
    run, outside = job.run(), load_json(job.scratch / f"{part.key}.outside")
    named = outside["marks"]
    marks = Marks(named["index_of"], set(named["roots"])) if named else None
    ledger = Ledger(run.scorer, marks, decoder=run.decoder, candidates=run.candidates)
    if part.follows:
        ledger.restore(load_json(ledger_of(part.follows, job.ledgers)))
    scores = load_scores(job.scratch / f"{part.piece}.scores")
    messages = Piece.load(job.scratch, part.piece).messages
    entries = ledger.place(scores, messages)
    save_json([entries, addressed(scores, messages)], job.scratch / f"{part.key}.links")
    if marks:
        later = set(named["named_later"])
        marks.threads = {name: thread for name, thread in marks.threads.items() if name in later}
    ledger.keep_only([*outside["window"], *(named["keep"] if named else ())])
    save_json(ledger.state(), ledger_of(part.key, job.ledgers))


def write_piece(part: Part, job: Job, *awaited: None) -> None:
    """Write the draft of a part from its linked piece."""
    (*columns, candidates), mentions = load_json(job.scratch / f"{part.key}.links")
    entries = Entries._make([*columns, [tuple(map(Candidate._make, row)) for row in candidates]])
    messages = Piece.load(job.scratch, part.piece).messages
    with durable_file(draft_of(part, job)) as file:
        if job.settings.to == "parquet":
            parquet.write_records(entries.records(messages, map(tuple, mentions)), file)
            return
        # Making a record of each message first would take twice as long.
        sources = ("export" if marked else "model" for marked in entries.marked)
        more = (jsonl.optional_fields((), row) for row in entries.candidates)
        file.writelines(map(jsonl.line_of, messages, mentions, *entries[:3], sources, more))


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
        # The name stays, to tell `score` that its work is done.
        os.truncate(job.scratch / f"{part.piece}.scores", 0)
