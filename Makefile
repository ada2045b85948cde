PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test setup lint bench

run: setup
	$(BIN)/empathometer run starter -o runs/starter

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup .venv-bench/installed
	@$(BIN)/python benchmarks/speed .venv-bench/bin/python
	@echo
	@$(BIN)/python benchmarks/service.py
	@echo
	@$(BIN)/python benchmarks/million.py

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[local,dev]"
	touch $@

.venv-bench/installed: benchmarks/speed/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --requirement $<
	touch $@
