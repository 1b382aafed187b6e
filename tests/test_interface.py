"""The package's public names, and what importing it costs."""

import subprocess
import sys

import unbraid

CHAT = "[10:00] <ana> how do I list open ports?\n[10:01] <lee> ana: try ss -tlnp\n"


def test_every_public_name_is_found_and_no_other():
    assert all(getattr(unbraid, name).__name__ == name for name in unbraid.__all__)
    assert set(unbraid.__all__) <= set(dir(unbraid))
    assert not hasattr(unbraid, "split")


def test_splitting_imports_nothing_that_only_other_commands_need(tmp_path):
    log = tmp_path / "help.log"
    log.write_text(CHAT)
    code = "import sys, unbraid.cli; unbraid.cli.main(standalone_mode=False); print(*sys.modules)"

    output = subprocess.check_output([sys.executable, "-c", code, "split", log], text=True)

    others = "evaluation live insights.chunks insights.names requests.topic archive writers.html"
    assert "unbraid.writers.jsonl" in output.split()
    assert {f"unbraid.{name}" for name in others.split()}.isdisjoint(output.split())
