"""What identifies a channel from one export to the next."""

import re

from unbraid.core.log import Origin
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.files.file_names import series_of, stem

_PLATFORM_ID = re.compile(r"-?\d{5,}|!\S+:\S+|[CDG][A-Z0-9]{8,}")


def origin_of(fragment: ChannelFragment) -> Origin:
    """Return what is known of where a fragment's channel comes from."""
    # A name that the export itself gives is often in the file's name too, but then it has a key.
    has_no_key = fragment.key is None or fragment.key == series_of(fragment.path)
    return Origin(
        _lasting_key(fragment),
        numbered=fragment.ids == "position",
        named_after_file=has_no_key and fragment.name in stem(fragment.path),
    )


def _lasting_key(fragment: ChannelFragment) -> str:
    """Return a key without a title or a path, since those change between exports."""
    key = fragment.key
    if not isinstance(key, tuple):
        return ""
    if (series := series_of(fragment.path)) and key == series:
        return f"series {series[1]}" if fragment.name == stem(fragment.path) else ""
    if _PLATFORM_ID.fullmatch(str(key[1])):
        return " ".join(str(part) for part in key if part != fragment.name)
    return ""
