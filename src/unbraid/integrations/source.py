"""The chunks that an adapter turns into its library's documents."""

from collections.abc import Iterator
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.core.files import StrPath
from unbraid.core.surrogates import encodable
from unbraid.insights.chunks import Chunk
from unbraid.model import disentangle
from unbraid.readers.saved_results import holds_results
from unbraid.result import Result, read_results

Source = Result | StrPath
"""A result, a file of saved results, an archive, or an export for the default model to split."""


def chunks_of(source: Source, options: dict[str, Any]) -> Iterator[Chunk]:
    """Yield flat chunks in valid Unicode, which is all that a vector store takes."""
    if "changed_since" in options:
        raise UnbraidError(
            "A loader cannot say which chunks are gone. Use Result.chunks(changed_since=...)."
        )
    if not isinstance(source, Result):
        source = read_results(source) if holds_results(source) else disentangle(source)
    for chunk in source.chunks(**{"flat": True, **options}):
        metadata = {name: encodable(value) for name, value in chunk["metadata"].items()}
        yield chunk | {"text": encodable(chunk["text"]), "metadata": metadata}
