# A thin list of verbs over the handrail command. `make help` lists them.
PYTHON ?= python3
BIN := .venv/bin
HANDRAIL := $(BIN)/handrail
PIP := $(BIN)/uv pip install --quiet --compile-bytecode

.DEFAULT_GOAL := help
.PHONY: help setup demo test site replay bench

help: ## list the targets
	@grep -h '^[a-z0-9-]*:.*## ' Makefile | sed 's/:.*## /\t/' | expand -t 16

setup: .venv/installed ## install everything into .venv

.venv/installed: pyproject.toml packages/workbench.txt
	packages/install packages/workbench.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(PIP) --python .venv --editable '.[workbench,dev]'
	touch $@

demo: setup ## guide a simulated walker; keeps the log, sound and report in out/demo
	$(HANDRAIL) simulate --wav -o out/demo

test: setup ## run the linters, the type checker and the tests
	packages/install packages/*test.txt packages/flash.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

site: setup ## map a building: make site SOURCE=survey SITE=sites/library
	$(HANDRAIL) site build "$(or $(SOURCE),$(error give SOURCE=FOLDER))" -o "$(or $(SITE),$(error give SITE=FOLDER))"

replay: setup ## run a log through today's engine: make replay LOG=out/demo/walk-1.mcap
	$(HANDRAIL) replay "$(or $(LOG),$(error give LOG=FILE))" $(if $(SITE),--site "$(SITE)")

bench: setup ## time each stage beside its public peer
	$(PIP) --python .venv --editable '.[bench]'
	$(HANDRAIL) bench
