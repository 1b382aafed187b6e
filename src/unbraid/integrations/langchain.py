"""A LangChain document loader."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from unbraid.core.errors import require
from unbraid.integrations.source import Source, chunks_of

require("langchain_core", extra="langchain", purpose="The LangChain loader")

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

__all__ = ["UnbraidLoader"]


class UnbraidLoader(BaseLoader):
    """Loads a chat as a document for each chunk, with the chunk's stable id and flat metadata.

    Args:
        source: An export, a file of saved results, or a `Result`.
        options: `max_chars`, `by`, `min_chars` and `merge_short`, as for `Result.chunks`.
    """

    def __init__(self, source: Source, **options: Any) -> None:
        self._source, self._options = source, options

    def lazy_load(self) -> Iterator[Document]:
        """Yield the documents one at a time."""
        for chunk in chunks_of(self._source, self._options):
            yield Document(chunk["text"], id=chunk["id"], metadata=chunk["metadata"])

    def batches(self, size: int = 1000) -> Iterator[list[Document]]:
        """Yield the documents in lists, since a vector store takes only so many in one call."""
        documents = self.lazy_load()
        while batch := list(islice(documents, size)):
            yield batch
