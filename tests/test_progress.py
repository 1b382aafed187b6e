import io
import sys
import time

import pytest

from unbraid.cli import console
from unbraid.cli.console import progress_bar
from unbraid.cli.output import opened


class Terminal(io.BytesIO):
    def isatty(self):
        return True

    def wait_for(self, text):
        deadline = time.monotonic() + 60
        while text.encode() not in self.getvalue():
            assert time.monotonic() < deadline, f"{text} was never drawn"
            time.sleep(0.01)


@pytest.fixture
def attach(monkeypatch):
    """Give a function that puts stdout and stderr on one terminal, where bars appear at once."""

    def attached():
        stream = io.TextIOWrapper(screen := Terminal(), "utf-8", write_through=True)
        monkeypatch.setattr(sys, "stdout", stream)
        monkeypatch.setattr(sys, "stderr", stream)
        return screen

    monkeypatch.setattr(console, "_BAR_DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")
    return attached


def test_work_that_reports_nothing_still_shows_a_bar(attach):
    screen = attach()

    with progress_bar("Searching"):
        screen.wait_for("Searching")


def test_an_inner_bar_takes_the_place_of_the_outer_one_until_it_ends(attach):
    screen = attach()

    with progress_bar() as outer:
        with progress_bar() as inner:
            inner("Reading", 1, 4)
            outer("Grouping", 3, 4)
            screen.wait_for("25%")
            assert b"Grouping" not in screen.getvalue()
        screen.wait_for("75%")


def test_the_bar_is_gone_before_results_reach_the_same_screen(attach):
    screen = attach()

    with opened(None) as file:
        screen.wait_for("Writing")
        file.write(b"the result\n")

    assert screen.getvalue().endswith(b"the result\n")
