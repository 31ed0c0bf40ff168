PYTHON ?= python3
SOURCES ?= examples
DATA ?= atlas
QUERY ?= $(if $(filter examples,$(SOURCES)),payment)
BIN := .venv/bin

.PHONY: run test lint docs faults fuzz services services-stop

run: .venv/base.installed $(if $(UMLATLAS_ELASTICSEARCH_URL),.venv/elasticsearch.installed)
	$(BIN)/umlatlas crawl $(SOURCES) --data "$(DATA)"
	@echo
	$(BIN)/umlatlas search $(QUERY) --limit 10 --data "$(DATA)"
	@printf '%s\n' '' 'Try next:' \
		'  . $(BIN)/activate' \
		'  umlatlas search --type sequence --data $(DATA)' \
		'  umlatlas serve --data $(DATA)' \
		'  umlatlas show ID --data $(DATA)' \
		'  umlatlas crawl iluwatar/java-design-patterns --data $(DATA)' \
		'  umlatlas export dataset --data $(DATA)'

test: .venv/dev.installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev.installed
	$(BIN)/cog -r -P -I docs docs/commands.md docs/settings.md

faults: .venv/dev.installed
	$(BIN)/python -m faults

fuzz: .venv/fuzz.installed
	$(BIN)/python -m fuzz
	$(BIN)/python -m fuzz.api

services: .venv/dev.installed
	$(BIN)/python -m tests.services.start

services-stop: | .venv/dev.installed
	$(BIN)/python -m tests.services.stop

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/elasticsearch.installed: .venv/base.installed
	$(BIN)/python -m pip install --quiet --editable '.[elasticsearch]'
	touch $@

.venv/dev.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[train,cluster,elasticsearch,dev]'
	touch $@ .venv/base.installed

.venv/fuzz.installed: .venv/dev.installed
	$(BIN)/python -m pip install --quiet --editable '.[fuzz]'
	touch $@
