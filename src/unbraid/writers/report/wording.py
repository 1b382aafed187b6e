"""How the page and the Markdown of a report put its periods and figures into words."""

import math
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from unbraid.insights.period import DAY, Period
from unbraid.insights.report import Report
from unbraid.insights.report.health import Compared, Health
from unbraid.requests.figures import Figures
from unbraid.requests.question import Question
from unbraid.writers.display import clock, counted, day, duration


class Measure(NamedTuple):
    """One of the three figures of health.

    Attributes:
        better: 1 if more is better, -1 if less is, and 0 if neither.
        logarithmic: Whether it is plotted so. Else one wait of a week would flatten all others.
    """

    title: str
    field: str
    spell: Callable[[float], str]
    better: int
    logarithmic: bool = False

    def of(self, figures: Figures | None) -> float | None:
        """Return this figure, or None if there is none."""
        return getattr(figures, self.field) if figures else None

    def shown(self, figures: Figures | None) -> str:
        """Return this figure in words, or a dash."""
        return "–" if (value := self.of(figures)) is None else self.spell(value)

    def top(self, plotted: Iterable[Figures | None]) -> float:
        """Return the top of a plot's scale. It is at least 1, which for a rate is all."""
        return max(1, *(self.of(figures) or 0 for figures in plotted))

    def height(self, figures: Figures, top: float) -> float:
        """Return the height of a bar over time, as a percentage of the scale."""
        value = self.of(figures) or 0
        share = math.log1p(value / 60) / math.log1p(top / 60) if self.logarithmic else value / top
        return round(100 * share, 1)

    def change(self, compared: Compared) -> int:
        """Return 1 if the figure as shown rose since the period before, -1 if it fell, else 0."""
        now, before = self.of(compared.now), self.of(compared.before)
        if now is None or before is None or self.spell(now) == self.spell(before):
            return 0
        return 1 if now > before else -1


MEASURES = (
    Measure("Requests", "requests", "{:,.0f}".format, 0),
    Measure("Answer rate", "answer_rate", "{:.0%}".format, 1),
    Measure("Median wait", "median_wait_seconds", duration, -1, logarithmic=True),
)

_EPOCH = datetime(1970, 1, 1)
_FIRST, _LAST = ((each - _EPOCH).days * DAY for each in (datetime.min, datetime.max))


def as_datetime(seconds: float) -> datetime:
    """Return a moment of a report, kept within the years that a date can have."""
    return _EPOCH + timedelta(seconds=min(max(int(seconds), _FIRST), _LAST))


def title_of(report: Report) -> str:
    """Return the channel's name, or how many there are."""
    if len(report.channels) == 1:
        return report.channels[0] or "Chat"
    return counted(len(report.channels), "channel")


def span(period: Period, report: Report) -> str:
    """Return a period's bounds. One that runs from midnight to midnight is given in whole days."""
    if math.isnan(period.start):
        return "The whole log"
    if not report.dated:
        return f"The {duration(period.stop - period.start)} to {as_datetime(period.stop):%H:%M}"
    whole_days = period.start % DAY == period.stop % DAY == 0 and period.start < period.stop
    first, last = as_datetime(period.start), as_datetime(period.stop - whole_days)
    form = "%b %Y" if whole_days else "%b %Y, %H:%M"
    ends = dict.fromkeys(f"{each.day} {each:{form}}" for each in (first, last))
    return " to ".join(ends) + " UTC" * report.utc


def comparison(report: Report) -> str:
    """Return a sentence that names the period before, or nothing if there is none."""
    if report.before is None:
        return ""
    partial = (
        report.log.start > report.before.start + (report.before.stop - report.before.start) / 10
    )
    return f"The period before: {span(report.before, report)}." + (
        " The log covers only part of it." * partial
    )


def emptiness(report: Report) -> str:
    """Return sentences that say that the period is empty, or nothing if it is not."""
    if report.messages:
        return ""
    if math.isnan(report.log.start):
        return "There are no messages in this period."
    return f"There are no messages in this period. The log covers: {span(report.log, report)}."


def step_start(seconds: float, report: Report) -> str:
    """Return the label of a step of the plots."""
    moment, step = as_datetime(seconds), report.health.step_seconds
    if not report.dated:
        return f"{moment:%H:%M}"
    if step < DAY:
        return f"{moment.day} {moment:%b %H:%M}"
    return f"{moment.day} {moment:%b}" if step == DAY else f"{moment.day} {moment:%b %Y}"


def step_length(report: Report) -> str:
    """Return how long a step of the plots is, as it follows the word "each"."""
    step = report.health.step_seconds
    return {3600: "hour", DAY: "day", 7 * DAY: "week", 365 * DAY: "year"}.get(step) or duration(
        step
    )


def sureness(question: Question) -> str:
    """Say how sure it is that a request is waiting. The rules give no probability to show."""
    if question.too_recent:
        return "too recent to judge"
    return f"{question.waiting:.0%} sure" if question.waiting < 1 else "no answer"


def parts_of(figures: Figures) -> dict[str, int]:
    """Return how many requests had each outcome that occurs. Together they are all of them."""
    parts = {
        "answered": figures.answered,
        "marked as handled": figures.handled,
        "settled by the asker": figures.solved_alone,
        "waiting": figures.waiting - figures.too_recent,
        "too recent to judge": figures.too_recent,
    }
    return {name: count for name, count in parts.items() if count}


def outcomes(figures: Figures) -> str:
    """Return "7 requests: 3 answered, 3 waiting, 1 too recent to judge"."""
    parts = ", ".join(f"{count:,} {name}" for name, count in parts_of(figures).items())
    return counted(figures.requests, "request") + (f": {parts}" if parts else "")


def rate_in_numbers(figures: Figures) -> str:
    """Return the counts behind the answer rate, as in "3 of 6"; nothing if there is no rate."""
    judged = figures.requests - figures.too_recent
    return f"{figures.answered + figures.handled:,} of {judged:,}" if judged else ""


def nobody_waiting(report: Report) -> str:
    """Return what stands in place of an empty waiting list."""
    if not report.health.total.now.requests:
        return "There are no requests in this period."
    if report.older or report.waiting or report.period.stop < report.log.stop:
        return "No request of this period is known to be waiting."
    return "Nobody is waiting."


def busiest(health: Health) -> list[tuple[str, Compared]]:
    """Return the rows of a table of channels: those that matter, and one for all the others."""
    if not health.busiest or len(health.channels) < 2:
        return []
    rows = [(name, health.channels[name]) for name in health.busiest]
    others = sum(bool(each.now.requests) for each in health.channels.values()) - len(rows)
    return [*rows, (counted(others, "other channel"), health.rest)] if others else rows


def when(time: str | None) -> str:
    """Return a message's date and minute."""
    return f"{day(time)} {clock(time)}".strip()


def shortened(text: str, most: int) -> str:
    """Return the start of a text, with an ellipsis if there is more."""
    text = text.strip()
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
