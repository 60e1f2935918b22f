# `make bench` times cflame beside whichever peers are on PATH. docs/performance.md has the method.
#
#   make bench ONLY='collapse recording' INPUTS=folder RUNS=9
#   make bench ONLY=shapes ROWS='deep.*trace' KEEP=folder

BENCH_NEEDS += command:python3:python3 command:g++:g++ file:/usr/bin/time:time command:zstd:zstd

.PHONY: bench
bench: all
	@scripts/missing --explain $(BENCH_NEEDS) $(RUN_NEEDS)
	@PYTHONDONTWRITEBYTECODE=1 python3 -m scripts.bench --build $(BUILD) \
		$(if $(INPUTS),--inputs '$(INPUTS)') $(if $(RUNS),--runs $(RUNS)) \
		$(if $(ROWS),--rows '$(ROWS)') $(if $(KEEP),--keep '$(KEEP)') $(ONLY)
