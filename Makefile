# macOS comes with a python3 that is too old, so a newer one beside it is used if there is one.
IS_RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(firstword $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c '$(IS_RECENT)' 2>/dev/null && echo $$name && break; done) python3)
BIN := .venv/bin

.PHONY: demo test bench screenshots

demo: .venv/.installed
	$(BIN)/inspector demo

test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto

bench: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks $(PARTS)

screenshots: .venv/.installed-dev
	$(BIN)/python -m tests.screenshots

$(BIN)/python:
	@$(PYTHON) -c '$(IS_RECENT)' 2>/dev/null || { \
		echo "inspector needs Python 3.11 or later, and found: $$($(PYTHON) --version 2>&1)" >&2; \
		echo "Install one (on macOS: brew install python), or name it: make PYTHON=/path/to/python3" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.installed
