PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
CPP := $(wildcard native/*.h native/*.cpp tests/support/emulated/*.h)
WARNINGS := -Wall -Wextra

.PHONY: run test test-quick test-gpu lint install

run: $(INSTALLED)
	$(BIN)/renewnat run $(ARGS)

test: $(INSTALLED)
	$(BIN)/python -m pytest $(ARGS)

test-quick: $(INSTALLED)
	$(BIN)/python -m pytest tests/unit $(ARGS)

test-gpu: $(INSTALLED)
	$(BIN)/python -m pytest -m gpu $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	clang-format --dry-run --Werror $(CPP)
	clang-tidy --quiet native/module.cpp -- -std=c++17 $(WARNINGS) $$($(BIN)/python native/build.py)
	clang-tidy --quiet native/kernels.cpp -- -std=c++17 $(WARNINGS) -DKERNELS=plain_kernels

install: $(INSTALLED)

$(INSTALLED): envs/workflow.txt pyproject.toml $(wildcard native/*.*)
	@$(PYTHON) -c 'import sys; sys.exit("RenewNAT needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/workflow.txt --editable .
	touch $@
