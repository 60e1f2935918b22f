# `make bench` times cflame beside whichever peers are on PATH. docs/performance.md has the method.
#
#   make bench ONLY='folding recording' INPUTS=folder RUNS=9

BENCH_NEEDS += command:python3:python3 command:g++:g++ file:/usr/bin/time:time

.PHONY: bench
bench: all
	@scripts/missing --explain $(BENCH_NEEDS) $(RUN_NEEDS)
	@PYTHONDONTWRITEBYTECODE=1 python3 -m scripts.bench --build $(BUILD) \
		$(if $(INPUTS),--inputs '$(INPUTS)') $(if $(RUNS),--runs $(RUNS)) $(ONLY)
