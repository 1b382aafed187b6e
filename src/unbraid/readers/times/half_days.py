"""The words beside a 12-hour clock that say which half of the day it is."""

import re

# Each is written without dots and spaces.
_MORNING = frozenset(
    "am vorm morgens vormittags fm öö πμ ص قظ 上午 凌晨 清晨 早上 午前 오전 sa pg pagi dop de "
    "पूर्वाह्न delamañana delamadrugada damanhã damadrugada inthemorning "
    "dumatin ap vm дп утра sáng सुबह পূর্বাহ্ণ முற்பகல் ก่อนเที่ยง לפנה״צ 새벽".split()
)
_AFTERNOON = frozenset(
    "pm nachm nachmittags abends em ös μμ م بظ 下午 中午 晚上 傍晚 午後 오후 ch ptg petang odp du "
    "अपराह्न delatarde delanoche datarde danoite intheafternoon intheevening "
    "dusoir ip nm пп дня вечера chiều tối sore दोपहर शाम অপরাহ্ণ பிற்பகல் หลังเที่ยง אחה״צ 저녁".split()
)
_NIGHT = frozenset({"nachts", "atnight", "午夜", "रात", "malam", "ночи", "밤"})
_NOON = frozenset({"mittags", "中午", "delmediodía", "siang", "trưa"})
_ALL = _MORNING | _AFTERNOON | _NIGHT | _NOON
_BETWEEN_WORDS = re.compile(r"[\s.,،()（）\u200e\u200f\u061c]+")
_MOST_WORDS = 3


def hour_of_day(hour: int, before: str, after: str) -> int:
    """Return the hour from 0 to 23, given the text on each side of the clock."""
    if hour > 12 or not (word := _last_word(before) or _first_word(after)):
        return hour
    if word in _NIGHT:
        afternoon = 6 <= hour < 12
    elif word in _NOON:
        afternoon = hour not in (10, 11)
    else:
        afternoon = word in _AFTERNOON
    return hour % 12 + 12 * afternoon


def _last_word(text: str) -> str | None:
    parts = _parts(text)
    endings = ["".join(parts[-count:]) for count in range(_MOST_WORDS, 0, -1)]
    if parts and parts[-1][-1] >= "\u3000":
        # Chinese, Japanese and Korean may leave out the space after the date.
        endings.append(parts[-1][-2:])
    return next((word for word in endings if word in _ALL), None)


def _first_word(text: str) -> str | None:
    parts = _parts(text)
    starts = ("".join(parts[:count]) for count in range(_MOST_WORDS, 0, -1))
    return next((word for word in starts if word in _ALL), None)


def _parts(text: str) -> list[str]:
    return _BETWEEN_WORDS.sub(" ", text).lower().split()
