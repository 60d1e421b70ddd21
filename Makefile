# Each target makes the virtual environment that it needs. PYTHON picks the interpreter (3.11+).
PYTHON ?= python3

# Grafeo needs Python 3.12, so the benchmark takes the first interpreter that is new enough.
BENCH_PYTHON ?= $(shell for python in $(PYTHON) python3.12 python3.13 python3.14 \
		$$(pyenv root 2>/dev/null)/versions/3.1[2-9]*/bin/python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null \
		&& echo $$python && exit; done; echo $(PYTHON))

.PHONY: demo test soak lint tables docs screenshot bench bench-code spark clean
.PRECIOUS: .venv-%/installed

demo: .venv-demo/installed
	@.venv-demo/bin/python examples/fleet/demo.py

test: .venv-test/installed
	.venv-test/bin/pytest -q -n auto $(ARGS)

# One test at a time, so that none disturbs the figures of another.
soak: .venv-test/installed
	SOAK=1 .venv-test/bin/pytest -v -s tests/soak $(ARGS)

lint: .venv-lint/installed
	.venv-lint/bin/ruff check
	.venv-lint/bin/ruff format --check
	.venv-lint/bin/mypy
	.venv-lint/bin/lint-imports

# The parser's tables, after a change to the grammar.
tables: .venv-test/installed
	.venv-test/bin/python -m graphdb.query.syntax.build_tables

# The command reference, after a change to a command's help.
docs: .venv-test/installed
	.venv-test/bin/python -m tests.cli.reference

# The explorer's picture in the README. It needs Chromium.
screenshot: .venv-test/installed
	.venv-test/bin/python -m tests.explorer.screenshot

bench: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks $(ARGS)

# Indexing and questions, beside graphify: ARGS='DIRECTORY --graphify PATH'.
bench-code: .venv-code/installed
	.venv-code/bin/python -m benchmarks.code $(ARGS)

# The Parquet export of air routes, read by a local Spark. It needs Java, and AIR_ROUTES=FOLDER.
spark: .venv-spark/installed
	.venv-spark/bin/python -m pip install --quiet --disable-pip-version-check 'pyspark>=3.5'
	SPARK_LOCAL_IP=127.0.0.1 .venv-spark/bin/python examples/spark/air_routes.py $(AIR_ROUTES)

clean:
	rm -rf .venv-* build dist *.egg-info

.venv-test/installed: EXTRAS = [test]
.venv-lint/installed: EXTRAS = [lint]
.venv-bench/installed: EXTRAS = [bench]
.venv-code/installed: EXTRAS = [code]
.venv-spark/installed: EXTRAS = [parquet]
.venv-%/installed: pyproject.toml
	$(if $(filter bench,$*),$(BENCH_PYTHON),$(PYTHON)) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS)'
	@touch $@
