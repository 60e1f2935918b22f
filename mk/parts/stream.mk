# The reader of perf's binary stream, the unwinder, and the runtimes that test them.

LINUX_ONLY += collapse/perf_stream/% lib/unwind/% tests/collapse/perf_stream/% tests/unwind/%

ifeq ($(PORTABLE),)
MODULES += libzstd
NEEDS += module:libzstd:libzstd-dev
TEST_NEEDS += command:qemu-aarch64:qemu-user command:node:nodejs command:javac:default-jdk-headless
endif
