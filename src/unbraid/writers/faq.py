"""An FAQ as Markdown, CSV or JSONL."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from unbraid.insights.report.faq import FIELDS
from unbraid.writers.csv import write_rows
from unbraid.writers.display import counted, many_lines, one_line
from unbraid.writers.jsonl import write_objects
from unbraid.writers.markdown_text import inline, link, plain
from unbraid.writers.report.wording import shortened
from unbraid.writers.written import written_markdown

FORMATS: dict[str, tuple[str, ...]] = {
    "markdown": (".md", ".markdown"),
    "csv": (".csv",),
    "jsonl": (".jsonl", ".ndjson"),
}

_LONGEST_HEADING = 140


def write(entries: Sequence[Mapping[str, Any]], file: BinaryIO, *, to: str) -> None:
    """Write the entries in one of `FORMATS`."""
    if to == "jsonl":
        write_objects(entries, file)
    elif to == "csv":
        write_rows(entries, FIELDS + ("written",) * any("written" in e for e in entries), file)
    else:
        file.write(b"# Frequently asked questions\n\n")
        if not entries:
            file.write(b"There are no answered requests to list.\n")
        file.writelines(f"{each}\n\n".encode() for entry in entries for each in _paragraphs(entry))


def _paragraphs(entry: Mapping[str, Any]) -> Iterator[str]:
    if written := entry.get("written"):
        yield f"## {inline(written['title']['text'] if written['title'] else entry['title'])}"
        yield from written_markdown(written)
    else:
        yield from _quoted(entry)
    times = entry["times_asked"]
    facts = (
        f"Asked {'once' if times == 1 else counted(times, 'time')}",
        f"answered by {inline(entry['answered_by'])}",
        "confirmed by the asker" if entry["confirmed"] else "not confirmed",
        link("question", entry["url"]),
        link("answer", entry["answer_url"]),
    )
    yield " · ".join(filter(None, facts))


def _quoted(entry: Mapping[str, Any]) -> Iterator[str]:
    question = one_line(entry["question"])
    yield f"## {inline(shortened(question, _LONGEST_HEADING))}"
    if len(question) > _LONGEST_HEADING:
        yield "  \n".join(_lines(entry["question"]))
    yield "> " + "  \n> ".join(_lines(entry["answer"]))


def _lines(text: str) -> list[str]:
    # An indented line would be read as code, in which the escapes would show.
    return [plain(line.strip()) for line in many_lines(text).split("\n") if line.strip()]
