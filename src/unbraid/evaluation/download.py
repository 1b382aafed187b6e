"""Fetching a public corpus into the user's cache, and checking what arrived."""

import hashlib
import re
import shutil
import tarfile
import urllib.request
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import BinaryIO

from unbraid.core.cache import cache_folder
from unbraid.core.errors import InputError, warn
from unbraid.core.files import StrPath, whole_folder
from unbraid.core.progress import Progress, silent

_TIMEOUT = 60
"""Seconds without a byte before a download is given up."""

_EXTRAS_SIZE = 1_000_000_000
"""The most bytes that a corpus's unchecked files may take."""


@dataclass(frozen=True)
class Corpus:
    """A gzipped tar archive, and the files that are taken from it.

    Attributes:
        folder: Its name in the cache.
        files: Matches the whole path, below the archive's `*/data/`, of each file to keep. It
            must match nothing that leads out of a folder.
        size: The total size of those files, in bytes.
        digest: What `digest_of` returns for those files. GitHub does not promise that an
            archive's own bytes stay the same, so the content is checked instead.
        extras: Names of files in `*/data/` that are kept too if the archive has them. The digest
            does not cover them.
    """

    folder: str
    url: str
    files: str
    size: int
    digest: str
    credit: str
    extras: tuple[str, ...] = ()


CORPORA = {
    "ubuntu-irc": Corpus(
        folder="irc-disentanglement",
        url="https://github.com/jkkummerfeld/irc-disentanglement/archive/"
        "82ed04f9627a45d0d6f2ec3c8683c88eb408a0d5.tar.gz",
        files=r"(train|dev|test)/\d{4}-\d\d-\d\d(_\d\d|\.train-[abc])\.(raw|ascii|annotation)\.txt"
        r"|channel-two/channel-two\.all\.(raw|ascii|annotation)\.txt"
        r"|new-domains/(mediawiki|rust|stripe|ubuntu-meeting)\.0\.(ascii|annotation)\.txt"
        r"|gold\.(dev|test)\.(graphs|clusters)\.txt",
        size=40_091_002,
        digest="a4217f2cc2f8c442b906c00f00ad12034131cc0e849f70b33c6620648e3bac2c",
        credit="Labelled by Kummerfeld et al. (ACL 2019) and Gouravajhala et al. (ALTA 2023); "
        "channel-two's log is from Elsner and Charniak (2008). Licence: CC BY 4.0.",
        extras=("glove-ubuntu.txt",),
    )
}


def download(
    corpus: Corpus,
    *,
    cache: StrPath | None = None,
    url: str | None = None,
    progress: Progress = silent,
) -> Path:
    """Return the corpus's folder, fetching it unless an intact copy is in the cache.

    Args:
        cache: The folder that holds corpora; by default `cache_folder()`.
        url: A mirror of the archive. What it serves is checked all the same.
    """
    folder = Path(cache or cache_folder()).expanduser() / corpus.folder
    if folder.exists():
        if digest_of(folder, corpus.files) == corpus.digest:
            return folder
        warn(f"{folder}: files are missing or have changed, so the corpus is fetched again.")
    url = url or corpus.url
    with whole_folder(folder) as draft:
        with _request(url) as response:
            _extract(_Download(response, url, progress), corpus, draft)
        if digest_of(draft, corpus.files) != corpus.digest:
            raise _wrong_archive(url, "its files do not match the corpus's checksum")
    if digest_of(folder, corpus.files) != corpus.digest:
        raise InputError(
            f"{folder}: holds logs that are not part of the corpus. Move them elsewhere."
        )
    return folder


def digest_of(folder: Path, files: str) -> str:
    """Return one SHA-256 over the names and contents of a folder's files that match `files`."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    total = hashlib.sha256()
    for name in filter(re.compile(files).fullmatch, names):
        own = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        total.update(f"{own}  {name}\n".encode())
    return total.hexdigest()


def _request(url: str) -> BinaryIO:
    try:
        return urllib.request.urlopen(url, timeout=_TIMEOUT)
    except (OSError, ValueError, HTTPException) as error:
        raise _unreachable(url, error) from error


class _Download:
    """Reads a response, and reports network errors so that they are not taken for disk errors."""

    def __init__(self, response: BinaryIO, url: str, progress: Progress) -> None:
        self.url = url
        self._response, self._progress = response, progress
        self._total: int | None = getattr(response, "length", None)
        self._done = 0

    def read(self, size: int) -> bytes:
        try:
            data = self._response.read(size)
        except (OSError, HTTPException) as error:
            raise _unreachable(self.url, error) from error
        self._done += len(data)
        self._progress("Downloading", self._done, self._total)
        return data


def _extract(source: _Download, corpus: Corpus, folder: Path) -> None:
    names = "|".join([corpus.files, *map(re.escape, corpus.extras)])
    wanted = re.compile(rf"[^/]+/data/({names})")
    room = {"checked": corpus.size, "extras": _EXTRAS_SIZE}
    try:
        with tarfile.open(fileobj=source, mode="r|gz") as archive:  # type: ignore[call-overload]
            for member in archive:
                found = wanted.fullmatch(member.name)
                if not found or not member.isfile():
                    continue
                kind = "extras" if found[1] in corpus.extras else "checked"
                room[kind] -= member.size
                if room[kind] < 0:
                    raise _wrong_archive(source.url, "its files are larger than the corpus's")
                path = folder / found[1]
                path.parent.mkdir(exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(archive.extractfile(member), file)
    except (tarfile.TarError, zlib.error, EOFError) as error:
        raise _wrong_archive(source.url, f"it is not a whole .tar.gz archive ({error})") from error


def _unreachable(url: str, error: Exception) -> InputError:
    reason = error if hasattr(error, "code") else getattr(error, "reason", error)
    return InputError(
        f"{url}: cannot be downloaded: {reason}. Check the connection and try again, or name "
        "a mirror or a file:// copy with --url."
    )


def _wrong_archive(url: str, reason: str) -> InputError:
    return InputError(f"{url}: {reason}. Nothing was kept; try again, or name a mirror with --url.")
