PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-full lint

demo: $(BIN)/pytest
	$(BIN)/evo demo

test: $(BIN)/pytest
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

test-full: $(BIN)/pytest
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal -m full

lint: $(BIN)/pytest
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The target is pytest, since a plain install leaves an `evo` here without the test tools.
$(BIN)/pytest: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt
	$(BIN)/pip install -q --no-deps -e .
	touch $@
