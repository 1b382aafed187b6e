"""A report's subjects as Markdown and as JSON."""

from collections.abc import Iterator
from typing import Any

from unbraid.insights.report import Report
from unbraid.insights.subjects import Subject
from unbraid.writers.display import counted
from unbraid.writers.markdown_text import inline, link
from unbraid.writers.report import wording
from unbraid.writers.written import written_markdown

_SHOWN, _LONGEST_QUOTE = 5, 240


def subjects_markdown(report: Report) -> Iterator[str]:
    """Yield the section's paragraphs, or nothing if there is no subject."""
    if report.subjects:
        yield "## What it was about"
    for subject in report.subjects[:_SHOWN]:
        yield f"### {inline(subject.heading)}"
        sizes = (
            counted(subject.people, "person", "people"),
            counted(subject.channels, "channel") * (subject.channels > 1),
            counted(subject.messages, "message"),
        )
        shared = map(inline, (", ".join(subject.key_words), *subject.links[:1]))
        yield " · ".join(filter(None, (*sizes, *shared)))
        if subject.written:
            yield from written_markdown(subject.written.as_dict())
        for quote in subject.quotes[:2]:
            origin = inline(quote.speaker), inline(quote.channel), link("open in chat", quote.url)
            text = inline(wording.shortened(quote.text, _LONGEST_QUOTE))
            yield f"> {text}  \n> {' · '.join(filter(None, origin))}"


def subject_fields(subject: Subject) -> dict[str, Any]:
    """Return a subject as JSON has it."""
    quoted = ("channel", "id", "time", "speaker", "text", "url")
    return {
        "title": subject.title,
        "people": subject.people,
        "channels": subject.channels,
        "messages": subject.messages,
        "novelty": subject.novelty,
        "key_words": list(subject.key_words),
        "links": list(subject.links),
        "quotes": [{name: getattr(each, name) for name in quoted} for each in subject.quotes],
        "topics": [each._asdict() for each in subject.topics],
        "written": subject.written and subject.written.as_dict(),
    }
