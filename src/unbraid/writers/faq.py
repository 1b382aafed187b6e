"""An FAQ as Markdown, CSV or JSONL."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from unbraid.insights.report.faq import FIELDS
from unbraid.writers.csv import write_rows
from unbraid.writers.display import counted, many_lines
from unbraid.writers.jsonl import write_objects
from unbraid.writers.markdown_text import inline, link, plain
from unbraid.writers.written import written_markdown

FORMATS: dict[str, tuple[str, ...]] = {
    "markdown": (".md", ".markdown"),
    "csv": (".csv",),
    "jsonl": (".jsonl", ".ndjson"),
}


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
    times, askers = entry["times_asked"], entry["askers"]
    facts = (
        "Asked once"
        if times == 1
        else f"Asked {times:,} times by {counted(askers, 'person', 'people')}",
        f"answered by {inline(entry['answered_by'])}",
        "confirmed by the asker" if entry["confirmed"] else "not confirmed",
        link("question", entry["url"]),
        link("answer", entry["answer_url"]),
    )
    yield " · ".join(filter(None, facts))


def _quoted(entry: Mapping[str, Any]) -> Iterator[str]:
    yield f"## {inline(entry['title'])}"
    if _letters(entry["question"]) != _letters(entry["title"]):
        yield "  \n".join(_lines(entry["question"]))
    yield "> " + "  \n> ".join(_lines(entry["answer"]))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _lines(text: str) -> list[str]:
    # An indented line would be read as code, in which the escapes would show.
    return [plain(line.strip()) for line in many_lines(text).split("\n") if line.strip()]
