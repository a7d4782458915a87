# Everything installs into .venv. `make solve GRAPH=map.gal` solves a graph of your own.

GRAPH ?= karate
VENV := .venv
BIN := $(VENV)/bin

IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for p in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$p $(IS_RECENT) 2>/dev/null && echo $$p && exit; done; echo python3)

.PHONY: solve test lint clean

solve: $(VENV)/has-solver
	$(BIN)/forest-complexity solve "$(GRAPH)"

test: $(VENV)/has-test
	$(BIN)/python -m pytest -q -n 2

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p forest_complexity -p forest_complexity.heuristics -p forest_complexity.instances
	$(BIN)/mypy bench

clean:
	rm -rf $(VENV) build
	find solver heuristics -name '*.nb[ic]' -delete

$(VENV)/has-pip:
	@"$(PYTHON)" $(IS_RECENT) 2>/dev/null || { \
		echo "forest-complexity needs Python 3.11 or newer, and $(PYTHON) is older or missing."; \
		echo "Install one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3.11"; exit 1; } >&2
	"$(PYTHON)" -m venv $(VENV)
	@touch $@

$(VENV)/has-solver: pyproject.toml $(VENV)/has-pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/has-test $(VENV)/has-lint: $(VENV)/has-%: pyproject.toml $(VENV)/has-pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@ $(VENV)/has-solver
