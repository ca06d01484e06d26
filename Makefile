PYTHON ?= python3
BIN := .venv/bin
SUPERSET_VENV ?= .venv/superset

.PHONY: run test test-slow test-superset lint

run: .venv/installed
	$(BIN)/pillars refresh --offline

test: .venv/installed-dev
	$(BIN)/pytest -m "not slow and not superset" --numprocesses auto --maxprocesses 4 --dist worksteal

# Needs chromium and PostgreSQL's server programs; tests that lack them skip, and say so.
test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow --numprocesses auto --maxprocesses 2 --dist worksteal

# Needs the same, and installs Superset (900 MB) unless SUPERSET_VENV names an environment that has it.
test-superset: .venv/installed-dev | $(SUPERSET_VENV)/bin/superset
	PILLARS_TEST_SUPERSET=$(abspath $(SUPERSET_VENV)) $(BIN)/pytest -m superset

# Needs Node.js 20.19 or newer, for the report's scripts.
lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent lint

node_modules/installed: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

# A .venv that uv made has no pip.
$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Pillars needs Python 3.11 to 3.14: make PYTHON=python3.12")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m ensurepip --default-pip > /dev/null

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q pillars pipelines models sql expectations
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Superset needs other versions of some libraries than Pillars does.
$(SUPERSET_VENV)/bin/superset:
	$(PYTHON) -m venv $(SUPERSET_VENV)
	$(SUPERSET_VENV)/bin/pip install --quiet apache-superset==6.1.0 psycopg2-binary duckdb-engine==0.17.0 duckdb==2.0.1 \
		rich cachetools Flask-Caching==2.3.1
