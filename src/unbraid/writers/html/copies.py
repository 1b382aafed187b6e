"""What other channels add to each channel's requests. repeats.js reads it."""

from collections import defaultdict
from collections.abc import Sequence

from unbraid.core.links import Links
from unbraid.requests.whole_log import find_questions

Copies = dict[str, dict[str, bool]]
"""By a request's id: whether it `repeats` one elsewhere, and is `answered` or `solved` there."""


def copies_across(channels: Sequence[Links]) -> dict[str, Copies]:
    """Return the copies of each channel, by its name."""
    found = defaultdict[str, Copies](dict)
    for question in find_questions(channels) if len(channels) > 1 else ():
        own = question.channel
        others = [reply for reply in question.replies if reply.channel != own]
        if others:
            found[own][question.id] = {
                "answered": any(reply.id in question.answers for reply in others),
                "solved": question.solved and any(r.speaker == question.asker for r in others),
            }
        for copy in question.also_asked:
            if copy.channel != own:
                found[copy.channel][copy.id] = {"repeats": True}
    return found
