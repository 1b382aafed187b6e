"""Comparing chunks with those that were written before."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain

import msgspec

from unbraid.core.errors import InputError
from unbraid.core.files import StrPath
from unbraid.core.links import Links
from unbraid.insights.chunks import Chunk
from unbraid.insights.chunks.coverage import Written, covered
from unbraid.readers.files.decoding import Decoder, guess_encoding
from unbraid.readers.files.sources import Source, sources_of


class _Line(msgspec.Struct):
    id: str
    metadata: Written | None = None
    deleted: bool = False


def read_written(path: StrPath) -> dict[str, Written]:
    """Return the chunks of a JSONL file, by id.

    A later line takes the place of an earlier one, so changes can be appended to the file.
    """
    written: dict[str, Written] = {}
    with ExitStack() as stack:
        for source in sources_of(path, stack):
            for number, text in enumerate(_lines(source), 1):
                if not text.strip():
                    continue
                line = _parsed(text, f"{source.name}:{number}")
                if line.metadata is None:
                    written.pop(line.id, None)
                else:
                    written[line.id] = line.metadata
    return written


def changes(
    chunks: Iterable[Chunk], before: Mapping[str, Written], channels: Sequence[Links]
) -> Iterator[Chunk]:
    """Return the chunks that are new or changed, and then a line for each id that is gone.

    Args:
        channels: What `chunks` were made from. A chunk that they do not cover is never gone.
    """
    return _changes(chunks, before, covered(before, channels))


def _changes(
    chunks: Iterable[Chunk], before: Mapping[str, Written], unseen: dict[str, Written]
) -> Iterator[Chunk]:
    for chunk in chunks:
        unseen.pop(chunk["id"], None)
        if (old := before.get(chunk["id"])) is None or old.differs_from(chunk["metadata"]):
            yield chunk
    yield from ({"id": gone, "deleted": True} for gone in unseen)


def _parsed(text: str, where: str) -> _Line:
    try:
        line = msgspec.json.decode(text, type=_Line)
        if line.deleted == (line.metadata is not None):
            raise ValueError("it needs either `metadata` or `deleted`")
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{where}: not a chunk with an id and a hash ({error}). Give JSONL from unbraid "
            "chunks 0.2 or later, or leave out --changed-since to write every chunk."
        ) from None
    return line


def _lines(source: Source) -> Iterator[str]:
    blocks = (data for data, _ in source.chunks())
    head = next(blocks, b"")
    # PowerShell saves redirected output as UTF-16. Chunks are otherwise always UTF-8.
    encoding = guess_encoding(head, whole=False) if b"\x00" in head else "utf-8"
    decoder, rest = Decoder(source.name, encoding, "\n"), ""
    for data in chain([head], blocks):
        *lines, rest = (rest + decoder.decode(data)).split("\n")
        yield from lines
    yield rest + decoder.decode(b"", final=True)
