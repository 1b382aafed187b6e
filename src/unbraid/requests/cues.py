"""What the wording of a message signals.

The rules are for English, and were tuned on training logs of #ubuntu and Gitter. In other
languages a question is known by its question mark.
"""

import re
from collections.abc import Iterable

_GREETING = (
    r"hi+|hiya|hey+a?|h[ea]llo+w?|helo|lo|yo|howdy|greetings|sup|hola|ol[aá]|bonjour|salut|ciao"
    r"|(?:good )?(?:morning|afternoon|evening)|good day|welcome(?: back)?"
)
_CROWD = (
    r"all|everyone|every one|everybody|there|here|guys|folks|people|peeps|ppl|team|room|friends"
    r"|again|to|you|y'?all"
)
_FILLER = r"ok|okay|so|well|but|and|also|now|btw|h+m+|u+m+|uh+|oh|sorry|please|pls|plz"
_PLEASANTRY = (
    r"how(?: are|'?s| is| r) (?:you|u|it going|things|everyone|everybody)(?: all)?(?: doing)?"
    r"(?: today)?|what'?s up|wass?up|any(?:one|body) (?:here|around|there|home|awake|alive)"
)
_SOMEONE = r"(?:any|some) ?(?:one|1|body)"
_NOT = r"(?:n'?t|nt| not)"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


def _only(*patterns: str) -> re.Pattern[str]:
    """Match, in full, text made of these words and punctuation alone."""
    return re.compile(rf"\W*+(?:(?:{'|'.join(patterns)})\b\W*+){{0,8}}")


_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|\b(?:https?://|www\.)\S*[^\s?]|<\?|\?>", re.DOTALL)
_PUNCTUATION_AFTER_NAME = re.compile(r"^@?(?:[:,](?!\S*:))?\s*")
_SMALL_TALK = _only(_PLEASANTRY, _GREETING, _CROWD, _FILLER, r"is|[dpo]")
_REACTION = _only(
    r"(?<=\+)1|lo+l|lmao|rofl|(?:ha|he){2,}h?|heh|xd|wow|ouch|oof|bump|following|ditto",
    r"me too|same(?: (?:problem|issue|question|thing))?(?: here| for me)?",
    r"i (?:also )?have the same (?:problem|issue|question)|(?<=:)[a-z0-9_+-]+(?=:)",
    _GREETING,
    _CROWD,
    r"h+m+|[dp]",
)
_CLAUSE = rf"(?:^|[.,:;!\n-] *)(?:(?:{_GREETING}|{_CROWD}|{_FILLER})\W+){{0,4}}"
_ASKS = _any_of(
    r"\?(?![\w.=])|\?\.\.|\w{2}\?[a-z]+ |[？؟¿]",
    # A question without its mark.
    rf"{_CLAUSE}(?:how|where|which|why|what|who)(?:'?s| (?:do|does|did|can|could|would|should|is"
    r"|are|to|come|much|many|long))\b(?! (?:more|worse)\b)",
    rf"{_CLAUSE}(?:(?:is|are) (?:there|it|this|that)|(?:do|does|did|can|could|should|would|will"
    rf"|has|have|is) (?:i|we|u|you|{_SOMEONE})|does|any(?:one|1|body)?)\b",
    r"\bhow (?:do|can|could|would|should) (?:i|we|you|u)\b|\bis (?:it possible|there (?:a|any))",
    rf"\b(?:can|could|does|has) {_SOMEONE}\b|\b{_SOMEONE} (?:knows?|help|tell|else)\b",
    r"\bany (?:ideas?|suggestions?|advice|clues?|tips?|thoughts|pointers|help|way)\b",
    r"\b(?:do (?:you|u|any of you) (?:know|think)|am i doing|i wonder|what (?:kind|sort) of)\b",
    # A request.
    r"\b(?:tell|show)(?: me| us)? how\b|\b(?:figure|find) out (?:how|why|what)\b|\bstruggling\b",
    r"\b(?:need|want|like|appreciate)(?: \w+){0,2} (?:help|advice|assistance|a hand)\b",
    rf"\bhelp(?: me\b|\W*(?:please|pls|plz)\b| needed| with\b)|\b(?:please|pls|plz) help"
    rf"|{_CLAUSE}help\b",
    r"\b(?:i'?m|i am|i was|just) (?:wondering|curious|looking for|trying to|stuck)\b",
    r"\bi(?: need| want|'d like| would like| wanna) (?:to )?\w|\b(?:a|quick|one) question\b",
    # A report of trouble.
    r"\b(?:have|having|got|facing|get|getting|gives?|giving)(?: \S+){0,5} "
    r"(?:problems?|issues?|troubles?|errors?|difficult(?:y|ies)|exception)\b(?<!no problem)",
    rf"\b(?:does|do|is|are|did|wo|will){_NOT} (?:seem to |even )?"
    r"(?:work|start|boot|load|connect|open|run|show|install|build|compile|detect|recogni[sz]e)",
    r"\b(?:stopped|not) working\b|\bunable to\b|\bkeeps? (?:crash|fail|freez|dropp|gett)ing\b",
    r"\bfail(?:s|ed|ing) (?:to|with|on|at)\b|\b(?:crashes|freezes|hangs|no luck|timed out)\b",
    rf"(?:\bi |{_CLAUSE})(?:can'?t|cannot|can not) (?!wait|believe|say|stand|hurt)\w",
)
_THANKS = r"thanks?|thx|thanx|tnx|thnx|ty|tyvm|cheers|merci|danke|gracias|obrigad[oa]|спасибо"
_FIXED = _any_of(
    r"\b(?:that|it|this)(?: \w+)? (?:worked|works|fixed|solved|did (?:it|the trick)|was it)\b",
    r"\b(?:works?|working|fixed|solved|resolved|sorted|fine) now\b|\bnow (?:it )?works\b",
    r"\b(?:fixed|solved|found|sorted|got) it\b|\bfigured (?:it )?out\b|\bproblem solved\b",
    r"\bworks? (?:perfectly|great|like a charm)|\b(?:it'?s|it is) working\b|\bn(?:ever ?mind|vm)\b",
    r"^\W*(?:solved|fixed|resolved|works|worked)\b|\b(?:exactly|just) what i (?:need|want|was)",
)
_THANKED = re.compile(rf"\b(?:{_THANKS})\b|谢谢|ありがとう")
_STILL_OPEN = _any_of(
    r"[?？؟]|\b(?:still|no luck|same (?:error|problem|issue)|fail(?:s|ed)|trying)\b",
    rf"(?:{_NOT}|never|nothing|neither)(?: \w+){{0,2}} "
    r"(?:work|help|fix|solv|resolv|sort|figur|f[io]u?nd)",
    r"\b(?:i'?ll|i will|will|let me|going to|gonna) (?:\w+ )?(?:try|check|look|give|see|test)",
)
_HEDGED = re.compile(r"\b(?:but|anyways?|though|if|hope|in advance)\b")
_LONGEST = 2000


def wording(text: str, names: Iterable[str] = ()) -> str:
    """Return text as the other functions take it: lower case, with no code, links or `names`."""
    if len(text) > _LONGEST:
        # A long paste has its question at one end or the other.
        text = f"{text[: _LONGEST // 2]}\n{text[-_LONGEST // 2 :]}"
    text = _NOT_PROSE.sub("thing", text).lower().replace("’", "'")
    for name in names:
        text = _without(text, name.lower())
    return _PUNCTUATION_AFTER_NAME.sub("", text.strip())


def _without(text: str, name: str) -> str:
    before, found, after = text.partition(name) if name else (text, "", "")
    return text if not found or before[-1:].isalnum() or after[:1].isalnum() else before + after


def is_small_talk(words: str) -> bool:
    """Say whether a message is only a greeting or filler, such as "ok so"."""
    return _SMALL_TALK.fullmatch(words) is not None


def asks(words: str) -> bool:
    """Say whether a message asks something, asks for help or reports trouble."""
    return _ASKS.search(words) is not None


def only_reacts(words: str) -> bool:
    """Say whether a reply is no more than an emoji, a laugh, a greeting or "me too"."""
    # A message with no text is a picture or a file, which may well be the answer.
    return bool(words) and _REACTION.fullmatch(words) is not None


def shows_solved(words: str, *, after_answer: bool) -> bool:
    """Say whether an asker's message says that the request is settled."""
    signalled = _FIXED.search(words) or (after_answer and _THANKED.search(words))
    return bool(signalled) and not (_STILL_OPEN.search(words) or _HEDGED.search(words))
