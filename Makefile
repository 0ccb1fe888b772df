PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format docs screenshots bench clean

demo: .venv/.run
	@$(BIN)/slowtui --demo

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: .venv/.run
	$(BIN)/python docs/generate.py

screenshots: .venv/.dev
	$(BIN)/python -m screenshots.generate
	$(BIN)/python -m screenshots.report

# The benchmark times an ordinary installation, not an editable one. It prints only its tables.
bench:
	@rm -rf build
	@$(PYTHON) -m venv bench/data/venv
	@bench/data/venv/bin/pip install --quiet --disable-pip-version-check '.[bench]'
	@bench/data/venv/bin/python -m bench $(ARGS)

clean:
	rm -rf .venv build dist bench/data *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.run
