"""Unpacking gzip, bzip2 and xz files."""

import re
from importlib import import_module
from typing import IO

from unbraid.readers.files.limits import check_expansion

_MODULES = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY|\x17rE))|(?P<lzma>\xfd7zXZ\x00)")
_STEP = 1 << 20
_USUAL_EXPANSION = 30


def unpacked(file: IO[bytes]) -> IO[bytes] | None:
    """Rewind a file, and return its unpacked content if it is compressed."""
    file.seek(0)
    found = _MODULES.match(file.read(8))
    file.seek(0)
    return import_module(str(found.lastgroup)).open(file, "rb") if found else None


def refuse_early(name: str, file: IO[bytes], packed_size: int) -> None:
    """Refuse a file that expands past the limit, without the cost of parsing it first.

    This stops once a megabyte has expanded no more than text usually does.
    """
    if content := unpacked(file):
        with content:
            while content.read(_STEP):
                check_expansion(name, packed_size, content.tell())
                if file.tell() > _STEP and content.tell() < _USUAL_EXPANSION * file.tell():
                    return
