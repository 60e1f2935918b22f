# The libraries behind reading text: demangling and decompression.

MODULES += zlib libzstd
OWN_LIBS += -liberty
NEEDS += header:libiberty/demangle.h:libiberty-dev module:zlib:zlib1g-dev module:libzstd:libzstd-dev
TEST_NEEDS += command:zstd:zstd

# For humanize_number(), which libbsd has on Linux.
ifneq ($(SYSTEM),Linux)
OWN_LIBS += -lutil
endif
