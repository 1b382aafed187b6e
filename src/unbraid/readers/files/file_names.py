"""What the name of a file says: its channel, its day, and whether it can hold chat."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import PurePath

from unbraid.readers.files.export_layouts import is_zulip_topic, side_files
from unbraid.readers.times.months import month_of

_ENDING = re.compile(
    r"(\.raw|\.ascii|\.live_chat)?(\.[A-Za-z][A-Za-z0-9]{0,9})?(\.gz|\.bz2|\.xz)?$"
)
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")
_Y, _M, _D = r"(?P<y>(?:19|20)\d\d)", r"(?P<m>\d\d)", r"(?P<d>\d\d)"
_IN_NAME = r"(?!\d)(?=[^/]*$)"
_LAYOUTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_Y}([-_.]?){_M}\2{_D}{_IN_NAME}",  # help_2024-03-05.log
        rf"(?<!\d){_D}(?P<m>[A-Za-z]{{3}}){_Y}{_IN_NAME}",  # help.log.05Mar2024
        rf"(?<=/){_Y}([-/]){_M}\2{_D}/(?=[^/]*$)",  # 2024/03/05/help.txt
        # 2024/03/05.log
        rf"(?<=/){_Y}[-/]{_M}/(?P<kept>(?:#[^/]*[_.])?){_D}(?=\.[a-z][a-z2.]*$|$)",
        # 2024/libera/help.03-05.log
        rf"(?<=/){_Y}/(?P<kept>(?:[^/]+/){{0,2}}(?:[^/]*[_.])?){_M}-{_D}{_IN_NAME}",
        rf"(?<![\d-]){_Y}-{_M}(?=\.[a-z][a-z2.]*$)",  # help.2024-03.log
        rf"(?<=/){_Y}[-/]{_M}/(?=[^/]*#[^/]*$)",  # 2024/03/#help.log
    )
]
_PERIOD_FOLDERS = re.compile(r"(/(19|20)\d\d([-/]\d\d){0,2})+$")
_NOT_CHAT = frozenset(
    "jpg jpeg png gif webp svg ico heic bmp tif tiff avif tgs was lottie mp3 m4a aac ogg oga opus "
    "wav flac amr mp4 mov webm mkv avi 3gp pdf doc docx ppt pptx vcf css js woff woff2 ttf md py "
    "exe apk ini db vtt srt".split()
)
_NOT_LOGS = re.compile(
    r"(licen[cs]e|readme)([-.].*)?|.*\.annotation\.txt|gold\..*\.(graphs|clusters)\.txt", re.I
)
_PAGE = re.compile(r"messages?_?(\d{1,9})")
# A zip beside one of these is something that a person sent.
_CHAT_WITH_FILES = re.compile(r"_chat\.txt|.*WhatsApp.*\.txt|KakaoTalkChats\.txt")
_SIDE_FOLDER = re.compile(r"^(\.|__MACOSX$|__uploads$)|\.(json|csv|html|txt)_Files$")
_SLACK_LISTS = frozenset(
    f"{name}.json"
    for name in "users org_users channels groups dms mpims canvases integration_logs lists "
    "file_conversations huddle_transcripts content_flags".split()
)
"""The files beside a Slack export's channel folders."""


def stem(path: PurePath) -> str:
    """Return a file's name without its endings, the corpus's `.raw` and `.ascii` among them."""
    return _ENDING.sub("", path.name, count=1) or path.name or "chat"


def page_number(path: PurePath) -> int:
    """Return the number in a name such as `messages2.html`. The first page may have none."""
    found = _PAGE.fullmatch(stem(path))
    return int(found[1]) if found else 1


def day_of(path: PurePath) -> str | None:
    """Return the date in a file's name, or in the folders above it."""
    period = period_of(path)
    return period if len(period) == len("YYYY-MM-DD") else None


def period_of(path: PurePath) -> str:
    """Return the day or else the month that a file's path gives, in ISO form; or nothing."""
    return _dated(path)[0]


def series_of(path: PurePath) -> tuple[str, str] | None:
    """Return the folder and the channel that the daily or monthly logs of one channel share."""
    period, rest = _dated(path)
    if not period or ".raw." in path.name or ".ascii." in path.name:
        return None  # The corpus's logs are samples, and its labels name each by its stem.
    folder, _, name = rest.rpartition("/")
    folder = _PERIOD_FOLDERS.sub("", folder)
    name = name.removesuffix(path.name.removeprefix(stem(path))).strip("-_. ")
    return folder, name or PurePath(folder).name


def _dated(path: PurePath) -> tuple[str, str]:
    """Return a path's period, and the path without it."""
    text = path.as_posix()
    for found in filter(None, (layout.search(text) for layout in _LAYOUTS)):
        parts = found.groupdict()
        month = int(parts["m"]) if parts["m"].isdecimal() else month_of(parts["m"])
        try:
            day = date(int(parts["y"]), month or 0, int(parts.get("d", 1))).isoformat()
        except ValueError:
            continue
        rest = text[: found.start()] + parts.get("kept", "") + text[found.end() :]
        return day if "d" in parts else day[:7], rest
    return "", text


def worth_reading(paths: Iterable[PurePath]) -> list[PurePath]:
    """Sort the files of a folder or zip, leaving out attachments, hidden files and lists."""
    every = set(paths)
    has_days = {path.parent.parent for path in every if _DAY.fullmatch(path.stem)}
    has_days |= {path.parent.parent for path in has_days if path.parent.name == "teams"}
    with_files = {path.parent for path in every if _CHAT_WITH_FILES.fullmatch(path.name)}
    kept = (
        path
        for path in every - side_files(every)
        if path.name
        and (path.suffix[1:].lower() not in _NOT_CHAT or path.name == "chat.md")
        and not any(_SIDE_FOLDER.search(part) for part in path.parts[:-1])
        and (not (path.name[0] == "." or _NOT_LOGS.fullmatch(path.name)) or is_zulip_topic(path))
        and not (path.suffix == ".zip" and path.parent in with_files and not _is_export(path))
        and not (path.name in _SLACK_LISTS and path.parent in has_days)
        and not (".raw." in path.name and _ascii_twin(path) in every)
    )
    return sorted(kept, key=_reading_order)


def _reading_order(path: PurePath) -> tuple[PurePath, int]:
    """Sort by path, but a chat's pages by number, since a page may depend on earlier ones."""
    if path.suffix == ".html" and _PAGE.fullmatch(path.stem):
        return path.with_name("messages.html"), page_number(path)
    return path, 0


def _is_export(path: PurePath) -> bool:
    return any(word in path.name.lower() for word in ("chat", "export", "takeout", "whatsapp"))


def _ascii_twin(path: PurePath) -> PurePath:
    return path.with_name(path.name.replace(".raw.", ".ascii."))
