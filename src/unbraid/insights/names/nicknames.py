"""The words of a nickname that people shorten it to, such as `darkwolf` in `xX_darkwolf_Xx`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set

from stopwordsiso import stopwords

from unbraid.core.messages import Message
from unbraid.insights.names.spelling import EVERYDAY, WORD, plain

# These set a nickname apart from a role, a place or pronouns, as in `[mod] kestrel42 | Dev`.
_BETWEEN_TAGS = re.compile(r" - |[^\w\s.'’-]+")
_AFTER_ARTICLE = re.compile(r"\b(?:an?|the|my|your|our|their) ([a-z]{3,})\b(?!['’]s)")
_PADDING = re.compile(r"^xx|xx$|\d+", re.I)
_SHORTEST = 3


def ordinary_words(messages: Iterable[Message]) -> set[str]:
    """Return stop words, and the words that several people put after an English article."""
    users: dict[str, set[str]] = defaultdict(set)
    for message in messages:
        for word in _AFTER_ARTICLE.findall(message.text):
            if len(users[word]) < 2:
                users[word].add(message.speaker)
    nouns = {word for word, speakers in users.items() if len(speakers) > 1}
    # The lists of other languages hold common first names, such as Tom in Czech.
    return nouns | EVERYDAY | stopwords(["en", "fr", "de", "es"])


def short_forms(name: str, ordinary: Set[str]) -> set[str]:
    """Return the `plain` words that stand for a name wherever they are, in any letter case."""
    # Letters joined to digits make no ordinary word.
    forms = [word for word in WORD.findall(name) if not (word.isalpha() or word.isdigit())]
    for piece in _BETWEEN_TAGS.split(name):
        if words := piece.split():
            parts = WORD.findall(_PADDING.sub(" ", words[0]))
            forms += [*parts[:1], max(parts, key=len, default="")]
    telling = (plain(form) for form in forms if sum(map(str.isalpha, form)) >= _SHORTEST)
    return {form for form in telling if form not in ordinary}
