# Recording.

MODULES += libzstd
NEEDS += module:libzstd:libzstd-dev

ifeq ($(PORTABLE),)
RUN_NEEDS += command:perf:linux-perf
TEST_NEEDS += command:perf:linux-perf
endif

# The tests that go through sudo make a user for the purpose, and run only in CI.
ifneq ($(CI),)
TEST_NEEDS += command:sudo:sudo
endif
