"""A LlamaIndex reader."""

from collections.abc import Iterator
from typing import Any

from unbraid.core.errors import require
from unbraid.integrations.source import Source, chunks_of

require("llama_index.core", extra="llama-index", purpose="The LlamaIndex reader")

from llama_index.core import Document
from llama_index.core.readers.base import BaseReader

__all__ = ["UnbraidReader"]

_FOR_THE_LANGUAGE_MODEL = ("channel", "title", "start", "url")


class UnbraidReader(BaseReader):
    """Reads a chat as a document for each chunk, with the chunk's stable id and flat metadata.

    Args:
        options: `max_chars`, `by`, `min_chars` and `merge_short`, as for `Result.chunks`.
    """

    def __init__(self, **options: Any) -> None:
        self._options = options

    def lazy_load_data(
        self, source: Source, extra_info: dict[str, Any] | None = None
    ) -> Iterator[Document]:
        """Yield the documents of an export, a file of saved results, or a `Result`.

        Args:
            extra_info: More metadata for every document.
        """
        for chunk in chunks_of(source, self._options):
            # LlamaIndex puts metadata in front of the text, where ids and hashes would be noise.
            names = list(chunk["metadata"])
            yield Document(
                id_=chunk["id"],
                text=chunk["text"],
                metadata=chunk["metadata"] | (extra_info or {}),
                excluded_embed_metadata_keys=names,
                excluded_llm_metadata_keys=[n for n in names if n not in _FOR_THE_LANGUAGE_MODEL],
            )
