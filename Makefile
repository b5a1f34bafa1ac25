# Needs Python 3.11 or later. To choose one: make demo PYTHON=python3.13
PYTHON ?= python3
UV ?= $(shell command -v uv 2>/dev/null)
VENV := .venv
BIN := $(VENV)/bin

ifeq ($(UV),)
CREATE = $(PYTHON) -m venv --without-pip $(VENV)
# Most of the SDKs' modules are never imported, so leave compiling to Python, unless it may not keep the result.
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check $(if $(PYTHONDONTWRITEBYTECODE),,--no-compile)
else
CREATE = "$(UV)" venv --quiet --allow-existing --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" $(VENV)
INSTALL = "$(UV)" pip install --quiet --python $(BIN)/python
endif

STORE_TESTS := $(addprefix tests/,runs scoring intake dispatch workspace trying queries labels agreement comparing gate audit)
STORE_TESTS += $(addprefix tests/,discovery replay watching)

.PHONY: demo test lint pytest test-slow test-lts test-services test-local test-live bench

demo: $(VENV)/.installed-base
	$(BIN)/traitgraph demo

test: $(VENV)/.installed-dev
	$(MAKE) --no-print-directory -j 2 lint pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow"

# The tests that would take `make test` past fifteen minutes on two cores. Run them before a release.
test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 -m slow

# The store's tests again, on the long-term release and through a routing address.
test-lts: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --neo4j=5.26.30 --scheme=neo4j $(STORE_TESTS) tests/graph/test_migrations.py

# `watch` on real Phoenix and MLflow servers. It needs Linux: Phoenix listens on every interface, so all runs in a
# network namespace that has only loopback. Neo4j is fetched first.
test-services: $(VENV)/.installed-dev
	$(BIN)/python -m tests.services.servers
	$(BIN)/pytest -q tests/services/test_fakes.py
	unshare --net --map-root-user sh -c 'ip link set lo up && $(BIN)/pytest tests/services/test_real_services.py'

# Real llama.cpp and Ollama servers. Unless both are on the PATH, it needs micromamba, mamba or conda.
test-local: $(VENV)/.installed-local
	$(BIN)/python -m tests.local.install
	$(BIN)/pytest -s tests/local/test_real_servers.py

# A dozen calls to the real API, with your key, for at most one dollar.
test-live: $(VENV)/.installed-base
	$(BIN)/python -m tests.live

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Error: traitgraph needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) --version 2>/dev/null || echo missing)." >&2; \
		echo "Name a newer one, for example: make $(or $(MAKECMDGOALS),demo) PYTHON=python3.13" >&2; \
		exit 1; }
	$(CREATE)

# One stamp per extra. Each extra includes the base install.
$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/python
ifeq ($(UV),)
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip >/dev/null || { \
		echo "Error: this Python cannot set up pip. Install uv or, on Debian and Ubuntu, python3-venv." >&2; \
		exit 1; }
endif
	@echo "Installing traitgraph into $(VENV) ..."
	@$(INSTALL) --constraint constraints.txt --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@ $(VENV)/.installed-base
