PYTHON ?= python3
BIN := .venv/bin
# pip's arguments for PyTorch: the version that the tests and the bundled model were run with.
TORCH ?= torch==2.13.0

.PHONY: demo test lint docs

demo: .venv/.core
	$(BIN)/unbraid demo

# Each test process keeps PyTorch to one thread, so that they do not fight over the cores.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A broken link, or a page that the README does not list, is an error.
docs: .venv/.docs
	$(BIN)/python docs/reference/commands.py
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.docs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[docs]"
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@ .venv/.core .venv/.docs
