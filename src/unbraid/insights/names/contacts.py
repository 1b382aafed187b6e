"""Taking e-mail addresses and phone numbers out of text, whoever they belong to."""

import re

EMAIL, PHONE = "[email]", "[phone]"

_ADDRESS = re.compile(
    r"(?<![A-Za-z0-9._%+-])[\w.%+'-]{1,64}?(?:@|%40|＠| ?[\[(]at[\])] ?)"
    r"(?:[\w-]{1,63}(?:\.| ?[\[(]dot[\])] ?)){1,8}(?P<ending>[A-Za-z]{2,24}|[а-я]{2,6})"
)
_AT_SIGN = re.compile(r"[@＠]|%40|[\[(]at[\])]")
_SENTENCE_BEFORE = re.compile(r"'|.*[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7a3](?=[A-Za-z0-9])")
# Files and services are named in the same way, as in icon@2x.png and getty@tty1.service.
_NO_DOMAIN = frozenset("png jpg jpeg gif svg webp js css json service socket timer target".split())

_GAP = r"[ \u00a0\u202f./()\u2010-\u2015-]"
_NUMBER = re.compile(rf"(?<![A-Za-z\d_+])\(?\+?\(?\d(?:{_GAP}{{0,2}}\d){{6,}}+(?![A-Za-z_])")
_GROUP = re.compile(r"\d+")
_NO_PHONE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(?: .*)?|\d\d?([-/.])\d\d?\2\d{2,4}(?: .*)?"  # A date.
    r"|\(?\d{1,3}(?:\.\d{1,3}){3}(?:[ /)-].*)?"  # An IP address.
    r"|1\d{9}|[1-9]\d*(?:[ .]?000){2,}|0[0 ]+|\d+\.\d\..*"  # An epoch, a size or a version.
)
_FRACTION = re.compile(r"(?<![\d.])\d+\.\d+(?![\d.])")
_CUE = re.compile(
    r"(?:\b(?:call|ring|text|dial|sms|fax|tel|t[eé]l[eé]f\w+|\w*phone|mobile?|cell|whatsapp|handy"
    r"|(?:my|his|her|our) (?:number|no)|nummer|n[uú]m[eé]ro|тел|телефон\w*)\b(?!-)"
    r"|wa\.me/|電話|电话|전화)\D{0,16}$",
    re.I,
)
_IN_TWO_GROUPS = re.compile(
    r"[0(].{8,}|[2-9]\d\d-\d{4}(?<!00)|\d{3}[ -]\d{7,8}|[6-9]\d{4}[ -]\d{5}"
)
_FEWEST_WITHOUT_CUE, _MOST = 9, 13


def without_emails(text: str) -> str:
    """Put `EMAIL` in the place of each address. The domain goes too, as it may be a person's."""

    def replaced(found: re.Match[str]) -> str:
        if found["ending"].lower() in _NO_DOMAIN or found[0].startswith("git@"):
            return found[0]
        # In a script without spaces, the words before an address are joined to it.
        before = _SENTENCE_BEFORE.match(_AT_SIGN.split(found[0])[0])
        return (before[0] if before else "") + EMAIL

    return _ADDRESS.sub(replaced, text) if _AT_SIGN.search(text) else text


def without_phones(text: str) -> str:
    """Put `PHONE` in the place of each number that is written or introduced as one."""
    return _NUMBER.sub(lambda found: PHONE if _is_phone(found) else found[0], text)


def _is_phone(found: re.Match[str]) -> bool:
    written, before = found[0], found.string[max(found.start() - 40, 0) : found.start()]
    groups = _GROUP.findall(written)
    if "+" in written or _CUE.search(before):
        return not _FRACTION.fullmatch(written.lstrip("+(")) and (
            "+" in written or written.isdecimal() or not _NO_PHONE.fullmatch(written)
        )
    # After these signs, a number is a part of a path, a setting or a longer number.
    if re.search(r"[/=#%]$|[A-Za-z\d][.-]$|\d[,:]$", before) or _NO_PHONE.fullmatch(written):
        return False
    if _FRACTION.search(written) or sum(len(group) == 1 for group in groups) > 2:
        return False
    digits = sum(map(len, groups))
    if len(groups) == 1:
        return _FEWEST_WITHOUT_CUE + (written[0] != "0") <= digits <= _MOST - 1
    if digits > _MOST:
        # Two numbers may stand side by side, but so may the columns of a pasted table.
        return written[0] in "0(" and digits <= 2 * _MOST
    return (
        bool(_IN_TWO_GROUPS.fullmatch(written))
        if len(groups) == 2
        else digits >= _FEWEST_WITHOUT_CUE
    )
