"""The names of the months, in the languages that logs are commonly written in."""

import re

# How each name starts, as far as it takes to tell it from the others.
_STARTS = (
    "jan jän ene gen sty led tam oca янв січ",
    "feb fév fev lut úno hel şub фев лют",
    "mar mär mrz mrt maa bře мар бер",
    "apr avr abr kwi dub huh nis апр кві",
    "may mai maj mag mei máj kvě tou мая май тра",
    "jun jún juin giu cze čen kes haz июн чер",
    "jul júl juil lug lip čec hei tem июл лип",
    "aug aoû ago sie srp elo ağu авг сер",
    "sep set sze wrz zář syy eyl сен вер",
    "oct okt ott out paź říj lok eki окт жов",
    "nov lis marr kas ноя лис",
    "dec dez déc dic des gru pro jou ara дек гру",
)
_MONTHS = {start: month for month, starts in enumerate(_STARTS, 1) for start in starts.split()}
_NUMBERED = re.compile(r"(0?[1-9]|1[0-2])[月월]")


def month_of(word: str) -> int | None:
    """Return the number of a month, from its whole or shortened name."""
    if numbered := _NUMBERED.fullmatch(word):
        return int(numbered[1])
    word = word.casefold()
    return _MONTHS.get(word[:4]) or _MONTHS.get(word[:3])
