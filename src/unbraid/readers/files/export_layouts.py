"""Which files of a downloaded export hold its chat, and which only come with it."""

import re
from collections.abc import Set
from pathlib import PurePath

_GUID = r"[0-9a-f-]{36}"
_SENT = "files|photos|stickers|video_files|images|videos"
_ATTACHED = rf"(?:{_SENT}|audio|gifs|contacts)/.*"
_META_CHAT = r"message(?:_\d+)?\.(?:json|html)"
_META_BOXES = r"(?:inbox|archived_threads|filtered_threads|message_requests|e2ee_cutover)"
_META_FILED = rf"{_META_BOXES}/[^/]+/{_META_CHAT}"
_META_ACTIVITY = r"your_\w*activity\w*"
_META_OTHER = (
    rf"(?:(?!{_META_ACTIVITY})\w+_(?:information|activity|history|items)\w*|ads\w*|apps_and_\w+"
    r"|about_you|comments\w*|connections|content|events|files|follow\w+|friends\w*|groups|likes\w*"
    r"|location|marketplace|media|pages|photos_and_videos|posts|preferences|stories)/.*"
    r"|index\.html|start_here\.html"
)
_LAYOUTS = (
    # Telegram and Element.
    (r"(?:result|export)\.json", rf"(?:.*/)?(?:{_SENT})/[^/]+"),
    (r"messages\.html", _ATTACHED),
    (r"export_results\.html", r"export_results\.html|lists/.*|profile_pictures/.*"),
    # Meta: one chat's folder, a folder of chats, and a whole download.
    (_META_CHAT, _ATTACHED),
    (_META_FILED, r"(?:chats|[a-z'-]+_[a-z_'-]+)\.(?:json|html)|no-data\.txt"),
    (rf"messages/{_META_FILED}", _META_OTHER),
    (rf"{_META_ACTIVITY}/messages/{_META_FILED}", _META_OTHER),
    (rf"{_META_ACTIVITY}/messages/{_META_FILED}", rf"{_META_ACTIVITY}/(?!messages/).*"),
    # Google Chat.
    (r"group_info\.json", r"group_info\.json|File-[^/]+"),
    (r"Groups/[^/]+/group_info\.json", r"Users/.*"),
    (r"[^/]+/Groups/[^/]+/group_info\.json", r"archive_browser\.html"),
    # Microsoft's export tool for Teams.
    (
        rf"(?:messages|channels|meetings)_{_GUID}\.json",
        rf"(?!messages_)[A-Za-z]+_{_GUID}\.json",
    ),
    (rf"{_GUID}/\w+_{_GUID}\.json", r"(?:teamsList|teamsSettings|usersList)\.json"),
    # zulip-archive, and Zulip's own export.
    (r"stream_index\.json", r"stream_index\.json"),
    (r"messages-000001\.json", r"(?:realm|attachment|analytics|migration_status)\.json"),
    (r"messages-000001\.json", r"(?:avatars|emoji|realm_icons|uploads)/.*"),
    # Skype.
    (r"endpoints\.json", r"(?:endpoints|invites)\.json|media/.*"),
    # Mattermost.
    (r"import\.jsonl", r"data/.*"),
    # signal-export writes each chat three times, and only the JSON has exact times.
    (r"data\.json", r"chat\.md"),
    (r"chat\.md", r"index\.html|media/.*"),
)
"""Pairs of patterns for a path from some folder. Where a file fits the first, those that fit the
second are no chat. They are compiled only when a folder is read."""

_DEEPEST_SIGN = 5
_ZULIP_TOPIC = re.compile(r"\d+[^/]*/[\w.~()*!'-]+\.json", re.A)


def side_files(paths: Set[PurePath]) -> set[PurePath]:
    """Return the attachments, indexes and account data that lie beside the chat of any export."""
    others: dict[tuple[str, ...], set[str]] = {}
    for parts in (
        path.parts for path in paths if path.suffix in (".json", ".jsonl", ".html", ".md")
    ):
        for start in range(max(len(parts) - _DEEPEST_SIGN, 0), len(parts)):
            rest = "/".join(parts[start:])
            for sign, other in _LAYOUTS:
                if re.fullmatch(sign, rest):
                    others.setdefault(parts[:start], set()).add(other)
    return {
        path
        for path in (paths if others else ())
        for start in range(len(path.parts))
        for other in others.get(path.parts[:start], ())
        if re.fullmatch(other, "/".join(path.parts[start:]), re.S)
    }


def is_zulip_topic(path: PurePath) -> bool:
    """Say whether a file is named as zulip-archive names a topic's, with a dot for each `%`.

    Such a name can look like a hidden file's: a resolved topic starts with `.E2.9C.94`.
    """
    if re.match(r"\.[0-9A-F]{2}.*\.json$", path.name):
        return True
    return not path.name.startswith(".") and bool(_ZULIP_TOPIC.fullmatch("/".join(path.parts[-2:])))
