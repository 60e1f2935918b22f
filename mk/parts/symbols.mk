# lib/symbols: the libraries that read and unpack ELF files, and the toolchains that test it.

LINUX_ONLY += lib/symbols/% tests/symbols/%

ifeq ($(PORTABLE),)
MODULES += libdw libelf libdeflate liblzma libzstd
NEEDS += module:libdw:libdw-dev module:libelf:libelf-dev module:libdeflate:libdeflate-dev \
	module:liblzma:liblzma-dev module:libzstd:libzstd-dev \
	header:elfutils/debuginfod.h:libdebuginfod-dev
endif

ifeq ($(PORTABLE),)
TEST_NEEDS += command:g++:g++ file:$(LLVM_BIN)/clang:clang-22 \
	file:$(LLVM_BIN)/llvm-symbolizer:llvm-22 file:$(LLVM_BIN)/ld.lld:lld-22 \
	command:mold:mold command:dwz:dwz command:xz:xz-utils command:rustc:rustc command:go:golang-go

test-e2e test-programs: $(BUILD)/symbols-probe
$(BUILD)/symbols-probe: $(patsubst %.c,$(BUILD)/objects/%.o,tests/symbols/probe/probe.c \
		$(filter-out %_portable.c,$(wildcard lib/base/*.c lib/symbols/*.c)))
	$(call step,LINK) $(LINK) -o $@ $^ $(OWN_LIBS) $(LDLIBS)
endif
