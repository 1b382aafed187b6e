"""A language model's help for `questions`, `report` and `faq`: its options, and what is said."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unbraid.cli.console import note, progress_bar
from unbraid.cli.endpoint import endpoint_options, note_usage
from unbraid.cli.results import Input
from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.insights.timeline import questions_between
from unbraid.model import live_settings, load
from unbraid.result import Result, links_of
from unbraid.writers.display import counted

if TYPE_CHECKING:
    from unbraid.insights.report import Report
    from unbraid.insights.written import Written
    from unbraid.labelling.review import Labels, Reviewed
    from unbraid.labelling.writing import Kind

SHEET_SIZE = 150


class LanguageModel:
    """The model that the user named. Its modules are imported late, since httpx is slow to load."""

    def __init__(self, url: str, model: str, sheet_size: int, timeout: float) -> None:
        from unbraid.labelling.endpoint import Endpoint
        from unbraid.labelling.reply_cache import ReplyCache

        context, self._sheet_size = click.get_current_context(), sheet_size
        self._endpoint = context.with_resource(closing(Endpoint(url, model, timeout=timeout)))
        self._cache = context.with_resource(closing(ReplyCache((self._endpoint.url, model))))

    def mended(self, given: Input, result: Result, since: str | None, until: str | None) -> Result:
        """Return the result with the model's view of a period's requests, and say what changed."""
        from unbraid.labelling.review import Review, with_labels

        channels = links_of(result)
        review = Review(
            channels, self._cache, since=since, until=until, sheet_size=self._sheet_size
        )
        self._announce(
            f"{counted(review.messages, 'message')} to read", review.kept, review.tokens()
        )
        with self._asking(), progress_bar() as progress:
            reviewed = review.run(self._endpoint, progress)
        self._warn_of_unread(reviewed, review.messages)
        if reviewed.unread == review.messages:
            return result
        before = _waiting(channels, since, until)
        if given.archive:
            # The archive knows which of its corrections are people's, and which an older model's.
            _store(given.archive, reviewed.labels)
            channels = links_of(given.load()[0])
        channels = tuple(with_labels(links, reviewed.labels) for links in channels)
        after = _waiting(channels, since, until)
        note(
            f"{self._endpoint.model} changed the waiting list from {len(before):,} to "
            f"{len(after):,}: {len(after - before):,} added, {len(before - after):,} taken off"
        )
        return Result(channels)

    def summarised(self, report: "Report") -> "Report":
        """Return the report with a title and a summary written for each subject."""
        written = self._written("summary", "subject", [each.sample for each in report.subjects])
        both = zip(report.subjects, written, strict=True)
        return replace(report, subjects=tuple(replace(each, written=text) for each, text in both))

    def faq_entries(self, items: Sequence[Sequence[Message]]) -> list["Written | None"]:
        """Return a question and its answer, written afresh, for each list of messages."""
        return self._written("faq", "question", items)

    def _written(
        self, kind: "Kind", noun: str, items: Sequence[Sequence[Message]]
    ) -> list["Written | None"]:
        from unbraid.labelling.writing import Writing

        if not items:
            return []
        writing = Writing(kind, items, self._cache)
        self._announce(f"{counted(len(items), noun)} to write up", writing.kept, writing.tokens())
        with self._asking(), progress_bar() as progress:
            written = writing.run(self._endpoint, progress)
        if missing := written.count(None):
            note(
                f"warning: {self._endpoint.model} wrote no sentence that cites the chat for "
                f"{missing:,} of {counted(len(items), noun)}. Those show quotations alone."
            )
        return written

    def _announce(self, work: str, kept: int, tokens: Sequence[int]) -> None:
        work += f", {kept:,} of them done by an earlier run" * bool(kept)
        if not tokens:
            note(f"{work}: nothing to send")
            return
        note(
            f"{work}: about {sum(tokens):,} tokens to send to {self._endpoint.url} in "
            f"{counted(len(tokens), 'request')} of up to {max(tokens):,}"
        )

    @contextmanager
    def _asking(self) -> Iterator[None]:
        from unbraid.labelling.endpoint import EndpointError

        endpoint = self._endpoint
        sent, received = endpoint.tokens_sent, endpoint.tokens_received
        try:
            yield
        except EndpointError as error:
            raise EndpointError(f"{error} Any replies so far are kept for the next run.") from error
        note_usage(endpoint.tokens_sent - sent, endpoint.tokens_received - received)

    def _warn_of_unread(self, reviewed: "Reviewed", messages: int) -> None:
        if reviewed.unread:
            note(
                f"warning: {self._endpoint.model} gave no usable labels for {reviewed.unread:,} of "
                f"{counted(messages, 'message')}: {reviewed.faults[0]}. Those keep the requests "
                "and answers that unbraid found. Try a stronger model, or a smaller --sheet-size."
            )


def _store(path: Path, labels: "Labels") -> None:
    from unbraid.archive.corrections import Rank
    from unbraid.archive.database import open_database
    from unbraid.archive.store import Archive

    with open_database(path) as connection:
        archive = Archive(connection, live_settings(load(), 0))
        for channel, rows in labels.items():
            archive.correct(channel, rows, Rank.LANGUAGE_MODEL)


def _waiting(channels: Sequence[Links], since: str | None, until: str | None) -> set[object]:
    return {(q.channel, q.id) for q in questions_between(channels, since, until) if q.is_open}


def language_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--llm` and its companions to a command, which gets a `LanguageModel` or None as `llm`.

    Put it above `input_options`.
    """

    @wraps(command)
    def with_model(
        llm: str | None, llm_model: str | None, sheet_size: int, timeout: float, **others: Any
    ) -> None:
        if bool(llm) != bool(llm_model):
            raise click.UsageError("Give both --llm and --llm-model, or neither.")
        if llm and others["min_confidence"] is not None:
            raise click.UsageError("--llm needs the whole log. Leave out --min-confidence.")
        model = LanguageModel(llm, llm_model, sheet_size, timeout) if llm and llm_model else None
        command(llm=model, **others)

    return endpoint_options(SHEET_SIZE)(with_model)
