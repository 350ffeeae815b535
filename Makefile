PYTHON ?= python3
BIN := .venv/bin
MIN_PYTHON := 3.15
IS_PYTHON_SUPPORTED = $(shell $(PYTHON) -c "import sys; sys.version_info >= tuple(map(int, '$(MIN_PYTHON)'.split('.'))) and sys.stdout.write('yes')" 2>/dev/null)

.PHONY: run test lint bench screenshots starter clean

run: .venv/app
	@$(BIN)/seatmate

test: .venv/dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# make bench DATA=path/to/ml-32m
bench: .venv/app
	$(BIN)/python benchmarks/speed.py $(DATA)

screenshots: .venv/app
	$(BIN)/python docs/screenshots.py

starter: .venv/app
	$(BIN)/python data/build_starter.py

clean:
	rm -rf .venv

# The marker names the version, so that a virtual environment of an older Python is replaced.
.venv/python-$(MIN_PYTHON):
	$(if $(IS_PYTHON_SUPPORTED),,$(error Seatmate needs Python $(MIN_PYTHON) or newer, and $(PYTHON) is not. Install it, then run: make run PYTHON=python$(MIN_PYTHON)))
	$(PYTHON) -m venv --clear .venv
	@touch $@

.venv/app: pyproject.toml .venv/python-$(MIN_PYTHON)
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml .venv/python-$(MIN_PYTHON)
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/app
