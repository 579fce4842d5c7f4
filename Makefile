PYTHON ?= python3
BIN := .venv/bin
STDLIB = $(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_path('stdlib'))")

.PHONY: demo test lint fuzz bench

demo: .venv/.base
	$(BIN)/flowsift search "parse a date from a mail header" "$(STDLIB)/email" -k 3 --explain

test: .venv/.dev
	$(BIN)/pytest -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

fuzz: .venv/.dev
	FUZZ_CORPUS="$(CORPUS)" FUZZ_ROUNDS=$(or $(ROUNDS),3000) $(BIN)/pytest -q tests/test_fuzz.py

bench: .venv/.dev
	$(MAKE) -f benchmarks/Makefile

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/.base
