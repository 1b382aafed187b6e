"""Dividing many files into exports that can be read on their own."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path

from unbraid.core.files import StrPath
from unbraid.readers.files.file_names import series_of
from unbraid.readers.files.sources import files_under

_SLACK_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_SLACK_ROOT = ("users.json", "org_users.json", "channels.json")
# DiscordChatExporter puts the channel's id in the name of each part and each date range.
_DISCORD = re.compile(r"\[(\d{15,20})\].*\.(json|csv|html|txt)(?:\.gz|\.bz2|\.xz)?$")
# The pages of a Telegram, Element, Messenger or Zulip export are numbered within their folder.
_PAGE = re.compile(r"messages\d*\.html|message_\d+\.(?:json|html)|messages-\d{6}\.json")


def exports(paths: Iterable[StrPath]) -> list[list[Path]]:
    """Group files, and those in folders at any depth, into lists that each go to `read`.

    A Slack export is one group, which holds its folder. The daily logs of one channel are one,
    and so are the parts or pages of one chat. Any other file or zip is a group of its own,
    even if it is missing. Only names are looked at, and each file is in one group, in order.
    """
    groups: dict[Hashable, list[Path]] = defaultdict(list)
    seen: set[Path] = set()
    for given in map(Path, paths):
        for path in files_under(given) if given.is_dir() else [given]:
            key: Hashable = path.absolute()
            if _SLACK_DAY.fullmatch(path.name) and _is_slack(root := path.parent.parent):
                if root.is_relative_to(given):
                    path = root
                key = root.absolute()
            elif found := _DISCORD.search(path.name):
                key = found.groups()
            elif _PAGE.fullmatch(path.name) or _is_in_zulip_archive(path):
                key = path.absolute().parent
            elif path.suffix != ".zip":
                key = series_of(path.absolute()) or key
            if path.absolute() not in seen:
                seen.add(path.absolute())
                groups[key].append(path)
    return list(groups.values())


def _is_in_zulip_archive(path: Path) -> bool:
    return (
        path.suffix == ".json" and (path.absolute().parent.parent / "stream_index.json").is_file()
    )


def _is_slack(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _SLACK_ROOT)
