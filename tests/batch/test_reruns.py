import shutil

import pytest
from invented_chat import irc_lines

from unbraid.scorers.fingerprint import fingerprint
from unbraid.scorers.loading import BUNDLED

RULE = ("--model", "time-gap")
CUT = ("--part-size", 30, *RULE)


@pytest.fixture
def first(folders):
    """The parts of a first run: one for a.log, four for b.log and one for c.log."""
    for name, count in {"a.log": 20, "b.log": 100, "c.log": 20}.items():
        folders.put(name, irc_lines(count))
    folders.batch(*CUT)
    return folders.stamps()


def untouched(folders, first):
    """Return the positions of the first run's parts that are still the same files."""
    now = folders.stamps()
    return [at for at, name in enumerate(first) if now.get(name) == first[name]]


def test_a_rerun_skips_finished_parts(folders, first):
    (folders.archive / "a.log").touch()

    assert "0 written and 6 already finished" in folders.batch(*CUT)
    assert folders.stamps() == first


def test_a_log_that_has_grown_is_redone_from_where_it_changed(folders, first):
    folders.put("b.log", irc_lines(130))

    folders.batch(*CUT)

    assert untouched(folders, first) == [0, 1, 2, 3, 5]
    assert folders.records() == folders.split(*RULE)


def test_a_change_early_in_a_channel_redoes_the_later_parts_too(folders, first):
    folders.put("b.log", [*irc_lines(40), b"=== someone has joined #x\n", *irc_lines(100)[41:]])

    folders.batch(*CUT)

    assert untouched(folders, first) == [0, 1, 5]
    assert folders.records() == folders.split(*RULE)


def test_a_lost_part_and_a_damaged_manifest_cost_only_that_part(folders, first):
    folders.parts()[2].unlink()
    (folders.output / "_manifest.json").write_text('{"kind": "unbr')

    folders.batch(*CUT)

    assert untouched(folders, first) == [0, 1, 3, 4, 5]
    assert folders.records() == folders.split(*RULE)


def test_another_model_redoes_everything(folders, first):
    folders.batch("--part-size", 30, "--model", "time-gap:1")

    assert untouched(folders, first) == []
    assert folders.records() == folders.split("--model", "time-gap:1")


def test_a_model_is_known_by_its_weights_and_not_by_its_path(tmp_path):
    copy = shutil.copytree(BUNDLED, tmp_path / "model")
    assert fingerprint([copy]) == fingerprint(["default"])

    with (copy / "model.safetensors").open("ab") as file:
        file.write(b"\0")

    assert fingerprint([copy]) != fingerprint(["default"])


def test_parts_whose_input_is_gone_are_removed_and_other_files_stay(folders, first):
    (folders.archive / "b.log").unlink()
    (folders.output / "part-notes.txt").write_text("mine")

    folders.batch(*CUT)

    (folders.output / "part-notes.txt").unlink()
    assert untouched(folders, first) == [0, 5]
    assert folders.records() == folders.split(*RULE)


def test_a_new_input_takes_its_place_in_the_order_with_no_part_redone(folders, first):
    folders.put("aa.log", irc_lines(20))

    assert "1 written" in folders.batch(*CUT)
    assert folders.records() == folders.split(*RULE)


def test_a_channel_is_renamed_while_another_has_its_name(folders, first):
    rival = folders.put("more/c.log", irc_lines(20, seed=1))
    assert "2 written" in folders.batch(*CUT)
    assert folders.records() == folders.split(*RULE)
    assert "0 written" in folders.batch(*CUT)

    rival.unlink()

    assert "1 written" in folders.batch(*CUT)
    assert folders.records() == folders.split(*RULE)


def test_the_output_is_not_read_as_input_when_it_lies_in_the_archive(folders):
    folders.put("a.log", irc_lines(20))
    folders.output = folders.archive / "threads"

    folders.batch(*RULE)

    assert "1 file, 20 records" in folders.batch(*RULE)


def test_a_mistyped_input_leaves_the_parts_alone(folders, first):
    said = folders.batch(*CUT, inputs=[folders.archive / "typo"], status=1)

    assert "typo: No such file" in said
    assert folders.stamps() == first
