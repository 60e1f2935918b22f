# `make fuzz` runs each target under libFuzzer, in a build of its own. The tests replay the seeds and
# past finds through the same targets, in the build under test.
#
#   make fuzz ONLY='svg pprof' FUZZ_SECONDS=30

FUZZ_SECONDS ?= 300
FUZZ_CC ?= $(LLVM_BIN)/clang
FUZZ_BUILD := build/fuzz
FUZZ_NEEDS := file:$(LLVM_BIN)/clang:clang-22 file:$(LLVM_BIN)/llvm-symbolizer:llvm-22 \
	file:$(LLVM_BIN)/../lib/clang/22/include/fuzzer:libclang-rt-22-dev \
	command:python3:python3 command:perf:linux-perf command:g++:g++ command:objcopy:binutils

# Not yet defined when this file is read: SOURCES and objects_of.
.SECONDEXPANSION:
fuzz_objects = $(call objects_of,$(wildcard tests/fuzz/*.c) $(SOURCES))

$(BUILD)/fuzz-replay: $(BUILD)/objects/tests/fuzz/main/replay.o $$(fuzz_objects)
	$(call step,LINK) $(LINK) -o $@ $^ $(OWN_LIBS) $(LDLIBS)

$(BUILD)/fuzzer: $(BUILD)/objects/tests/fuzz/main/libfuzzer.o $$(fuzz_objects)
	$(call step,LINK) $(LINK) -fsanitize=fuzzer -o $@ $^ $(OWN_LIBS) $(LDLIBS)

# Following comparisons takes most of the time, and helps only where input is parsed.
$(FUZZ_BUILD)/objects/render/%.o: private SANITIZERS += -fno-sanitize-coverage=trace-cmp
$(FUZZ_BUILD)/objects/tests/%.o: private SANITIZERS += -fno-sanitize-coverage=trace-cmp

ifeq ($(PORTABLE),)
test-e2e test-programs: $(BUILD)/fuzz-replay
endif

.PHONY: fuzz fuzzer check-fuzz-packages
check-fuzz-packages:
	@scripts/missing --explain $(FUZZ_NEEDS)

fuzzer: check-fuzz-packages
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' SANITIZE=address,undefined \
		CFLAGS='-g -fsanitize=fuzzer-no-link' $(FUZZ_BUILD)/fuzzer

# The seeds include what the commands write.
fuzz: fuzzer all
	@$(TEST_ENVIRONMENT) tests/fuzz/run.py $(FUZZ_BUILD) $(FUZZ_SECONDS) $(ONLY)
