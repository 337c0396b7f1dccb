VENV ?= .venv
# On Windows, run make in Git Bash.
ifeq ($(OS),Windows_NT)
BIN := $(VENV)/Scripts
EXE := .exe
SYSTEM_PYTHON := python
PYTHON_FILES := Scripts/python* Lib
else
BIN := $(VENV)/bin
SYSTEM_PYTHON := python3
PYTHON_FILES := bin/python* lib/python3.*
endif
# An installed environment keeps its Python, unless you name another.
PYTHON ?= $(if $(and $(wildcard $(VENV)/.course),$(realpath $(BIN)/python$(EXE))),$(BIN)/python,$(SYSTEM_PYTHON))

# Each test process gets one core, so the numerical libraries should not start more threads.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

# Without a bytecode cache, every process compiles evalkit again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab test test-all lint site pictures benchmarks new-enough-python

lab: $(VENV)/.course  ## Install, and open the course in JupyterLab
	$(BIN)/evalkit start work $(LAB_OPTIONS)

test: $(VENV)/.tests  ## Install, and run the quick tests
	$(BIN)/evalkit build --check
	$(PYTEST) -m "not slow"

test-all: test  ## Also every lesson in real kernels, the browser, packaging and long simulations
	$(PYTEST) -m slow

lint: $(VENV)/.tests  ## Style, types, and the order of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

site: $(VENV)/.site  ## The web site, in build/site. REPO=URL adds Binder and Colab buttons
	$(BIN)/python -m website $(if $(REPO),--repo "$$REPO")

pictures: $(VENV)/.tests  ## The pictures in docs/images. Needs Chromium
	$(BIN)/python -m scripts.make_pictures

benchmarks: $(VENV)/.tests  ## The figures in docs/performance.md. Takes over an hour
	@for name in "diagnosis tests/lessons/wrong --without-cause" lessons soundness fairness marking \
		project intervals reference copies term grading; do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name || failed="$$failed $${name%% *}"; \
	done; [ -z "$$failed" ] || { echo "These failed, or missed a target:$$failed"; exit 1; }

new-enough-python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit( \
		"evalkit needs Python 3.11 or later, but %s is Python %s. Name a newer one, for example:\n" \
		"    make $(or $(MAKECMDGOALS),lab) PYTHON=python3.12" % (sys.argv[1], sys.version.split()[0]))' \
		"$(PYTHON)"

# `venv` would keep the links to another Python, so they are removed first, with its packages.
IDENTITY := -c 'import sys; print(sys.base_prefix, sys.version)'
$(VENV)/pyvenv.cfg: new-enough-python
	@if [ -f $@ ] && [ "$$($(PYTHON) $(IDENTITY))" != "$$($(BIN)/python $(IDENTITY) 2>&1)" ]; then \
		rm -rf $(addprefix "$(VENV)"/,$(PYTHON_FILES) .course); \
	fi
	@[ -f $(VENV)/.course ] || $(PYTHON) -m venv $(VENV)

$(VENV)/.course: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -e .
	touch $@

$(VENV)/.tests: $(VENV)/.course
	$(BIN)/python -m pip install -e '.[test,lint]'
	touch $@

$(VENV)/.site: $(VENV)/.course
	$(BIN)/python -m pip install -e '.[site]'
	touch $@
