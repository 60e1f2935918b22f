# Targets for your own Makefile: flamegraph, baseline and perf-check. It needs GNU make.
#
#   CFLAME_RUN = ./bench --size 1000
#   CFLAME_NEEDS = bench
#   include cflame.mk
#
# Set CFLAME_NEEDS before the include. docs/ci.md has the rest.

# The command to profile, and the targets to build first.
CFLAME_RUN ?=
CFLAME_NEEDS ?=
# The same command with the old program. If it is set, perf-check runs the two in turns and needs
# no saved baseline.
CFLAME_RUN_BEFORE ?=

CFLAME_LIMIT ?= 5%
CFLAME_RUNS ?= 8
CFLAME_DIR ?= cflame-runs
CFLAME_SVG ?= flamegraph.svg

CFLAME ?= cflame
CFLAME_FLAGS ?=
CFLAME_DIFF ?= cflame-diff
CFLAME_DIFF_FLAGS ?=

cflame_goal := $(.DEFAULT_GOAL)
cflame_dir = '$(or $(strip $(CFLAME_DIR)),$(error CFLAME_DIR is empty))'
cflame_run = $(or $(CFLAME_RUN),$(error set CFLAME_RUN to the command to profile))

# $(call cflame_record,FOLDER,COMMAND) records run number $$run.
cflame_record = $(CFLAME) -q $(CFLAME_FLAGS) -o $(cflame_dir)/$(1)/$$run.svg -- $(2) || exit

# $(call cflame_repeat,RECIPE) runs the recipe once for each $$run.
cflame_repeat = run=1; while [ $$run -le $(CFLAME_RUNS) ]; do \
	echo "cflame: run $$run of $(CFLAME_RUNS)" >&2; $(1); run=$$((run + 1)); done

cflame_check_runs = [ '$(CFLAME_RUNS)' -ge 5 ] || \
	{ echo 'cflame: CFLAME_RUNS must be at least 5, to estimate noise' >&2; exit 2; }

cflame_check_baseline = [ -d $(cflame_dir)/baseline ] || { echo "cflame: there is no baseline;" \
	"run 'make baseline' on the old code, or set CFLAME_RUN_BEFORE" >&2; exit 2; }

cflame_before = $(call cflame_record,before,$(CFLAME_RUN_BEFORE))
cflame_after = $(call cflame_record,after,$(cflame_run))

# The sides take turns to go first, so that a machine that drifts slows both alike.
cflame_both = if [ $$((run % 2)) = 1 ]; then $(cflame_before); $(cflame_after); \
	else $(cflame_after); $(cflame_before); fi

.PHONY: flamegraph baseline perf-check

flamegraph: $(CFLAME_NEEDS)
	$(CFLAME) $(CFLAME_FLAGS) -o '$(CFLAME_SVG)' -- $(cflame_run)

# The old baseline stays until the new one is whole.
baseline: $(CFLAME_NEEDS)
	@$(cflame_check_runs)
	@rm -rf $(cflame_dir)/unfinished && mkdir -p $(cflame_dir)/unfinished
	@$(call cflame_repeat,$(call cflame_record,unfinished,$(cflame_run)))
	@rm -rf $(cflame_dir)/baseline && mv $(cflame_dir)/unfinished $(cflame_dir)/baseline

perf-check: $(CFLAME_NEEDS) $(filter baseline,$(MAKECMDGOALS))
	@$(cflame_check_runs)
	@$(if $(CFLAME_RUN_BEFORE),:,$(cflame_check_baseline))
	@rm -rf $(cflame_dir)/before $(cflame_dir)/after $(cflame_dir)/diff.md $(cflame_dir)/diff.svg
	@mkdir -p $(cflame_dir)/after $(if $(CFLAME_RUN_BEFORE),$(cflame_dir)/before)
	@$(call cflame_repeat,$(if $(CFLAME_RUN_BEFORE),$(cflame_both),$(cflame_after)))
	$(CFLAME_DIFF) --fail-over $(CFLAME_LIMIT) $(CFLAME_DIFF_FLAGS) \
		-o - -o $(cflame_dir)/diff.md -o $(cflame_dir)/diff.svg \
		$(cflame_dir)/$(if $(CFLAME_RUN_BEFORE),before,baseline) $(cflame_dir)/after

# Including this file leaves what a bare `make` does as it was.
.DEFAULT_GOAL := $(cflame_goal)
