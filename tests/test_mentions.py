import pytest

from unbraid import Message
from unbraid.scorers.text.mentions import MEMORY, NAME, MentionFinder
from unbraid.scorers.text.tokens import tokenize

COMMON = {"will", "help", "i", "try", "that", "thanks", "note"}
ROOM = ["Dr_Marlow", "will", "kestrel42", "guest12", "Ana María Ruiz", "田中", "oleander"]


def read(finder, speaker, text, **fields):
    tokens = tokenize(text)
    return finder.read(Message(speaker, text, **fields), tokens), tokens


def addressed(text, *, silence=0, **fields):
    finder = MentionFinder(COMMON, COMMON)
    for name in [*ROOM, *["me"] * silence]:
        read(finder, name, "hi")
    (_, people, _), _ = read(finder, "me", text, **fields)
    return [person.name for person in people if person.name]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("dr_marlow: try that", ["Dr_Marlow"]),
        ("drmarlow try that", ["Dr_Marlow"]),
        ("thanks kestrel", ["kestrel42"]),
        ("olea, try that", ["oleander"]),
        ("oleandre: try that", ["oleander"]),
        ("@Ana María Ruiz try that", ["Ana María Ruiz"]),
        ("@田中 ありがとう", ["田中"]),
        ("!paste | oleander", ["oleander"]),
        ("oleander, kestrel42: thanks", ["oleander", "kestrel42"]),
        ("will: try that", ["will"]),
        ("thanks @will", ["will"]),
        ("will that help", []),
        ("guest13: try that", []),
        ("me: note", []),
    ],
)
def test_who_is_addressed(text, names):
    assert addressed(text) == names


def test_the_export_names_people_whom_the_text_does_not():
    assert addressed("try that", mentions=("oleander",)) == ["oleander"]


def test_a_name_is_forgotten_after_a_long_silence():
    assert addressed("oleander: hi", silence=MEMORY - 1) == ["oleander"]
    assert addressed("oleander: hi", silence=MEMORY) == []


def test_names_are_masked_in_the_text():
    finder = MentionFinder(COMMON, COMMON)
    read(finder, "Ana María Ruiz", "hi")

    assert read(finder, "me", "thanks Ana María Ruiz!")[1] == ["thanks", NAME, "!"]


def test_a_marked_reply_addresses_the_author_of_its_target():
    finder = MentionFinder()
    (author, _, _), _ = read(finder, "oleander", "hi", id="1")

    assert read(finder, "me", "hello", id="2", reply_to="1")[0][2] == author.key


def test_a_script_without_spaces_is_cut_into_pairs_of_characters():
    assert tokenize("打印机坏了？ wifi") == ["打印", "印机", "机坏", "坏了", "?", "wifi"]
