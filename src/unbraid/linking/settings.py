"""The checked choices that decide how a channel is linked."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.core.errors import ModelError
from unbraid.core.files import StrPath
from unbraid.core.messages import Message, unmarked
from unbraid.decoders import DECODERS, ONLINE
from unbraid.scorers.base import Scorer, WindowScorer
from unbraid.scorers.ensemble import averaged
from unbraid.scorers.loading import load_counter
from unbraid.scorers.reply_counts import Counter


@dataclass(frozen=True)
class LinkSettings:
    """A model with its options. Make one with `checked`.

    Attributes:
        scorer: The only member, or the average of several.
        ensemble: How the members are combined; `prob` if there is only one.
        counter: Gives the matching decoder its reply counts.
        candidates: How many of the likeliest parents each record lists.
        lookahead: How many later messages a message waits for; None for all that the scorer uses.
    """

    scorer: Scorer
    members: Sequence[Scorer]
    ensemble: str
    decoder: str
    counter: Counter | None = None
    candidates: int = 0
    ignore_replies: bool = False
    lookahead: int | None = None

    @classmethod
    def checked(
        cls,
        members: Sequence[Scorer],
        ensemble: str,
        decoder: str | None = None,
        counts: StrPath | None = None,
        *,
        candidates: int = 0,
        ignore_replies: bool = False,
        has_gold: bool = False,
        device: str = "auto",
    ) -> "LinkSettings":
        """Return the settings, or raise if they do not go together."""
        scorer = members[0] if len(members) == 1 else averaged(members)
        chosen: str = decoder or getattr(scorer, "decoder", None) or "greedy"
        if chosen not in DECODERS:
            raise ModelError(f"{decoder}: no such decoder. Choose one of: {', '.join(DECODERS)}.")
        if chosen == "matching-oracle" and not has_gold:
            raise ModelError(
                "matching-oracle counts replies in the labels, so it works only in evaluation. "
                "Use the decoder matching."
            )
        if counts is not None and chosen != "matching":
            raise ModelError("Only the matching decoder uses reply counts. Add --decoder matching.")
        if ensemble != "prob" and decoder not in (None, "greedy"):
            raise ModelError(
                f"The {ensemble} ensemble combines greedy links, so it cannot use "
                f"{decoder}. Leave out --decoder, or use --ensemble prob."
            )
        if candidates < 0:
            raise ModelError(f"candidates is {candidates}; it must be 0 or more.")
        counter = load_counter(counts or "rule", device) if chosen == "matching" else None
        return cls(scorer, members, ensemble, chosen, counter, candidates, ignore_replies)

    @property
    def online(self) -> bool:
        """Whether each message is decided without the rest of the log."""
        return self.decoder in ONLINE and self.ensemble == "prob"

    @property
    def has_window(self) -> bool:
        """Whether a channel can be linked piece by piece, or as it arrives."""
        return self.online and isinstance(self.scorer, WindowScorer)

    @property
    def gains_from_workers(self) -> bool:
        """Whether pieces are worth scoring in other processes."""
        return self.has_window and self.window_scorer.gains_from_workers

    @property
    def window_scorer(self) -> WindowScorer:
        """The scorer, for callers that have checked `has_window`."""
        assert isinstance(self.scorer, WindowScorer)
        return self.scorer

    def visible(self, messages: Sequence[Message]) -> Sequence[Message]:
        """Return the messages as the scorer may see them: perhaps without their marks."""
        return list(map(unmarked, messages)) if self.ignore_replies else messages
