"""Chunks as JSONL or CSV."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from unbraid.insights.chunks import METADATA, Chunk
from unbraid.writers import choose_format
from unbraid.writers.csv import write_rows
from unbraid.writers.jsonl import write_objects

FORMATS: dict[str, tuple[str, ...]] = {"jsonl": (".jsonl", ".ndjson"), "csv": (".csv",)}

_OTHER_FORMATS = (
    ".arrow .bz2 .db .docx .feather .gz .htm .html .markdown .md .ods .parquet .pdf .pkl .sqlite "
    ".tsv .xls .xlsx .xml .xz .yaml .yml .zip .zst"
)


def format_for(path: str) -> str:
    """Return the format for a file's name. One that promises no other format gets JSONL."""
    ending = Path(path).suffix.lower()
    if ending == ".csv" or ending in _OTHER_FORMATS.split():
        return choose_format(path, None, FORMATS)
    return "jsonl"


def write(chunks: Iterable[Chunk], file: BinaryIO, *, to: str, deletions: bool) -> None:
    """Write chunks in one of `FORMATS`. `deletions` says whether ids that are gone may follow."""
    if to == "jsonl":
        write_objects(chunks, file)
    else:
        rows = (chunk | chunk.get("metadata", {}) for chunk in chunks)
        write_rows(rows, ["id", "text", *METADATA, *["deleted"] * deletions], file)
