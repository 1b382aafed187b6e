"""A restored stream and a batch equal a file only if nothing before the window counts."""

from unbraid import Message
from unbraid.scorers.text.mentions import MEMORY, MentionFinder
from unbraid.scorers.text.tokens import tokenize


def addressed_after(speakers):
    finder = MentionFinder(known={"sam"})
    for speaker in speakers:
        finder.read(Message(speaker, "hi"), ["hi"])
    _, people, _ = finder.read(Message("me", ""), tokenize("sam, try that"))
    return [person.name for person in people]


def test_a_name_that_has_expired_leaves_no_trace():
    window = [*["me"] * MEMORY, "samira"]

    assert addressed_after(["sam", *window]) == addressed_after(window)
