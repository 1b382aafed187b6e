"""Time searches of an archive in a running process.

    python benchmarks/search_speed.py ARCHIVE

`archive.py` runs this on the archive that it makes. No query comes twice, so none is cached.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from unbraid.archive.search import ArchiveSearch

QUERIES = """
    wifi drops after suspend
    how do I mount an ntfs partition at boot
    no sound in firefox
    "permission denied"
    E: Could not get lock /var/lib/dpkg/lock
    forgot my root password
    grub menu is gone after installing windows
    what is the best video editor
    nvidia driver gives a black screen
    ubuntu
    how do I do it
    share a folder with samba
    resize a partition without losing data
    bluetoth headset
    imprimante non détectée
    не работает звук
    upgrade to the next release from the command line
    start a script at login
    "is not in the sudoers file"
    disk is full, what can I delete
""".strip().splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("archive", type=Path)
    index = ArchiveSearch(parser.parse_args().archive)
    times = []
    for words in ("keyboard layout", *QUERIES):
        start = np.array([time.perf_counter(), time.process_time()])
        index.search(words)
        times.append([time.perf_counter(), time.process_time()] - start)
    for name, (first, *later) in zip(("on the clock", "of CPU"), np.transpose(times), strict=True):
        usual, most = 1000 * np.median(later), 1000 * max(later)
        print(
            f"Searches, {name}: the first {first:.1f} s; "
            f"then a median of {usual:.0f} ms, and at most {most:.0f} ms"
        )


if __name__ == "__main__":
    main()
