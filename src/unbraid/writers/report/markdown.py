"""A report as Markdown, short enough to paste into a message or a wiki."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from unbraid.insights.report import Report, Waiting
from unbraid.insights.report.health import Compared
from unbraid.writers.display import counted, duration
from unbraid.writers.markdown_text import inline, link
from unbraid.writers.report import wording
from unbraid.writers.report.subjects import subjects_markdown

_MOST_WAITING = 100
_MOST_OLDER = 10
_MOST_OTHERS = 20
_LONGEST_TEXT = 300


def render(report: Report) -> Iterator[bytes]:
    """Yield the paragraphs, with an empty line after each."""
    return (f"{paragraph}\n\n".encode() for paragraph in _paragraphs(report) if paragraph)


def _paragraphs(report: Report) -> Iterator[str]:
    yield f"# {inline(wording.title_of(report))}"
    yield f"{wording.span(report.period, report)} · {counted(report.messages, 'message')}"
    if not report.messages:
        yield wording.emptiness(report)
        yield from _older(report)
        return
    for section in (subjects_markdown, _waiting, _repeats, _health, _helpers, _topics):
        yield from section(report)


def _waiting(report: Report) -> Iterator[str]:
    yield "## Waiting"
    yield "The surest first." if report.waiting else ""
    yield from map(_request, report.waiting[:_MOST_WAITING])
    yield _rest(report.waiting, _MOST_WAITING, wording.nobody_waiting(report))
    yield from _older(report)


def _older(report: Report) -> Iterator[str]:
    if not report.older:
        return
    yield f"### Still open from before this period: {report.older_count:,}"
    yield from map(_request, report.older[:_MOST_OLDER])
    if report.older_count > _MOST_OLDER:
        yield "These are the latest. For all of them, run unbraid questions --unanswered."


def _request(waiting: Waiting) -> str:
    question = waiting.question
    wait = "" if waiting.seconds is None else f"**{duration(waiting.seconds)}** "
    sure = wording.sureness(question)
    return f"- {wait}{_text(question.text)}  \n  {_origin(question.asker, question, sure)}"


def _repeats(report: Report) -> Iterator[str]:
    yield "## Asked again and again"
    for repeat in report.repeats[:_MOST_OTHERS]:
        question, answer = repeat.best.question, repeat.best.answer
        yield f"### {repeat.times_asked:,} times: {inline(', '.join(repeat.key_words))}"
        yield f"{_text(question.text)}  \n{_origin(question.asker, question)}"
        if answer:
            confirmed = "solved it" * repeat.best.confirmed
            yield f"> {_text(answer.text)}  \n> {_origin(answer.speaker, answer, confirmed)}"
        else:
            yield "No answer so far."
    yield _rest(report.repeats, _MOST_OTHERS, "Nothing was asked twice in this period.")


def _health(report: Report) -> Iterator[str]:
    def row(name: str, figures: Compared) -> list[str]:
        was = " (was {})" if figures.before else ""
        cells = (m.shown(figures.now) + was.format(m.shown(figures.before)) for m in measures)
        return [inline(name), *map(inline, cells)]

    health, measures = report.health, wording.MEASURES
    titles = [measure.title for measure in measures]
    yield "## Health"
    yield wording.comparison(report)
    yield f"{wording.outcomes(health.total.now)}."
    channels = wording.busiest(health)
    yield _table(
        ["Channel", *titles], [row("All", health.total), *(row(*each) for each in channels)]
    )
    steps = [
        row(wording.step_start(step.start, report), Compared(step.figures, None))
        for step in health.steps
        if not step.before
    ]
    yield _table([f"The {wording.step_length(report)} from", *titles], steps)


def _helpers(report: Report) -> Iterator[str]:
    yield "## Helpers"
    shown = report.helpers[:_MOST_OTHERS]
    rows = [[inline(each.name), f"{each.answered:,}", f"{each.solved:,}"] for each in shown]
    yield _table(["Helper", "Answered", "Solved"], rows)
    yield _rest(report.helpers, _MOST_OTHERS, "Nobody answered a request in this period.")


def _topics(report: Report) -> Iterator[str]:
    yield "## Largest topics"
    for topic in report.topics:
        size = f"{counted(topic.messages, 'message')}, {counted(topic.people, 'person', 'people')}"
        lines = (
            f"- **{size}** {inline(', '.join(topic.key_words))}",
            _text(topic.opening.text),
            _origin(topic.opening.speaker, topic.opening),
        )
        yield "  \n  ".join(lines)
    yield _rest(report.topics, _MOST_OTHERS, "No topic has more than one message in this period.")


def _text(text: str) -> str:
    return inline(wording.shortened(text, _LONGEST_TEXT))


def _origin(speaker: str, message: Any, remark: str = "") -> str:
    facts = map(inline, (speaker, message.channel, wording.when(message.time), remark))
    return " · ".join(filter(None, (*facts, link("open in chat", message.url))))


def _rest(items: Sequence[object], shown: int, if_none: str) -> str:
    if len(items) > shown:
        return f"Another {len(items) - shown:,} are not shown. The report's JSON has them all."
    return "" if items else if_none


def _table(headings: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    rule = ["---", *["--:"] * (len(headings) - 1)]
    lines = (f"| {' | '.join(cells)} |" for cells in (headings, rule, *rows))
    return "\n".join(lines) if rows else ""
