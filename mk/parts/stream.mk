# The reader of perf's binary stream, and the unwinder.

LINUX_ONLY += collapse/perf_stream/% lib/unwind/% tests/collapse/perf_stream/% tests/unwind/%

ifeq ($(PORTABLE),)
MODULES += libzstd
NEEDS += module:libzstd:libzstd-dev
endif
