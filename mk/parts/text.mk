# The libraries behind reading text: demangling and decompression.

MODULES += zlib libzstd
OWN_LIBS += -liberty
NEEDS += header:libiberty/demangle.h:libiberty-dev module:zlib:zlib1g-dev module:libzstd:libzstd-dev
TEST_NEEDS += command:zstd:zstd
