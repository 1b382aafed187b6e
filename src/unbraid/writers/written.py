"""A language model's sentences in Markdown, with their citations, and marked as its work."""

from collections.abc import Iterator, Mapping
from typing import Any

from unbraid.writers.markdown_text import inline, link


def written_markdown(written: Mapping[str, Any]) -> Iterator[str]:
    """Yield the paragraphs for the fields of a `Written`, without its title."""
    numbers: dict[tuple[str, str], int] = {}

    def citation(cited: Mapping[str, Any]) -> str:
        number = numbers.setdefault((cited["channel"], cited["id"]), len(numbers) + 1)
        linked = link(str(number), cited["url"])
        return f"\\[{linked or inline(cited['speaker'])}\\]"

    sentences = (
        " ".join([inline(each["text"]), *dict.fromkeys(map(citation, each["cites"][:3]))])
        for each in written["sentences"]
    )
    yield " ".join(sentences)
    yield f"*Written by a language model, {inline(written['model'])}, from the messages it cites.*"
