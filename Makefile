# Needs only Python 3.11 or later. Pass options as in: make run ARGS="--port 8080"
PYTHON ?= python3
BIN := .venv/bin
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: run install test lint bench wheel requirements

run: .venv/installed
	$(BIN)/bioklust serve $(ARGS)

install: .venv/installed

test: .venv/installed-dev
	$(ONE_THREAD) $(BIN)/pytest -ra --numprocesses=2 --dist=loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run analyses

# About an hour, on a machine that does nothing else. docs/benchmarks.md says what each measures.
BENCHMARKS = accuracy novelty tables kmers wide scale interfaces naive_bayes "maps --peers" streaming load
bench: .venv/installed-dev
	$(BIN)/python -m pip install --quiet pykmertools
	for name in $(BENCHMARKS); do echo "== $$name"; $(ONE_THREAD) BIOKLUST_THREADS=1 $(BIN)/python -m benchmarks.$$name || exit; done

wheel: .venv/installed-dev
	$(BIN)/python -m build --wheel

# Pins what pyproject.toml asks for, for every system and Python. ARGS=--upgrade moves existing pins.
COMPILE = $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make requirements" $(ARGS)
requirements: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(COMPILE) --extra s3 --output-file requirements.txt
	$(COMPILE) --extra s3 --extra dev --constraint requirements.txt --output-file requirements-dev.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "BioKlust needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --disable-pip-version-check --requirement requirements-dev.txt
	touch $@
