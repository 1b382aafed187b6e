"""Redraw report.png, the report of the tutorial's community: `python docs/images/report.py`.

It needs the `dev` extra, and Chromium on PATH.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from demo import photograph, unbraid


def main() -> None:
    with TemporaryDirectory() as folder:
        export, page = Path(folder, "fernpad.zip"), Path(folder, "report.html")
        unbraid("demo", "--export", export)
        unbraid("report", export, "--since", "7d", "-o", page)
        photograph(page, Path(__file__).with_suffix(".png"), height=1500, once="h1")


if __name__ == "__main__":
    main()
