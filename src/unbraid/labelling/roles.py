"""What a language model says of each message when it lists a sheet's requests."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from unbraid.core.corrections import Gold
from unbraid.core.messages import Message
from unbraid.labelling.sheets import Sheet

NEAR = 4
"""Two readers may name one request by different messages of its asker, up to this far apart."""

_FIELD = r"([AS]) ?([0-9]{1,6})"
_LINE = re.compile(rf"([0-9]{{1,6}})[.:]?((?:,? (?:{_FIELD}|OPEN|Q|-))*)\.?")


class Roles(msgspec.Struct, omit_defaults=True):
    """Whether a message is a request, and the ids of the requests that it answers and settles."""

    request: bool = False
    answers: list[str] = []
    solves: list[str] = []


class UnusableReplyError(Exception):
    """The text says what is wrong with the reply."""


def same_speaker(one: Message, other: Message) -> bool:
    """Say whether one person wrote both messages."""
    return (one.speaker_id or one.speaker) == (other.speaker_id or other.speaker)


def roles_in(reply: str, sheet: Sheet) -> list[Roles]:
    """Return the roles of each message that the sheet asks about.

    A message that no line names is no request, so a reply counts only if all of it is sound. A few
    fields that the guide forbids, such as an answer to one's own request, are left out.
    """
    texts = [" ".join(text.upper().split()).strip("`*- ") for text in reply.split("\n")]
    if not {"END", "END."} & set(texts):
        raise UnusableReplyError("a reply was cut short, or was not in the form asked for")
    messages, roles = sheet.messages, [Roles() for _ in sheet.messages]
    fields = forbidden = 0
    for text in (text for text in texts if text[:1].isdigit()):
        if not (line := _LINE.fullmatch(text)) or (number := int(line[1])) >= len(messages):
            raise UnusableReplyError("a reply had lines that name no message, or cannot be read")
        request = messages[number]
        # A message without text may have been deleted.
        roles[number].request = bool(request.text) and not request.bot
        for letter, digits in re.findall(_FIELD, line[2]):
            fields, at, is_own = fields + 1, int(digits), letter == "S"
            if number < at < len(messages) and same_speaker(request, messages[at]) == is_own:
                (roles[at].solves if is_own else roles[at].answers).append(request.id)
            else:
                forbidden += 1
    if forbidden > 1 + fields / 4:
        raise UnusableReplyError("a reply named answers that cannot be answers")
    return roles[sheet.first :]


def as_corrections(
    messages: Sequence[Message], index_of: Mapping[str, int], roles: Mapping[int, Roles]
) -> dict[str, Gold]:
    """Return the roles of a channel's messages, which are given by index, as corrections by id."""
    rows: dict[int, dict[str, str | bool | None]] = {
        at: {"gold_request": own.request, "gold_answers": None, "gold_solves": None}
        for at, own in roles.items()
    }
    closing: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for at, own in sorted(roles.items()):
        for name, ids in (("gold_answers", own.answers), ("gold_solves", own.solves)):
            for named in (index_of[id_] for id_ in ids if index_of.get(id_, at) < at):
                request = request_near(named, messages, roles) if named in roles else named
                if request is not None and request < at:
                    closing[request].append((at, name))
    # A correction names one request, so a message that answers two goes to the one with no other.
    for request in sorted(closing, key=lambda at: (len(closing[at]), -at)):
        free = [(at, name) for at, name in closing[request] if rows[at][name] is None]
        if not free and request in rows:
            free = [(request, "gold_solves")]  # This marks it as needing no answer.
        for at, name in free:
            rows[at][name] = messages[request].id
    return {messages[at].id: row for at, row in rows.items()}


def request_near(index: int, messages: Sequence[Message], roles: Mapping[int, Roles]) -> int | None:
    """Return the message's own index if it is a request, else that of its speaker's nearest one."""
    for at in sorted(range(index - NEAR, index + NEAR + 1), key=lambda at: abs(at - index)):
        if at in roles and roles[at].request and same_speaker(messages[at], messages[index]):
            return at
    return None
