"""Rewrite commands.md from the commands' own help: `python docs/reference/commands.py`."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from unbraid.cli import COMMANDS_BY_USE, main
from unbraid.cli.help import Command, Section

INTRODUCTION = """\
<!-- commands.py writes this page from the commands' help. Change that, and run `make docs`. -->

# Commands

`unbraid COMMAND --help` prints the same text, and `unbraid --version` the version. The options that
several commands share are [at the end](#shared-options)."""

OWN = Section.OWN
Row = tuple[str, str]
_CODE = re.compile(
    r"`[^`]*`|(?<![\w-])--?[a-z][a-z-]*|\$?\b[A-Z]+_\w+|\b_?[a-z]+_\w*|_\w+\.json|\*"
)


def markdown() -> str:
    """Return the whole page."""
    root = click.Context(main, info_name="unbraid")
    commands = {
        use: [found for name in names for found in _commands(main, root, name)]
        for use, names in COMMANDS_BY_USE.items()
    }
    shared: dict[Section, list[Row]] = {section: [] for section in Section if section != OWN}
    for command, context in chain(*commands.values()):
        for section, rows in command.sections(context).items():
            if section != OWN:
                shared[section] = max(shared[section], rows, key=len)
    blocks = [INTRODUCTION]
    for use, listed in commands.items():
        blocks += [f"## {use}", *(_entry(*each, shared) for each in listed)]
    blocks.append("## Shared options")
    blocks += (f"### {section.value}\n\n{_list(rows)}" for section, rows in shared.items())
    return "\n\n".join(blocks) + "\n"


def _commands(
    group: click.Group, parent: click.Context, name: str
) -> Iterator[tuple[Command, click.Context]]:
    """Yield the command of this name, or those inside it if it is a group."""
    command = group.get_command(parent, name)
    context = click.Context(command, parent, name)
    if isinstance(command, click.Group):
        for inner in command.list_commands(context):
            yield from _commands(command, context, inner)
    else:
        yield command, context


def _entry(command: Command, context: click.Context, shared: dict[Section, list[Row]]) -> str:
    """Describe a command, with a link in place of each section that it shares with others."""
    sections = command.sections(context)
    own, links = [row for row in sections.pop(OWN) if "--help" not in row[0]], []
    for section, rows in sections.items():
        lacking = [f"`{row[0].split()[0]}`" for row in shared[section] if row not in rows]
        if len(lacking) >= len(rows) or any(row not in shared[section] for row in rows):
            own += rows
            continue
        anchor = section.value.lower().replace(",", "").replace(" ", "-")
        but = f" (without {', '.join(lacking)})" if lacking else ""
        links.append(f"[{section.name.lower().replace('_', ' ')}](#{anchor}){but}")
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)]).strip()
    blocks = (
        f"### {context.command_path}",
        f"`{usage}`",
        _prose(command.help),
        _list(own),
        links and f"Shared options: {', '.join(links)}.",
    )
    return "\n\n".join(filter(None, blocks))


def _list(rows: list[Row]) -> str:
    return "\n".join(f"- `{flags}`: {_prose(meaning)}" for flags, meaning in rows)


def _prose(text: str) -> str:
    """Return a help text as Markdown, with options and other names set as code."""
    marked = _CODE.sub(lambda found: f"`{found[0].strip('`')}`", " ".join(text.split()))
    noted = re.sub(r"\[(.*)\]$", r"(\1)", marked.replace("] [", "; "))
    return noted.replace("<=", "≤").replace(">=", "≥")


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(markdown(), encoding="utf-8", newline="\n")
