"""A report as one chat message: the subjects, who waits, what was asked again, and thanks."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from unbraid.insights.report import Report, Waiting
from unbraid.insights.report.repeats import Repeat
from unbraid.insights.subjects import Subject
from unbraid.writers.display import counted, duration
from unbraid.writers.report import wording
from unbraid.writers.report.markup import MARKUPS, Markup, without_addresses

WRITTEN = "✎"
_LONGEST_NAME, _LONGEST_HEADING = 28, 90

_MOSTLY = 2 / 3
"""A channel is named if it has this share of a subject's messages."""


class _Size(NamedTuple):
    """How many items each section has, how long a quotation is, and whether items have links."""

    subjects: int
    waiting: int
    repeats: int
    helpers: int
    text: int
    links: bool = True


_SIZES = (
    _Size(5, 5, 3, 5, 160),
    _Size(4, 5, 3, 5, 130),
    _Size(4, 4, 2, 5, 120),
    _Size(3, 4, 2, 5, 120),
    _Size(3, 3, 2, 5, 100),
    _Size(3, 3, 1, 4, 90),
    _Size(3, 3, 1, 3, 80),
    _Size(3, 2, 1, 3, 90),
    _Size(3, 2, 1, 3, 60),
    _Size(2, 1, 1, 3, 60),
    _Size(2, 1, 1, 3, 60, links=False),
    # This one fits even if every character takes five to escape.
    _Size(1, 1, 1, 1, 24, links=False),
)


def digest_of(report: Report, to: str) -> str:
    """Return the fullest digest that fits one message, with a line end, in one of `MARKUPS`."""
    markup = MARKUPS[to]
    for size in _SIZES:
        sections = ("\n".join(lines) for lines in _Digest(report, markup, size).sections())
        text = "\n\n".join(sections) + "\n"
        if len(text.encode("utf-16-le")) // 2 <= markup.limit:
            break
    return text


class _Digest:
    def __init__(self, report: Report, markup: Markup, size: _Size) -> None:
        self._report, self._markup, self._size = report, markup, size

    def sections(self) -> Iterator[list[str]]:
        report, size, bold = self._report, self._size, self._markup.bold.format
        heading = bold(f"What happened: {wording.span(report.period, report)}")
        if not report.messages:
            yield [heading, wording.emptiness(report)]
            return
        now = report.health.total.now
        figures = f"{counted(report.messages, 'message')}, {counted(now.requests, 'request')}"
        yield [heading, f"{figures}, {now.answered:,} answered" if now.requests else figures]
        if subjects := report.subjects[: size.subjects]:
            yield [line for each in subjects for line in self._subject(each)]
        if waiting := report.waiting[: size.waiting]:
            share = f"{len(waiting)} of " * (len(waiting) < len(report.waiting))
            title = bold(f"Waiting for an answer ({share}{len(report.waiting):,})")
            yield [title, *map(self._waiting, waiting)]
        if repeats := report.repeats[: size.repeats]:
            yield [bold("Asked again"), *map(self._repeat, repeats)]
        if helpers := report.helpers[: size.helpers]:
            names = ", ".join(f"{self._name(each.name)} ({each.answered:,})" for each in helpers)
            rest = len(report.helpers) - len(helpers)
            yield [f"{bold('Thanks for answering:')} {names}" + f" and {rest:,} more" * bool(rest)]
        if any(each.written for each in subjects):
            yield [f"{WRITTEN} Written by a language model, from the chat."]

    def _subject(self, subject: Subject) -> Iterator[str]:
        written, (first, *others) = subject.written, subject.sentences
        longest = min(_LONGEST_HEADING, 3 * self._size.text // 2)
        mark = f"{WRITTEN} " * bool(written and written.title)
        heading = self._markup.bold.format(mark + self._short(subject.heading, longest))
        source = written.sentences[0].cites[0] if written else first
        yield self._line(self._markup.bullet, heading, self._reach(subject), url=source.url)
        if written:
            text, *more = (each.text for each in written.sentences)
            while more and len(text) + len(more[0]) < 2 * self._size.text:
                text += f" {more.pop(0)}"
            yield f"  {WRITTEN} {self._short(text, 2 * self._size.text)}"
        elif others:
            yield self._line("  ", self._quoted(others[0].text), self._name(others[0].speaker))

    def _reach(self, subject: Subject) -> str:
        people = counted(subject.people, "person", "people")
        if len(self._report.channels) == 1:
            return people
        sizes = Counter[str]()
        for topic in subject.topics:
            sizes[topic.channel] += topic.messages
        [(channel, most)] = sizes.most_common(1)
        if most < _MOSTLY * subject.messages:
            return f"{people} in {counted(subject.channels, 'channel')}"
        return f"{people}{', mostly' * (len(sizes) > 1)} in {self._name(channel)}"

    def _waiting(self, waiting: Waiting) -> str:
        question, several = waiting.question, len(self._report.channels) > 1
        who = self._name(question.asker) + f" in {self._name(question.channel)}" * several
        wait = duration(waiting.seconds) if waiting.seconds else ""
        return self._line(
            self._markup.bullet, self._quoted(question.text), who, wait, url=question.url
        )

    def _repeat(self, repeat: Repeat) -> str:
        question, answer = repeat.best.question, repeat.best.answer
        times = f"{repeat.times_asked:,} times" + ", no answer yet" * (answer is None)
        text = self._quoted(repeat.title or question.text)
        return self._line(self._markup.bullet, text, times, url=(answer or question).url)

    def _line(self, start: str, *facts: str, url: str | None = None) -> str:
        link = self._markup.permalink(url) if self._size.links else ""
        return start + " · ".join(filter(None, (*facts, link)))

    def _quoted(self, text: str) -> str:
        return f"“{self._short(text, self._size.text)}”"

    def _name(self, name: str) -> str:
        return self._short(name, _LONGEST_NAME)

    def _short(self, text: str, most: int) -> str:
        text = without_addresses(text[:2000])
        if len(text) > most:
            whole_words = text[:most].rpartition(" ")[0]
            text = (whole_words if len(whole_words) > most * 0.7 else text[: most - 1]) + "…"
        return self._markup.text(text)
