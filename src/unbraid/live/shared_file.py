"""Opening a log so that its writer can still rename or delete it."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    _GENERIC_READ, _SHARE_READ_WRITE_DELETE, _OPEN_EXISTING = 0x80000000, 7, 3
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.argtypes = LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE
    _create_file.restype = HANDLE

    def _open(name: str, flags: int) -> int:
        handle = _create_file(
            name, _GENERIC_READ, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, 0, None
        )
        if handle == HANDLE(-1).value:
            error = ctypes.WinError(ctypes.get_last_error())
            error.filename = name
            raise error
        return msvcrt.open_osfhandle(handle, flags)

else:
    _open = os.open


def open_shared(path: Path) -> BinaryIO:
    """Open a file to read, unbuffered. On Windows, a plain `open` would block its rotation."""
    return open(str(path), "rb", buffering=0, opener=_open)
