"""Loading a model and running it on a log."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from unbraid.core.corrections import Corrections
from unbraid.core.errors import ModelError
from unbraid.core.files import StrPath
from unbraid.core.links import Links
from unbraid.core.log import Log
from unbraid.core.messages import Message
from unbraid.core.progress import Progress, silent
from unbraid.core.workers import Workers
from unbraid.decoders import ONLINE
from unbraid.linking.corrector import corrected
from unbraid.linking.pool import Pool
from unbraid.linking.settings import LinkSettings
from unbraid.linking.whole_log import link_log
from unbraid.readers import as_log
from unbraid.readers.corrections import read_corrections, with_corrections
from unbraid.readers.files.archive_file import lone_archive
from unbraid.readers.logs import read_with
from unbraid.result import Result, read_results
from unbraid.scorers.base import Scorer
from unbraid.scorers.loading import load_scorer

if TYPE_CHECKING:
    from unbraid.live.stream import Stream

ENSEMBLES = ("prob", "vote", "union", "intersect")

Chat = Log | StrPath | Iterable[Message | Mapping[str, Any]]


class Model:
    """A scorer, or an ensemble of several, ready to split logs. Get one from `load`."""

    def __init__(
        self,
        scorer: Scorer | Sequence[Scorer],
        name: str,
        ensemble: str = "prob",
        sources: Sequence[StrPath] = (),
        device: str = "auto",
    ) -> None:
        self.name = name
        self._device = device
        self._sources = sources or [name]
        self._members = list(scorer) if isinstance(scorer, Sequence) else [scorer]
        self._ensemble = ensemble if len(self._members) > 1 else "prob"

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
        corrections: StrPath | None = None,
        workers: int = 1,
        progress: Progress = silent,
    ) -> Result:
        """Give each message its parent and its thread.

        Args:
            log: What `read` returns, a path, or Messages or plain dicts in order. An archive
                keeps its stored links, unless another model or an option asks for new ones.
            decoder: `greedy`, `thread-mass` or `matching`. The default is the model's own.
            counts: Where `matching` gets its reply counts: `rule`, or a trained folder.
            candidates: How many of the likeliest parents each record lists.
            ignore_replies: Hide the export's marks from the model. The records still show them.
            corrections: A corrections file, in place of any that the log was read with.
            workers: How many processes may share the reading and the scoring; the result is the
                same. Above 1, a script needs the usual `if __name__ == "__main__":` guard.
            progress: Called now and then with a description, the work done and the total.
        """
        settings = settings_of(
            self, decoder, counts, candidates=candidates, ignore_replies=ignore_replies
        )
        is_as_stored = self._sources == ["default"] and not (
            decoder or candidates or ignore_replies
        )
        if is_as_stored and (archive := lone_archive(log)):
            return read_results(archive, corrections=corrections, progress=progress)
        with Workers(workers) as processes:
            pool = Pool(settings, processes)
            read = partial(read_with, workers=processes, on_growth=pool.follow, progress=progress)
            chat = as_log(log, read)
            if corrections is not None:
                chat = with_corrections(chat, read_corrections(corrections))
            return split_log(chat, settings, pool=pool, progress=progress)

    def stream(
        self,
        lookahead: int | None = None,
        *,
        state: StrPath | Mapping[str, Any] | None = None,
        decoder: str | None = None,
        candidates: int = 0,
        ignore_replies: bool = False,
        questions: bool = False,
        corrections: StrPath | None = None,
    ) -> "Stream":
        """Start splitting a live chat, a message at a time.

        Args:
            lookahead: How many later messages of its channel a message waits for. With 0 it is
                placed at once. The default, which is also the most that the model uses, gives
                the links of `disentangle`.
            state: Where to go on from: a file that `Stream.save` wrote, or what `Stream.state`
                returned.
            decoder: `greedy` or `thread-mass`. This and the next two are as in `disentangle`.
            questions: Watch the requests, so that `Stream.events` can report on them.
            corrections: A corrections file. It is read once, now.
        """
        # These are imported here so that splitting a file does not wait for them.
        from unbraid.live.stream import Stream
        from unbraid.scorers.fingerprint import fingerprint

        settings = live_settings(
            self, lookahead, decoder, candidates=candidates, ignore_replies=ignore_replies
        )
        rows = Corrections() if corrections is None else read_corrections(corrections)
        return Stream(settings, fingerprint(self._sources), rows, state, questions=questions)


def live_settings(
    model: Model, lookahead: int | None, decoder: str | None = None, **options: Any
) -> LinkSettings:
    """Return what `settings_of` does, if it can place messages as they come."""
    settings = settings_of(model, decoder, **options)
    if not settings.online:
        is_online = settings.decoder in ONLINE
        culprit = f"{model._ensemble} ensemble" if is_online else "matching decoder"
        raise ModelError(
            f"The {culprit} needs the whole log, so it cannot follow a live chat. Use the "
            f"decoder {' or '.join(ONLINE)}, and for several models the ensemble prob."
        )
    if not settings.has_window:
        raise ModelError(
            f"{model.name}: this model scores whole logs, so it cannot follow a live chat. "
            "Use the default model, or one made by `unbraid train default`."
        )
    most = settings.window_scorer.lookahead
    if lookahead is not None and not (isinstance(lookahead, int) and lookahead >= 0):
        raise ModelError(f"lookahead is {lookahead!r}; it must be a whole number, 0 or more.")
    lookahead = most if lookahead is None else min(lookahead, most)
    return replace(settings, lookahead=lookahead)


def settings_of(
    model: Model, decoder: str | None = None, counts: StrPath | None = None, **options: Any
) -> LinkSettings:
    """Return a model with its options checked. `options` go to `LinkSettings.checked`."""
    return LinkSettings.checked(
        model._members, model._ensemble, decoder, counts, device=model._device, **options
    )


def split_log(
    log: Log,
    settings: LinkSettings,
    *,
    on_block: Callable[[Links], None] | None = None,
    **options: Any,
) -> Result:
    """Split a log that has been read, and apply its corrections. See `link_log` for the options."""
    if not log.corrections:
        return Result(link_log(log.channels, settings, on_block=on_block, **options), log.paths)
    linked = link_log(log.channels, settings, **options)
    channels = [corrected(links, log.corrections.of(links.channel.name)) for links in linked]
    if on_block:
        for links in channels:
            on_block(links)
    return Result(channels, log.paths)


def load(
    model: StrPath | Sequence[StrPath] = "default",
    *,
    ensemble: str | None = None,
    device: str = "auto",
) -> Model:
    """Load a model by its built-in name or from a folder, or several as an ensemble.

    Args:
        ensemble: How several are combined: `prob` (the default), `vote`, `union` or `intersect`.
        device: Where the papers' networks run: `cpu`, `cuda`, `cuda:N` or `mps`. `auto` is `cuda`
            if there is one. The default model and the baselines run on the CPU only.
    """
    names = [model] if isinstance(model, str | os.PathLike) else list(model)
    if not names:
        raise ModelError("No model was named. Give a built-in name or a folder.")
    if ensemble not in (None, *ENSEMBLES):
        raise ModelError(f"{ensemble}: no such ensemble. Choose one of: {', '.join(ENSEMBLES)}.")
    if ensemble and len(names) < 2:
        raise ModelError("An ensemble needs several models. Give --model once for each.")
    scorers = [_bundled() if name == "default" else load_scorer(name, device) for name in names]
    if device not in ("auto", "cpu") and not any(hasattr(each, "device") for each in scorers):
        raise ModelError(
            f"{names[0]}: this model runs on the CPU only, not on {device!r}. Leave out --device."
        )
    return Model(scorers, " + ".join(map(str, names)), ensemble or "prob", names, device)


@cache
def _bundled() -> Scorer:
    return load_scorer("default")


def disentangle(log: Chat, *, model: StrPath | Model = "default", **options: Any) -> Result:
    """Split a log with the default model or another. `options` go to `Model.disentangle`."""
    return (model if isinstance(model, Model) else load(model)).disentangle(log, **options)
