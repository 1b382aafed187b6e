"""The hits of a search, as JSONL or as a list for a terminal."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from unbraid.writers.display import day, one_line
from unbraid.writers.jsonl import write_objects
from unbraid.writers.screen import BOLD, DIM, Screen

FORMATS: dict[str, tuple[str, ...]] = {"table": (".txt",), "jsonl": (".jsonl", ".ndjson")}

_WIDTH = 100
_MARGIN = "    "


def write(hits: Sequence[Mapping[str, Any]], file: BinaryIO, *, to: str) -> None:
    """Write hits in one of `FORMATS`."""
    if to == "jsonl":
        write_objects(hits, file)
        return
    screen = Screen.of(file)
    for number, hit in enumerate(hits, 1):
        file.write("".join(f"{line}\n" for line in _lines(number, hit, screen)).encode() + b"\n")


def _lines(number: int, hit: Mapping[str, Any], screen: Screen) -> Iterator[str]:
    def paragraph(label: str, text: str, lines: int) -> list[str]:
        return textwrap.wrap(
            one_line(text[:2000]),
            max(30, min(screen.width or _WIDTH, _WIDTH)),
            initial_indent=_MARGIN + label,
            subsequent_indent=_MARGIN + " " * len(label),
            max_lines=lines,
            placeholder=" …",
        )

    yield f"{number:>2}. {screen.paint(one_line(hit['title']), BOLD)}"
    facts = hit["channel"], day(hit["time"]), hit["asker"], _outcome(hit)
    yield _MARGIN + screen.paint(one_line(" · ".join(filter(None, facts))), DIM)
    question, answer = hit["question"] or "", hit["answer"] or ""
    yield from paragraph("Q: ", question, 3)
    yield from paragraph("A: ", answer, 5)
    if hit["excerpt"] not in question and hit["excerpt"] not in answer:
        yield from paragraph("> ", hit["excerpt"], 3)
    if hit["url"]:
        yield _MARGIN + screen.paint(one_line(hit["url"]), DIM)


def _outcome(hit: Mapping[str, Any]) -> str:
    if hit["answer"]:
        return f"answered by {hit['answered_by']}" + ", confirmed" * hit["confirmed"]
    return "unanswered" if hit["status"] == "open" else hit["status"] or ""
