"""Which parts a model is made of, and their sizes."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from unbraid.papers.setting_types import Count, Share, Size

_Window = Annotated[int, Meta(ge=2, description="at least 2, since it counts the message itself")]
_PairTokens = Annotated[int, Meta(ge=8, description="a whole number, 8 or more")]


class Design(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """All that must be known to run a model. docs/research/training.md has each field."""

    reader: Literal["none", "words", "decomposable", "esim", "single", "cross", "poly"] = "none"
    pooling: Literal["cls", "pooler"] = "cls"
    features: Literal["none", "time", "all"] = "none"
    context: Literal["none", "bilstm", "masked"] = "none"
    head: Literal["linear", "softsign", "heuristic", "sum"] = "linear"
    window: _Window = 50
    shortlist: Count = 0
    future: Count = 0
    message_tokens: Size = 100
    pair_tokens: _PairTokens = 512
    codes: Size = 64
    reduce_to: Count = 0
    reader_width: Size = 200
    lstm_width: Size = 384
    head_width: Size = 512
    dropout: Share = 0.0

    @property
    def transformer(self) -> bool:
        """Whether the text is read by a Hugging Face encoder."""
        return self.reader in ("single", "cross", "poly")

    @property
    def word_vectors(self) -> bool:
        """Whether the text is read as fixed word vectors."""
        return self.reader in ("words", "decomposable", "esim")

    def conflict(self) -> str | None:
        """Say why these parts do not fit together, if they do not."""
        if self.reader == self.features == "none":
            return "reader and features cannot both be none"
        if self.reader == "none" and self.reduce_to:
            return "reduce_to needs a reader"
        if self.future and self.context != "bilstm":
            return "future needs context=bilstm, which alone sees the later messages"
        if self.shortlist == 1 or self.shortlist > self.window:
            return "shortlist must be 0 for none, or from 2 up to the window"
        if self.head == "sum" and (self.reader != "poly" or self.features != "none"):
            return "head=sum is the Poly-encoder's dot product: it needs reader=poly, features=none"
        return None
