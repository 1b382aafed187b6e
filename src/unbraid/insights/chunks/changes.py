"""Comparing chunks with those that were written before."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain

import msgspec

from unbraid.core.errors import InputError
from unbraid.core.files import StrPath
from unbraid.insights.chunks import Chunk
from unbraid.readers.files.decoding import Decoder, guess_encoding
from unbraid.readers.files.sources import Source, sources_of


class Written(msgspec.Struct, gc=False):
    """What is kept of an earlier chunk."""

    channel: str
    hash: str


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


def changes(chunks: Iterable[Chunk], before: Mapping[str, Written]) -> Iterator[Chunk]:
    """Yield the chunks that are new or changed, and then a line for each id that is gone."""
    unseen = {chunk_id: each.hash for chunk_id, each in before.items()}
    for chunk in chunks:
        if unseen.pop(chunk["id"], None) != chunk["metadata"]["hash"]:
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
