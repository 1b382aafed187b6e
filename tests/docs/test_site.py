"""The manual builds as a site with no broken link, and its generated page is current."""

import runpy
import subprocess
import sys

from doc_examples import ROOT


def build_site(source, site):
    options = "--quiet", "--fail-on-warning", "--conf-dir", ROOT / "docs"
    command = sys.executable, "-m", "sphinx", *options, source, site
    return subprocess.run(command, capture_output=True, text=True)


def test_the_site_builds_without_a_warning(tmp_path):
    built = build_site(ROOT, tmp_path)

    assert built.returncode == 0, built.stderr
    assert 'href="docs/tutorial.html"' in (tmp_path / "index.html").read_text("utf-8")


def test_broken_links_and_an_unlisted_page_fail_the_build(tmp_path):
    (tmp_path / "README.md").write_text("# Home\n\n[a](gone.md) [b](lost.md#nowhere)\n")
    (tmp_path / "lost.md").write_text("# Lost\n")

    built = build_site(tmp_path, tmp_path / "build")

    assert built.returncode != 0
    assert all(each in built.stderr for each in ("gone", "nowhere", "toctree"))


def test_the_reference_of_commands_is_that_of_their_help():
    page = ROOT / "docs" / "reference" / "commands.md"

    generated = runpy.run_path(str(page.with_suffix(".py")))["markdown"]()

    assert page.read_text("utf-8") == generated, "Run `make docs`, and commit the page."
