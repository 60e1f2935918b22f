# Targets: all, test, lint, bench, install, uninstall, dist, deb, clean.
#
#   SANITIZE=address,undefined   build with these sanitizers, in a folder of its own
#   PORTABLE=1                   leave out the Linux-only parts, as on macOS and FreeBSD
#
# Each part of the project adds its libraries, packages and rules in a file under mk/.

VERSION := 0.1.0
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
# The linters, the fuzzer and the tests' second compiler.
LLVM_BIN ?= /usr/lib/llvm-22/bin

comma := ,
SYSTEM := $(shell uname -s)
PORTABLE ?= $(if $(filter Linux,$(SYSTEM)),,1)
BUILD ?= build$(if $(PORTABLE),/portable)$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wno-format-nonliteral -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer -O1)
OWN_CPPFLAGS := -std=gnu23 -D_GNU_SOURCE -DCFLAME_VERSION='"$(VERSION)"' -I. -I$(BUILD)/generated \
	-include lib/base/banned.h
OWN_LIBS :=

# What the files under mk/ add to:
#   MODULES      pkg-config modules that the commands link
#   NEEDS        what the build needs, as KIND:NAME:DEBIAN-PACKAGE (see scripts/missing)
#   TEST_NEEDS   the same for `make test`; LINT_NEEDS for `make lint`, RUN_NEEDS for recording
#   LINUX_ONLY   patterns of source files that the portable build leaves out
#   OWN_RULES    patterns of source files that are not part of the commands
#   GENERATED    files that must exist before anything is compiled
MODULES :=
NEEDS := command:$(firstword $(CC)):gcc header:stdio.h:libc6-dev command:$(PKG_CONFIG):pkg-config
LINUX_ONLY := %_linux.c %_linux_test.c

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
include $(sort $(wildcard mk/parts/*.mk))

for_this_system = $(filter-out $(if $(PORTABLE),$(LINUX_ONLY),%_portable.c %_portable_test.c),$(1))
objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

MAINS := $(wildcard cmd/cflame*.c)
SOURCES := $(call for_this_system,$(filter-out $(MAINS) $(OWN_RULES), \
	$(sort $(shell find cmd collapse lib render -name '*.c'))))
COMMANDS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(MAINS))

OWN_CPPFLAGS += $(shell $(PKG_CONFIG) --cflags $(MODULES) 2>/dev/null)
OWN_LIBS += $(shell $(PKG_CONFIG) --libs $(MODULES) 2>/dev/null)
COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -pthread
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -pthread

# A line for each step; `make V=1` shows whole commands, and `make -s` nothing.
silent := $(findstring s,$(firstword -$(MAKEFLAGS)))
step = @mkdir -p $(@D); $(if $(V),set -x;,$(if $(silent),,echo '  $(1) $@';))

.PHONY: all clean check-packages list-missing
all: $(COMMANDS)

check-packages:
	@CC='$(CC) $(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' scripts/missing --explain $(NEEDS)
	@scripts/check-compiler $(CC)

# For scripts/install-packages: WHAT names the lists to look through.
list-missing:
	@CC='$(CC) $(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' scripts/missing $(foreach list,$(WHAT),$($(list)))

# Rewritten only when the flags change, which then rebuilds everything.
$(BUILD)/flags: check-packages
	@mkdir -p $(@D)
	@flags='$(subst ',,$(COMPILE) $(LINK) $(OWN_LIBS))'; \
		[ "$$flags" = "$$(cat $@ 2>/dev/null)" ] || echo "$$flags" >$@

$(BUILD)/objects/%.o: %.c $(BUILD)/flags | $(GENERATED)
	$(call step,CC) $(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/bin/%: $(BUILD)/objects/cmd/%.o $(call objects_of,$(SOURCES))
	$(call step,LINK) $(LINK) -o $@ $^ $(OWN_LIBS) $(LDLIBS)

clean:
	rm -rf build $(BUILD)

include mk/test.mk mk/lint.mk mk/bench.mk mk/install.mk
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
