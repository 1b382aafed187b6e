"""The package as a user gets it: installed away from the checkout, without the extras."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PYTHON = sys.executable
EXTRAS = (
    "accelerate dask distributed fastapi fastapi_offline langchain_core llama_index mcp "
    "pandas pyarrow pydantic sentence_transformers starlette torch transformers uvicorn"
).split()


def run(*command, cwd, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of what the package is built from."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    run("git", *author, "-c", "commit.gpgsign=false", "commit", "-qm", "Test", cwd=folder)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_package_runs_the_demo_without_the_extras(source, tmp_path, way):
    package = f"git+{source.as_uri()}"
    if way == "wheel":
        run(PYTHON, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, cwd=source)
        [package] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    options = "--no-deps", "--no-index", "--no-build-isolation", "--target", site
    run(PYTHON, "-m", "pip", "install", *options, package, cwd=tmp_path)
    for extra in EXTRAS:
        (site / f"{extra}.py").write_text("raise ImportError('not installed')")

    def installed(*command):
        return run(*command, cwd=tmp_path, PYTHONPATH=str(site))

    assert str(site) in installed(PYTHON, "-c", "import unbraid; print(unbraid.__file__)")
    [command] = (each for name in ("bin", "Scripts") for each in site.glob(f"{name}/unbraid*"))
    assert "After: a topic for each" in installed(command, "demo")
    assert "batch" in installed(command, "--help")
    model = site / "unbraid" / "models" / "default"
    assert (model / "README.md").is_file()
    assert sum(path.stat().st_size for path in model.iterdir()) < 10_000_000
