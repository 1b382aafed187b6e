"""The names of the months, in the languages that logs are commonly written in."""

import re

# How each name starts, as far as it takes to tell it from the others.
_STARTS = (
    "jan jän ene gen sty led tam oca ian янв січ яну ιαν يناي ינו जनव जन॰",
    "feb fév fev lut úno hel şub фев лют φεβ فبرا פבר फ़र फरव",
    "mar mär már mrz mrt maa bře mac мар бер μαρ μάρ مارس מרץ मार",
    "apr ápr avr abr kwi dub huh nis апр кві απρ أبري אפר अप्",
    "may mai maj mag mei máj kvě tou мая май тра μαΐ μαϊ μάι مايو מאי",
    "jun jún juin giu cze čen kes haz iun июн чер юни ιουν ιούν يوني יונ जून",
    "jul júl juil lug lip čec hei tem iul июл лип юли ιουλ ιούλ يولي יול जुल",
    "aug aoû ago sie srp elo ağu agu agt ogo авг сер αυγ αύγ أغسط אוג अगस अग॰",
    "sep set sze wrz zář syy eyl сен вер сеп σεπ سبتم ספט सित",
    "oct okt ott out paź říj lok eki окт жов οκτ أكتو אוק अक्",
    "nov lis marr kas noi ноя лис ное νοε νοέ نوفم נוב नवं नव॰",
    "dec dez déc dic des gru pro jou ara dis дек гру δεκ ديسم דצמ दिस",
)
_MONTHS = {start: month for month, starts in enumerate(_STARTS, 1) for start in starts.split()}
_NUMBERED = re.compile(r"(0?[1-9]|1[0-2])[月월]")


def month_of(word: str) -> int | None:
    """Return the number of a month, from its whole or shortened name."""
    if numbered := _NUMBERED.fullmatch(word):
        return int(numbered[1])
    word = word.casefold()
    return _MONTHS.get(word[:4]) or _MONTHS.get(word[:3])
