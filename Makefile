# Each target sets up what it needs: .venv, the package, and ngspice if it is missing.
# PYTHON=path chooses the interpreter that .venv is made from.
BIN := .venv/bin
export PATH := $(PATH):$(CURDIR)/.tools/ngspice/bin

.PHONY: demo test lint netlists records package-check venv ngspice chromium

demo: .venv/installed ngspice
	$(BIN)/hopfield-vlsi demo

test: lint ngspice chromium
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

netlists: .venv/installed
	$(BIN)/python scripts/write_netlists.py

records: .venv/installed ngspice
	$(BIN)/python -m scripts.record_results

package-check: .venv/installed ngspice
	bash scripts/package-check.sh

ngspice:
	@bash scripts/setup.sh ngspice

# The report tests lay their pages out in a real browser.
chromium:
	@command -v chromium >/dev/null || bash scripts/setup.sh system chromium

# A .venv left by an older Python is made again.
venv:
	@bash scripts/setup.sh venv

.venv/installed: pyproject.toml | venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed
