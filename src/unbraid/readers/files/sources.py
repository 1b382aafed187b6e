"""The files behind what a user names: paths, folders, archives, stdin and open files."""

import os
import posixpath
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, NoReturn

from unbraid.core.errors import InputError, warn
from unbraid.readers.files.compression import refuse_early, unpacked
from unbraid.readers.files.file_names import worth_reading
from unbraid.readers.files.limits import DEEPEST_ZIP, LimitError, check_expansion, no_temporary_room

_CHUNK = 1 << 18
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")


@dataclass(frozen=True)
class Source:
    """One file, which can be read any number of times.

    Attributes:
        name: For errors and warnings.
        path: Absolute. A zip counts as a folder.
        named: Whether the user named it, rather than the folder or zip that holds it.
        beside: Finds another file by its path from this one's folder.
        zipped_size: The bytes that it takes up in the outermost zip, if it is in one.
    """

    name: str
    path: PurePath
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    named: bool = True
    beside: Callable[[str], "Source | None"] = lambda _: None
    zipped_size: int | None = None

    def chunks(self) -> Iterator[tuple[bytes, int]]:
        """Yield the content, without any compression, and how much of `size` has been read."""
        with explained(self.name):
            packed_size = self._checked_size
            with self.opener() as file:
                content = unpacked(file) or file
                while data := content.read(_CHUNK):
                    if content is not file:
                        check_expansion(self.name, packed_size, content.tell())
                    yield data, file.tell()

    @cached_property
    def _checked_size(self) -> int:
        """The size that expansion is measured against, once the start has passed that limit."""
        size = self.zipped_size or self.size
        with self.opener() as file:
            refuse_early(self.name, file, size)
        return size


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn the faults of files and archives into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name}: {error.strerror}. Check the path.") from error
        # zipfile and its decompressors share no base class for a damaged archive.
        faults = (OSError, EOFError, ValueError, RuntimeError, OverflowError, zlib.error)
        if isinstance(error, faults) or type(error).__module__ in ("zipfile", "_lzma", "struct"):
            raise InputError(
                f"{name}: cannot be read: {error}. If it is an archive, it is damaged, cut short "
                "or encrypted: download it again, or unpack it."
            ) from error
        raise


def sources_of(given: Any, stack: ExitStack) -> list[Source]:
    """List the files in a path, "-" or an open file. `stack` closes what has to stay open."""
    if hasattr(given, "read"):
        name = getattr(given, "name", None)
        return _unzipped(_copied(given, name if isinstance(name, str) else "chat", stack), stack)
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            f"Cannot read a {type(given).__name__}. Give a path, an open file or a data frame; "
            "messages and dicts go straight to disentangle."
        )
    if given == "-":
        if sys.stdin is None:
            raise InputError("stdin: is closed. Pipe a log in, or name a file.")
        return _unzipped(_copied(getattr(sys.stdin, "buffer", sys.stdin), "stdin", stack), stack)
    if given == "":
        raise InputError("The path is empty. Name a file, a folder or a zip.")
    path = Path(given)
    with explained(str(path)):
        if path.is_dir():
            found = [replace(_file(each), named=False) for each in files_under(path)]
        elif path.is_file():
            found = [_file(path)]
        else:
            with path.open("rb") as pipe:
                found = [_copied(pipe, str(path), stack)]
    members = [member for source in found for member in _unzipped(source, stack)]
    if not members:
        raise InputError(f"{path}: holds no chat logs. Check that it is the export.")
    return members


def files_under(folder: Path) -> list[Path]:
    """List the files at any depth that may hold chat, in order."""
    paths: list[Path] = []
    seen: set[Path] = set()

    def passed_over(error: OSError) -> None:
        warn(f"{error.filename}: {error.strerror}. The folder is skipped.")

    for root, folders, names in os.walk(folder, onerror=passed_over, followlinks=True):
        # Links can lead to one folder twice, or in a circle.
        if (real := Path(root).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths += (Path(root, name).relative_to(folder) for name in names)
    return [folder / path for path in worth_reading(paths) if (folder / path).is_file()]


def _file(path: Path) -> Source:
    absolute = Path(os.path.normpath(path.absolute()))

    def beside(relative: str) -> Source | None:
        other = Path(os.path.normpath(absolute.parent / relative))
        return _file(other) if other.is_file() else None

    return Source(str(path), absolute, path.stat().st_size, lambda: path.open("rb"), True, beside)


def _copied(file: IO[Any], name: str, stack: ExitStack) -> Source:
    """Copy a stream that can be read only once, since a file may have to be read again."""
    from tempfile import SpooledTemporaryFile

    copy = SpooledTemporaryFile(1 << 24)  # noqa: SIM115

    @stack.callback
    def discard() -> None:
        # After a failed write, closing tries the same write again.
        with suppress(OSError):
            copy.close()

    with explained(name):
        while data := file.read(_CHUNK):
            try:
                copy.write(data.encode(errors="replace") if isinstance(data, str) else data)
                copy.flush()
            except OSError as error:
                raise no_temporary_room(error) from error

    def rewound() -> AbstractContextManager[IO[bytes]]:
        copy.seek(0)
        return nullcontext(copy)

    return Source(name, PurePath(name), copy.tell(), rewound)


def _unzipped(source: Source, stack: ExitStack) -> list[Source]:
    """Return the members of a zip and of the zips in it, or else the file itself."""
    found, waiting, expanded = [], [(source, 1)], 0
    while waiting:
        each, depth = waiting.pop()
        try:
            members = _members(each, stack, depth)
        except InputError as error:
            if each.named or isinstance(error, LimitError):
                raise
            # The error comes again on reading, where one bad file does not stop the others.
            found.append(replace(each, opener=partial(_raise, error)))
            continue
        if members is None:
            found.append(each)
            continue
        expanded += sum(member.size for member in members)
        check_expansion(source.name, source.size, expanded)
        waiting += [(member, depth + 1) for member in reversed(members)]
    if source.named and not found:
        raise InputError(f"{source.name}: holds no chat logs. Check that it is the export.")
    return found


def _raise(error: InputError) -> NoReturn:
    raise error


def _members(source: Source, stack: ExitStack, depth: int) -> list[Source] | None:
    """Return the members of a zip that may hold chat, or None for any other file."""
    if not source.named and source.path.suffix.lower() != ".zip":
        return None
    with explained(source.name):
        with source.opener() as file:
            if not file.read(4).startswith(_ZIP_STARTS):
                return None
        if depth > DEEPEST_ZIP:
            raise LimitError(
                f"{source.name}: zips lie inside one another deeper than the limit of "
                f"{DEEPEST_ZIP} levels. If you trust it, unpack it and give the unpacked files."
            )
        from zipfile import ZipFile

        opener = source.opener
        if depth > 1:
            # Each step back in a zipped file would unpack it again from its start.
            with source.opener() as file:
                opener = _copied(file, source.name, stack).opener
        archive = stack.enter_context(ZipFile(stack.enter_context(opener())))
    shrinkage = (source.zipped_size or source.size) / source.size
    members: dict[str, Source] = {}

    def beside(folder: str, relative: str) -> Source | None:
        return members.get(posixpath.normpath(posixpath.join(folder, relative)))

    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # Slack writes UTF-8 without this flag.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = name.replace("\\", "/")
        if name and not name.endswith("/"):
            name = PurePosixPath(name.lstrip("/")).as_posix()
            members[name] = Source(
                f"{source.name}/{name}",
                source.path / name,
                info.file_size,
                partial(archive.open, info),
                False,
                partial(beside, posixpath.dirname(name)),
                max(round(info.compress_size * shrinkage), 1),
            )
    # Side files such as lists of users are read too, so every member counts here.
    check_expansion(source.name, source.size, sum(each.size for each in members.values()))
    if "[Content_Types].xml" in members or "content.xml" in members:
        if not source.named:
            return None
        raise InputError(f"{source.name}: is an office document. Save it as CSV and give that.")
    # To a Windows path, two names that differ only in case would be one.
    return [members[path.as_posix()] for path in worth_reading(map(PurePosixPath, members))]
