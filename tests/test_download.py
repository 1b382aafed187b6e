import hashlib
import io
import sys
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from unbraid import UnbraidError, UnbraidWarning
from unbraid.cli import main
from unbraid.core.cache import cache_folder
from unbraid.evaluation.download import CORPORA, digest_of, download

FILES = {
    "dev/2031-01-02_03.annotation.txt": b"0 0 -\n0 1 -\n",
    "dev/2031-01-02_03.raw.txt": b"[10:00] <ana> is it plugged in?\n[10:01] <raj> ana: no\n",
    "gold.dev.graphs.txt": b"2031-01-02_03:0 1 -\n",
}


def archive_of(files, links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"corpus-1234/data/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, target in links:
            member = tarfile.TarInfo(f"corpus-1234/data/{name}")
            member.type, member.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(member)
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.body, http.status, http.requests = archive_of(FILES), 200, 0
        http.url = f"http://127.0.0.1:{http.server_port}/corpus.tar.gz"
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture
def small(server):
    """The real corpus's rules, with the size and checksum of `FILES`."""
    listing = "".join(f"{hashlib.sha256(FILES[n]).hexdigest()}  {n}\n" for n in sorted(FILES))
    return replace(
        CORPORA["ubuntu-irc"],
        url=server.url,
        size=sum(map(len, FILES.values())),
        digest=hashlib.sha256(listing.encode()).hexdigest(),
    )


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_the_command_prints_the_folder_and_fetches_only_once(server, small, tmp_path, monkeypatch):
    monkeypatch.setitem(CORPORA, "ubuntu-irc", small)
    monkeypatch.setenv("UNBRAID_CACHE", str(tmp_path / "new" / "cache"))
    folder = tmp_path / "new" / "cache" / "irc-disentanglement"

    for _ in range(2):
        done = CliRunner().invoke(main, ["data", "download", "ubuntu-irc"])
        assert (done.exit_code, done.stdout) == (0, f"{folder}\n")

    assert contents(folder) == FILES
    assert server.requests == 1


def test_a_damaged_copy_is_fetched_again(small, tmp_path):
    folder = download(small, cache=tmp_path)
    (folder / "gold.dev.graphs.txt").write_text("changed")

    with pytest.warns(UnbraidWarning, match="fetched again"):
        download(small, cache=tmp_path)

    assert contents(folder) == FILES


def test_the_word_vectors_are_kept_if_the_archive_has_them(server, small, tmp_path):
    files = FILES | {"glove-ubuntu.txt": b"wifi 0.5 0.25\n"}
    server.body = archive_of(files)

    assert contents(download(small, cache=tmp_path)) == files


def test_only_the_corpus_own_files_are_taken_from_the_archive(server, small, tmp_path):
    others = {"glove.txt": b"vectors", "dev/../../outside.txt": b"stray"}
    server.body = archive_of(others | FILES, links=[("gold.test.graphs.txt", tmp_path / "aside")])

    download(small, cache=tmp_path / "cache")

    assert contents(tmp_path) == {f"cache/irc-disentanglement/{n}": FILES[n] for n in FILES}


@pytest.mark.parametrize(
    ("status", "body", "complaint"),
    [
        (404, b"", "cannot be downloaded: HTTP Error 404"),
        (200, b"<html>Sign in to use this network</html>", "not a whole .tar.gz"),
        (200, archive_of(FILES)[:150], "Nothing was kept"),
        (200, archive_of(FILES | {"gold.dev.graphs.txt": b"other"}), "checksum"),
        (200, archive_of(FILES | {"gold.dev.graphs.txt": bytes(10_000)}), "larger"),
    ],
    ids=["missing", "a page", "cut short", "changed", "too large"],
)
def test_a_bad_download_leaves_nothing(server, small, tmp_path, status, body, complaint):
    server.status, server.body = status, body

    with pytest.raises(UnbraidError, match=complaint):
        download(small, cache=tmp_path)

    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="names the cache folder of Linux")
def test_the_cache_is_the_users_unless_another_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv("UNBRAID_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_folder() == tmp_path / "unbraid"


@pytest.mark.skipif(sys.platform != "linux", reason="names the cache folder of Linux")
def test_the_cache_is_under_the_home_folder_by_default(monkeypatch, tmp_path):
    monkeypatch.delenv("UNBRAID_CACHE", raising=False)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cache_folder() == tmp_path / ".cache" / "unbraid"


def test_the_pinned_checksum_is_that_of_the_real_corpus(corpus):
    pinned = CORPORA["ubuntu-irc"]
    assert digest_of(corpus / pinned.folder, pinned.files) == pinned.digest
