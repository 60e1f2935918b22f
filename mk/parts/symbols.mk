# lib/symbols: the libraries that read and unpack ELF files, and the toolchains that test it.

LINUX_ONLY += lib/symbols/% tests/symbols/%

ifeq ($(PORTABLE),)
MODULES += libdw libelf
NEEDS += module:libdw:libdw-dev module:libelf:libelf-dev
endif
