"""What programs may rely on: the public names, their parameters, the flags and the output fields.

`stored/v1/interface.json` lists those of a release. More may be added, and none may go.
"""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import unbraid
from unbraid.cli import main

RELEASES = sorted((Path(__file__).parent / "stored").glob("*/interface.json"))
CHAT = "[10:00] <ana> how do I list open ports?\n[10:01] <lee> ana: try ss -tlnp\n"


def parameters(function):
    """Describe each parameter by its name, its place if it has one, and its default."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = "by name" if each.kind is each.KEYWORD_ONLY else f"at {place}"
        plain = isinstance(each.default, str | int | float | tuple | None)
        default = repr(each.default) if plain else "a default"
        yield f"{each.name} {position}" + ("" if each.default is each.empty else f" = {default}")


def python_names():
    for name in unbraid.__all__:
        value = getattr(unbraid, name)
        yield name
        # A Model, a Result and a Stream come from functions, so their constructors are private.
        if name not in ("Model", "Result", "Stream", "UnbraidError", "UnbraidWarning"):
            yield from (f"{name}({each})" for each in parameters(value))
        for member, content in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_"):
                yield f"{name}.{member}"
                if inspect.isfunction(content):
                    yield from (f"{name}.{member}({each})" for each in parameters(content))


def flags(command=main, path="unbraid"):
    yield path
    for parameter in command.params:
        for flag in parameter.opts if isinstance(parameter, click.Option) else ():
            yield f"{path} {flag}"
            yield from (f"{path} {flag} {each}" for each in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from flags(command.get_command(context, name), f"{path} {name}")


def keys(value, path):
    if isinstance(value, list):
        for item in value:
            yield from keys(item, path)
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(item, f"{path}.{key}")


def output_fields():
    for command, *options in (["split", "--candidates", "2"], ["questions"], ["chunks"]):
        done = CliRunner().invoke(main, [command, "-", *options], input=CHAT)
        yield from keys([json.loads(line) for line in done.stdout.splitlines()], command)


def interface():
    return {*python_names(), *flags(), *output_fields()}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.parent.name)
def test_all_that_a_release_offered_is_still_there(release):
    assert set(json.loads(release.read_text())) - interface() == set()


def test_every_public_name_is_found_and_no_other():
    assert all(getattr(unbraid, name).__name__ == name for name in unbraid.__all__)
    assert set(unbraid.__all__) <= set(dir(unbraid))
    assert not hasattr(unbraid, "split")


def test_splitting_imports_nothing_that_only_other_commands_need(tmp_path):
    log = tmp_path / "help.log"
    log.write_text(CHAT)
    code = "import sys, unbraid.cli; unbraid.cli.main(standalone_mode=False); print(*sys.modules)"

    output = subprocess.check_output([sys.executable, "-c", code, "split", log], text=True)

    others = "evaluation live insights.chunks insights.names insights.questions writers.html"
    assert "unbraid.writers.jsonl" in output.split()
    assert {f"unbraid.{name}" for name in others.split()}.isdisjoint(output.split())
