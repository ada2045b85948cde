PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test setup lint

run: setup
	$(BIN)/empathometer run starter -o runs/starter

test: setup
	$(BIN)/pytest -q

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[local,dev]"
	touch $@
