PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: lab test lint benchmarks

lab: $(VENV)/.course  ## Install, and open the course in JupyterLab
	$(BIN)/evalkit start work $(LAB_OPTIONS)

test: $(VENV)/.tests  ## Install, and run all tests
	$(BIN)/evalkit build --check
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(VENV)/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: $(VENV)/.tests  ## The figures in docs/performance.md
	for name in lessons soundness fairness reference grading; do \
		$(BIN)/python -m benchmarks.$$name || exit 1; \
	done

$(VENV)/.course: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -e .
	touch $@

$(VENV)/.tests: $(VENV)/.course
	$(BIN)/python -m pip install -e '.[test,lint]'
	touch $@
