"""How `--help` is laid out."""

import pytest
from click.testing import CliRunner

from unbraid.cli import COMMANDS_BY_USE, main


def help_of(*command):
    return CliRunner().invoke(main, [*command, "--help"]).output


def test_commands_are_listed_under_their_use_with_whole_summaries():
    community = help_of().split("Running a community:\n")[1].split("\n\n")[0]

    assert "  questions " in community and "  train " not in community
    assert "..." not in community


def test_a_commands_own_options_come_first_and_research_ones_last():
    own, *_, research = help_of("report").split("\nOptions:\n")[1].split("\n\n")

    assert "--since" in own and "--channel" not in own
    assert research.startswith("Models and their settings:") and "--decoder" in research


@pytest.mark.parametrize("name", [name for names in COMMANDS_BY_USE.values() for name in names])
def test_no_option_is_missing_from_the_help(name):
    command, shown = main.get_command(None, name), help_of(name)

    flags = [flag for each in command.params for flag in each.opts if flag.startswith("-")]
    assert all(flag in shown for flag in [*flags, "--help"])
