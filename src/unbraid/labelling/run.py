"""One run: from a split log, through the model's replies, to a file of labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from unbraid.core.files import whole_file
from unbraid.core.links import Links
from unbraid.core.progress import Progress, silent
from unbraid.labelling.channel_labels import ChannelLabels
from unbraid.labelling.endpoint import Endpoint, EndpointError, guess_tokens
from unbraid.labelling.journal import Journal
from unbraid.labelling.replies import Line, lines_in
from unbraid.labelling.sheets import Sheet, chosen_indexes, cut
from unbraid.writers.jsonl import encode

GUIDE = files(__package__).joinpath("guide.txt").read_text(encoding="utf-8")

_TRIES = 3
"""A sheet's missing lines are given up after so many replies that add none of them."""

_MOST_REPLIES = 10
"""No sheet is sent more often, which bounds the cost of a model that gives a line at a time."""

_HOPELESS_SHEETS = 2
"""The run ends when so many sheets in a row have got no line at all."""

_TOKENS_A_LINE = 8


@dataclass
class Estimate:
    """What a run would send if every reply were sound, and what earlier runs have `labelled`."""

    messages: int = 0
    labelled: int = 0
    requests: int = 0
    tokens_sent: int = 0
    tokens_received: int = 0
    longest_request: int = 0


@dataclass(frozen=True)
class Outcome:
    """How many messages got labels, how many did not, and how many fields were overruled."""

    labelled: int
    missing: int
    overruled: int


class Labelling:
    """The work of labelling some channels into a file, less what earlier runs have done.

    Args:
        model: The name of the language model.
    """

    def __init__(
        self,
        channels: Sequence[Links],
        output: Path | None,
        model: str,
        *,
        only_waiting: bool,
        sheet_size: int,
    ) -> None:
        self._output, self._partial, self._size = output, only_waiting, sheet_size
        self._chosen = [
            (each, chosen_indexes(each, only_waiting=only_waiting)) for each in channels
        ]
        self._journal = Journal(output, (model, GUIDE)) if output else None

    def estimate(self) -> Estimate:
        """Count what is still to be sent."""
        total = Estimate()
        for sheet in (sheet for each in self._chosen for sheet in self._sheets(*each)):
            known = self._journal.lines_of(sheet) if self._journal else {}
            total.messages += len(sheet.asked)
            total.labelled += len(known)
            if wanted := _missing(sheet, known):
                total.requests += 1
                tokens = guess_tokens(GUIDE, sheet.text(wanted, {}, set()))
                total.tokens_sent += tokens
                total.longest_request = max(total.longest_request, tokens)
                total.tokens_received += _TOKENS_A_LINE * len(wanted)
        return total

    def run(self, endpoint: Endpoint, progress: Progress = silent) -> Outcome:
        """Ask for the missing lines, and write the labels."""
        assert self._output is not None
        done, total = 0, sum(len(chosen) for _, chosen in self._chosen)
        channels, hopeless = [], 0
        for links, chosen in self._chosen:
            channels.append(labels := ChannelLabels(links, partial=self._partial))
            for sheet in self._sheets(links, chosen):
                progress("Labelling", done, total)
                lines, last_reply = self._lines_for(sheet, labels, endpoint)
                labels.add(sheet, lines)
                done += len(sheet.asked)
                hopeless = 0 if lines else hopeless + 1
                if hopeless == _HOPELESS_SHEETS or (done == total and not any(channels)):
                    raise EndpointError(
                        f"{endpoint.url}: {endpoint.model} gives no usable label line. Its last "
                        f"reply began {last_reply[:80]!r}. Try a stronger model, a longer context "
                        "on the server, or a smaller --sheet-size."
                    )
        with whole_file(self._output) as file:
            file.writelines(encode(row) + b"\n" for each in channels for row in each.rows())
        labelled = sum(map(len, channels))
        return Outcome(labelled, total - labelled, sum(each.overruled for each in channels))

    def _sheets(self, links: Links, chosen: list[int]) -> Iterator[Sheet]:
        return cut(links.channel.messages, chosen, self._size)

    def _lines_for(
        self, sheet: Sheet, earlier: ChannelLabels, endpoint: Endpoint
    ) -> tuple[dict[int, Line], str]:
        """Return a sheet's lines and the last reply, asking again for any that are missing."""
        assert self._journal is not None
        known, text, fruitless = self._journal.lines_of(sheet), "", 0
        for _ in range(_MOST_REPLIES):
            if not (wanted := _missing(sheet, known)) or fruitless == _TRIES:
                break
            asking = {sheet.messages[number].id for number, line in known.items() if line.request}
            asking.update(each.id for each in sheet.messages if each.id in earlier.requests)
            text, cut_short = endpoint.ask(GUIDE, sheet.text(wanted, earlier.topics, asking))
            if lines := lines_in(text, set(wanted), cut_short=cut_short):
                self._journal.add(sheet, lines)
            known |= lines
            fruitless += not lines
        return known, text


def _missing(sheet: Sheet, known: dict[int, Line]) -> list[int]:
    return [number for number in sheet.asked if number not in known]
