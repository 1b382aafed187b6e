"""Loading a model and running it on a log."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from unbraid.core.errors import ModelError
from unbraid.core.files import StrPath
from unbraid.core.links import Links
from unbraid.core.log import Channel, Log
from unbraid.core.messages import Message, unmarked
from unbraid.core.progress import Progress, silent
from unbraid.core.scores import Indexes, Scores
from unbraid.decoders import DECODERS, ONLINE
from unbraid.decoders.greedy import greedy
from unbraid.decoders.matching import match, match_oracle
from unbraid.linking.channel import link_channel
from unbraid.live.channel import Settings
from unbraid.live.stream import Stream
from unbraid.readers import as_log
from unbraid.result import Result
from unbraid.scorers.base import Scorer, WindowScorer
from unbraid.scorers.default import DefaultScorer
from unbraid.scorers.ensemble import Average, average, combine
from unbraid.scorers.fingerprint import fingerprint
from unbraid.scorers.loading import load_counter, load_scorer

ENSEMBLES = ("prob", "vote", "union", "intersect")
_WORTH_A_PROCESS = 12_000
"""Fewer messages than this are scored in about the time that starting a worker takes."""

Chat = Log | StrPath | Iterable[Message | Mapping[str, Any]]


class Model:
    """A scorer, or an ensemble of several, ready to split logs. Get one from `load`."""

    def __init__(
        self,
        scorer: Scorer | Sequence[Scorer],
        name: str,
        ensemble: str = "prob",
        sources: Sequence[StrPath] = (),
    ) -> None:
        self.name = name
        self._sources = sources or [name]
        self._members = list(scorer) if isinstance(scorer, Sequence) else [scorer]
        self._ensemble = ensemble if len(self._members) > 1 else "prob"
        self._scorer = self._members[0]
        if len(self._members) > 1:
            self._scorer = Average(self._members)

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    def disentangle(
        self,
        log: Chat,
        *,
        decoder: str | None = None,
        counts: StrPath | None = None,
        candidates: int = 0,
        ignore_replies: bool = False,
        workers: int = 1,
        progress: Progress = silent,
    ) -> Result:
        """Give each message its parent and its thread.

        Args:
            log: What `read` returns, a path, or Messages or plain dicts in order.
            decoder: `greedy`, `thread-mass` or `matching`. The default is the model's own.
            counts: Where `matching` gets its reply counts: `rule`, or a trained folder.
            candidates: How many of the likeliest parents each record lists.
            ignore_replies: Hide the export's marks from the model. The records still show them.
            workers: How many processes may share a long channel; the result is the same. Above
                1, a script needs the usual `if __name__ == "__main__":` guard.
            progress: Called now and then with a description, the work done and the total.
        """
        run = Run(self, decoder, counts, candidates=candidates, ignore_replies=ignore_replies)
        chat = as_log(log)
        links, done, total = [], 0, len(chat)

        def advance(task: str, within: float, _: float | None) -> None:
            progress(task, done + within, total)

        for channel in chat.channels:
            links.append(run.link(channel, workers=workers, progress=advance))
            done += len(channel.messages)
        return Result(links, chat.paths)

    def stream(
        self,
        lookahead: int | None = None,
        *,
        state: StrPath | Mapping[str, Any] | None = None,
        decoder: str | None = None,
        candidates: int = 0,
        ignore_replies: bool = False,
    ) -> Stream:
        """Start splitting a live chat, a message at a time.

        Args:
            lookahead: How many later messages of its channel a message waits for. With 0 it is
                placed at once. The default, which is also the most that the model uses, gives
                the links of `disentangle`.
            state: Where to go on from: a file that `Stream.save` wrote, or what `Stream.state`
                returned.
            decoder: `greedy` or `thread-mass`. This and the rest are as in `disentangle`.
        """
        run = Run(self, decoder, candidates=candidates, ignore_replies=ignore_replies)
        if not run.online:
            culprit = f"{self._ensemble} ensemble" if run.decoder in ONLINE else "matching decoder"
            raise ModelError(
                f"The {culprit} needs the whole log, so it cannot follow a live chat. Use the "
                f"decoder {' or '.join(ONLINE)}, and for several models the ensemble prob."
            )
        if not isinstance(run.scorer, WindowScorer):
            raise ModelError(
                f"{self.name}: this model scores whole logs, so it cannot follow a live chat. "
                "Use the default model, or one made by `unbraid train default`."
            )
        most = run.scorer.lookahead
        if lookahead is not None and not (isinstance(lookahead, int) and lookahead >= 0):
            raise ModelError(f"lookahead is {lookahead!r}; it must be a whole number, 0 or more.")
        lookahead = most if lookahead is None else min(lookahead, most)
        settings = Settings(run.scorer, lookahead, run.decoder, candidates, ignore_replies)
        return Stream(settings, fingerprint(self._sources), state)


class Run:
    """A model with checked settings: what `disentangle`, evaluation and batches share."""

    def __init__(
        self,
        model: Model,
        decoder: str | None = None,
        counts: StrPath | None = None,
        *,
        candidates: int = 0,
        ignore_replies: bool = False,
        has_gold: bool = False,
    ) -> None:
        self.scorer, self._members, self._ensemble = model._scorer, model._members, model._ensemble
        self.decoder: str = decoder or getattr(self.scorer, "decoder", None) or "greedy"
        self.candidates, self.ignore_replies = candidates, ignore_replies
        if self.decoder not in DECODERS:
            raise ModelError(f"{decoder}: no such decoder. Choose one of: {', '.join(DECODERS)}.")
        if self.decoder == "matching-oracle" and not has_gold:
            raise ModelError(
                "matching-oracle counts replies in the labels, so it works only in evaluation. "
                "Use the decoder matching."
            )
        if counts is not None and self.decoder != "matching":
            raise ModelError("Only the matching decoder uses reply counts. Add --decoder matching.")
        if self._ensemble != "prob" and decoder not in (None, "greedy"):
            raise ModelError(
                f"The {self._ensemble} ensemble combines greedy links, so it cannot use "
                f"{decoder}. Leave out --decoder, or use --ensemble prob."
            )
        if candidates < 0:
            raise ModelError(f"candidates is {candidates}; it must be 0 or more.")
        if self.decoder == "matching":
            self._counter = load_counter(counts or "rule")

    @property
    def online(self) -> bool:
        """Whether each message is decided without the rest of the log."""
        return self.decoder in ONLINE and self._ensemble == "prob"

    def link(
        self,
        channel: Channel,
        *,
        first: int = 0,
        gold: Mapping[int, tuple[int, ...]] | None = None,
        workers: int = 1,
        progress: Progress = silent,
    ) -> Links:
        """Link a channel's messages from `first` on; `gold` gives matching-oracle its parents."""
        messages = channel.messages
        if self.ignore_replies and any(m.reply_to or m.export_thread for m in messages):
            messages = [unmarked(message) for message in messages]

        def blocks_of(scorer: Scorer) -> Iterator[Scores]:
            for scores in _scored(scorer, messages, first, workers):
                progress("Splitting", scores.first + len(scores), len(messages))
                yield scores

        blocks: Iterable[Scores] = blocks_of(self.scorer)
        proposed, extra_parents = None, None
        if not self.online and len(messages) > first:
            if self._ensemble == "prob":
                scores = Scores.join(list(blocks))
                chosen = self._matched(scores, messages, gold or {})
            else:
                each = [Scores.join(list(blocks_of(member))) for member in self._members]
                scores = average(each)
                chosen, extra_parents = combine(
                    self._ensemble, [greedy(own) for own in each], first=first
                )
            blocks, proposed = [scores], np.concatenate([np.arange(first), chosen])
        return link_channel(
            channel,
            blocks,
            self.scorer,
            decoder=self.decoder,
            candidates=self.candidates,
            ignore_replies=self.ignore_replies,
            proposed=proposed,
            extra_parents=extra_parents,
        )

    def _matched(
        self, scores: Scores, messages: Sequence[Message], gold: Mapping[int, tuple[int, ...]]
    ) -> Indexes:
        if self.decoder == "matching-oracle":
            return match_oracle(scores, gold)
        return match(scores, self._counter(scores, messages))


def _scored(
    scorer: Scorer, messages: Sequence[Message], first: int, workers: int
) -> Iterator[Scores]:
    workers = min(workers, len(messages) // _WORTH_A_PROCESS)
    if workers < 2 or first or not isinstance(scorer, DefaultScorer):
        return scorer.score(messages, first=first)
    from unbraid.linking.pool import score_in_parallel

    return score_in_parallel(scorer, messages, workers)


def load(model: StrPath | Sequence[StrPath] = "default", *, ensemble: str | None = None) -> Model:
    """Load a model by its built-in name or from a folder, or several as an ensemble.

    Args:
        ensemble: How several are combined: `prob` (the default), `vote`, `union` or `intersect`.
    """
    names = [model] if isinstance(model, str | os.PathLike) else list(model)
    if not names:
        raise ModelError("No model was named. Give a built-in name or a folder.")
    if ensemble not in (None, *ENSEMBLES):
        raise ModelError(f"{ensemble}: no such ensemble. Choose one of: {', '.join(ENSEMBLES)}.")
    if ensemble and len(names) < 2:
        raise ModelError("An ensemble needs several models. Give --model once for each.")
    scorers = [_bundled() if name == "default" else load_scorer(name) for name in names]
    return Model(scorers, " + ".join(map(str, names)), ensemble or "prob", names)


@cache
def _bundled() -> Scorer:
    return load_scorer("default")


def disentangle(log: Chat, *, model: StrPath | Model = "default", **options: Any) -> Result:
    """Split a log with the default model or another. `options` go to `Model.disentangle`."""
    return (model if isinstance(model, Model) else load(model)).disentangle(log, **options)
