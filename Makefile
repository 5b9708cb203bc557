PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install docs

demo: .venv/installed
	$(BIN)/seqplan plan examples/counts.tsv.gz --sheet examples/samples.csv --label condition --batch batch --target-error 0.2 --out demo

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

docs: .venv/installed
	$(BIN)/python docs/spec_reference.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/installed
