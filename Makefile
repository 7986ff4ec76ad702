PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
CPP := $(wildcard native/*.h native/*.cpp tests/support/emulated/*.h)
TIDY = clang-tidy --quiet native/$(1) -- -std=c++17 -Wall -Wextra

.PHONY: run test test-slow test-quick test-gpu lint schema install

run: install
	$(BIN)/renewnat run $(ARGS)

test: install
	$(BIN)/python -m pytest -m "not slow" $(ARGS)

test-slow: install
	$(BIN)/python -m pytest -m slow $(ARGS)

test-quick: install
	$(BIN)/python -m pytest tests/unit $(ARGS)

test-gpu: install
	$(BIN)/python -m pytest -m gpu $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	clang-format --dry-run --Werror $(CPP)
	$(call TIDY,module.cpp) $$($(BIN)/python -m pybind11 --includes)
	$(call TIDY,kernels.cpp) -DKERNEL_TABLE=plain_kernels
ifeq ($(shell uname -m),x86_64)
	$(call TIDY,kernels.cpp) -DKERNEL_TABLE=avx2_kernels -DKERNELS_AVX2 -march=haswell
	$(call TIDY,kernels.cpp) -DKERNEL_TABLE=vnni_kernels -DKERNELS_VNNI -march=icelake-server
endif

schema: $(INSTALLED)
	$(BIN)/python -m renewnat.config.schema

install: $(INSTALLED)
	$(BIN)/python native/build.py
	$(BIN)/python -m compileall -q renewnat

$(INSTALLED): envs/workflow.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("RenewNAT needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/workflow.txt --editable .
	touch $@
