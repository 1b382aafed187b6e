"""A chat after it has been split, and loading one from saved records.

Most methods import what they need when they are called, so that splitting does not wait for it.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.core.conversations import groups
from unbraid.core.files import StrPath, paths_in, whole_file
from unbraid.core.links import By, Links, records_of
from unbraid.core.progress import Progress, silent
from unbraid.core.records import Record, Thread
from unbraid.insights.arguments import MAX_CHARS, When
from unbraid.linking.corrector import corrected
from unbraid.readers.choice import ChannelChoice, Chosen, Patterns
from unbraid.readers.corrections import for_channels, read_corrections
from unbraid.readers.files.archive_file import is_archive
from unbraid.readers.saved_results import Saved, read_links
from unbraid.requests.question import Question
from unbraid.writers import choose_format, write
from unbraid.writers.overwrite import refuse_to_overwrite

if TYPE_CHECKING:
    import pandas

    from unbraid.insights.search.whole_log import LogSearch


class Result:
    """A split chat. Iterating gives a record for each message, in each channel's order."""

    def __init__(self, links: Iterable[Links], sources: Sequence[StrPath] = ()) -> None:
        self._links = tuple(links)
        self._sources = tuple(sources)

    def __iter__(self) -> Iterator[Record]:
        return records_of(self._links)

    def __len__(self) -> int:
        return sum(map(len, self._links))

    def __repr__(self) -> str:
        return f"<Result: {len(self):,} records in {len(self._links):,} channel(s)>"

    @cached_property
    def records(self) -> tuple[Record, ...]:
        """Every record, held in memory. To go through a long log, iterate over the result."""
        return tuple(self)

    @cached_property
    def threads(self) -> tuple[Thread, ...]:
        """Each channel's threads, in the order in which they opened.

        A system line that nobody answered is a thread of its own.
        """
        return tuple(thread for links in self._links for thread in groups(links.by("thread")))

    @cached_property
    def topics(self) -> tuple[Thread, ...]:
        """Each channel's topics, in the order in which they opened.

        A topic is the part of a thread that a forum would file as one post. With a model that
        finds no topics, they are the threads.
        """
        return tuple(topic for links in self._links for topic in groups(links))

    def questions(
        self, *, unanswered: bool = False, since: When | None = None, until: When | None = None
    ) -> tuple[Question, ...]:
        """Return the requests for help, in the order in which they were asked.

        Args:
            unanswered: Keep only the open ones, the `too_recent` ones among them.
            since, until: Keep only those asked in this period. Each is a length back from the
                log's end ("7d" or a `timedelta`), a date, or a date with a time.
        """
        from unbraid.insights.timeline import questions_between

        found = questions_between(self._links, since, until)
        return tuple(each for each in found if each.is_open or not unanswered)

    def search(
        self,
        words: str,
        *,
        limit: int = 10,
        answered: bool = False,
        since: When | None = None,
        until: When | None = None,
    ) -> list[dict[str, Any]]:
        """Return the topics that best match some words, each with its question and answer.

        Any text is a valid query, and a phrase in double quotes must appear as it is. The first
        call builds an index, which later ones reuse.

        Args:
            answered: Keep only the requests that have an answer.
            since, until: The period, as for `questions`.
        """
        return self._search.search(words, limit=limit, answered=answered, since=since, until=until)

    @cached_property
    def _search(self) -> "LogSearch":
        from unbraid.insights.search.whole_log import LogSearch

        return LogSearch(self._links)

    def report(
        self,
        path: StrPath | None = None,
        *,
        to: str | None = None,
        since: When | None = None,
        until: When | None = None,
        embeddings: str | None = None,
        similarity: float | None = None,
    ) -> dict[str, Any]:
        """Return who is waiting, what keeps being asked and who helps, as the report's JSON.

        Args:
            path: Also write the report here, as `to` or else as the path's ending says.
            since, until: The period, as for `questions`.
            embeddings: A sentence-transformers model that groups requests instead.
            similarity: How alike a group's requests must be, from 0 to 1.
        """
        from unbraid.insights.report import make_report
        from unbraid.insights.report.repeats import Likeness
        from unbraid.writers import report as report_writer
        from unbraid.writers.report.json import as_dict

        refuse_to_overwrite(path, self._sources)
        to = choose_format(path, to, report_writer.FORMATS)
        likeness = Likeness(embeddings, similarity)
        report = make_report(self._links, since=since, until=until, likeness=likeness)
        if path is not None:
            with whole_file(path) as file:
                report_writer.write(report, file, to=to)
        return as_dict(report)

    def faq(
        self,
        path: StrPath | None = None,
        *,
        to: str | None = None,
        since: When | None = None,
        until: When | None = None,
        embeddings: str | None = None,
        similarity: float | None = None,
        min_asked: int = 1,
    ) -> list[dict[str, Any]]:
        """Return each answered question once, with its answer, the most worth pinning first.

        The arguments are those of `report`. `min_asked` drops what was asked less often.
        """
        from unbraid.insights.report.faq import make_faq
        from unbraid.insights.report.repeats import Likeness
        from unbraid.writers import faq as faq_writer

        refuse_to_overwrite(path, self._sources)
        to = choose_format(path, to, faq_writer.FORMATS)
        likeness = Likeness(embeddings, similarity)
        entries = make_faq(
            self._links, since=since, until=until, likeness=likeness, min_asked=min_asked
        )
        if path is not None:
            with whole_file(path) as file:
                faq_writer.write(entries, file, to=to)
        return entries

    def chunks(
        self,
        *,
        max_chars: int = MAX_CHARS,
        by: By = "topic",
        min_chars: int = 0,
        merge_short: bool = False,
        flat: bool = False,
        changed_since: StrPath | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Yield a document, with `id`, `text` and `metadata`, for each topic or thread.

        One longer than `max_chars` is cut between messages, and each part repeats the start of
        the opening message.

        Args:
            min_chars: Drop the topics that are shorter than this.
            merge_short: Join those topics with each other instead.
            flat: Make every metadata value a scalar that is not null.
            changed_since: A JSONL file of chunks. Yield only what is new or changed since, and
                then `{"id": ..., "deleted": True}` for each that this chat shows to be gone.
        """
        from unbraid.insights.chunks import flattened, make_chunks
        from unbraid.insights.chunks.changes import changes, read_written

        chunks = make_chunks(
            self._links, max_chars, by=by, min_chars=min_chars, merge_short=merge_short
        )
        chunks = map(flattened, chunks) if flat else chunks
        if changed_since is None:
            return chunks
        return changes(chunks, read_written(changed_since), self._links)

    def cut_below(self, confidence: float) -> "Result":
        """Return a copy in which each reply that is less sure than this starts a new topic."""
        from unbraid.insights.confident import cut_at_weak_links

        return Result([cut_at_weak_links(each, confidence) for each in self._links], self._sources)

    def confident(self, min_confidence: float) -> "Result":
        """Return only the threads whose links, the opening's too, are all at least this sure."""
        from unbraid.insights.confident import confident

        return Result([confident(links, min_confidence) for links in self._links], self._sources)

    def pseudonymized(self) -> "Result":
        """Return a copy without speakers' names and ids, e-mail addresses and phone numbers.

        Permalinks and the text of system lines are removed. Other personal details stay.
        """
        from unbraid.insights.pseudonyms import pseudonymized

        return Result(pseudonymized(self._links), self._sources)

    def to_pandas(self) -> "pandas.DataFrame":
        """Return a frame with a row for each record, and the values that its JSONL has."""
        from unbraid.writers.frame import to_pandas

        return to_pandas(self._links)

    def _repr_html_(self) -> str:
        from unbraid.writers.html import notebook_frame

        return notebook_frame(self._links)

    def write(self, path: StrPath, *, to: str | None = None, by: By = "topic") -> None:
        """Write the result, whole or not at all, as `to` or else as the path's ending says.

        Args:
            by: Whether the page, Markdown and text are grouped by `topic` or by `thread`.
        """

        refuse_to_overwrite(path, self._sources)
        write(self._links, path, to=to, by=by)


def links_of(result: Result) -> tuple[Links, ...]:
    """Return the arrays behind a result. They are not part of the public interface."""
    return result._links


def read_results(
    source: Saved | Iterable[Saved],
    *,
    channel: Chosen = None,
    exclude_channel: Patterns = None,
    corrections: StrPath | None = None,
    progress: Progress = silent,
) -> Result:
    """Load an archive, or records saved as JSONL, CSV or Parquet, without running a model.

    Args:
        source: An archive's path; a file of records, gzipped or not; a folder of them; "-" for
            stdin; an open file; or a list.
        channel, exclude_channel: The channels to keep and to leave out, as for `read`.
        corrections: A corrections file to apply. No link changes but those that it names.
        progress: Called now and then with a description, the bytes read and their total.

    Raises:
        InputError: It is not saved records, or holds a message twice. A damaged line after the
            first draws an `UnbraidWarning` instead.
    """
    return stored_result(source, ChannelChoice.of(channel, exclude_channel), corrections, progress)


def stored_result(
    source: Saved | Iterable[Saved],
    choice: ChannelChoice,
    corrections: StrPath | None = None,
    progress: Progress = silent,
    since: When | None = None,
) -> Result:
    """Do what `read_results` does. With `since`, an archive gives only what that period needs."""
    single = isinstance(source, str | os.PathLike) or hasattr(source, "read")
    given: list[Any] = [source] if single else list(source)  # type: ignore[arg-type]
    if archives := list(map(Path, filter(is_archive, given))):
        from unbraid.archive.reading import read_archive
    if len(given) == len(archives) == 1:
        # Corrections may be about any message.
        channels = read_archive(archives[0], choice, None if corrections else since, progress)
    else:
        stored = [links for each in archives for links in read_archive(each, ChannelChoice())]
        files = [each for each in given if not is_archive(each)]
        channels = read_links(files, choice, progress, before=records_of(stored))
    paths = paths_in(given)
    if corrections is None:
        return Result(channels, paths)
    logs = [links.channel for links in channels]
    rows = for_channels(read_corrections(corrections), logs, chosen=bool(choice))
    channels = [corrected(links, rows.of(links.channel.name)) for links in channels]
    return Result(channels, [*paths, corrections])
