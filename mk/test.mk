# `make test` runs the Criterion units and the end-to-end tests against one build.
#
#   make test-units ONLY='outline/*'    make test-e2e ONLY='tests/e2e/test_options.py -k help'

PYTEST ?= pytest-3
TEST_NEEDS += module:criterion:libcriterion-dev command:pytest-3:python3-pytest

UNIT_SOURCES := $(call for_this_system,$(filter-out $(OWN_RULES), \
	$(sort $(shell find tests -name '*_test.c') $(wildcard tests/support/*.c))))

$(BUILD)/unit-tests: $(call objects_of,$(UNIT_SOURCES) $(SOURCES))
	$(call step,LINK) $(LINK) -o $@ $^ $(OWN_LIBS) $(LDLIBS) $$($(PKG_CONFIG) --libs criterion)

$(call objects_of,$(UNIT_SOURCES)): | check-test-packages

.PHONY: test test-programs test-units test-e2e check-test-packages
test: test-units test-e2e
test-programs: $(BUILD)/unit-tests

check-test-packages:
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' scripts/missing --explain $(TEST_NEEDS)

# How tests find the build under test.
TEST_ENVIRONMENT = CFLAME_BUILD='$(abspath $(BUILD))' CFLAME_SANITIZE='$(SANITIZE)' \
	CFLAME_PORTABLE='$(PORTABLE)' PYTHONDONTWRITEBYTECODE=1 PATH="$(LLVM_BIN):$$PATH"

# A leak is found after Criterion has its verdict, so it must kill the test to count.
test-units: $(BUILD)/unit-tests
	$(TEST_ENVIRONMENT) ASAN_OPTIONS=abort_on_error=1 scripts/run-units $< $(if $(ONLY),--filter '$(ONLY)')

END_TO_END = $(TEST_ENVIRONMENT) $(PYTEST) -q -o cache_dir='$(abspath $(BUILD))/pytest'

# Real recordings are random, so a test that fails is shown and then run once more.
test-e2e: all check-test-packages
	$(END_TO_END) $(or $(ONLY),tests/e2e) --cache-clear || \
		{ [ $$? = 1 ] && $(END_TO_END) tests/e2e --last-failed; }
