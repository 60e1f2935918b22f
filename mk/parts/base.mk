# The libraries behind lib/base.

NEEDS += header:xxhash.h:libxxhash-dev

# Other systems have the BSD calls in libc.
ifeq ($(SYSTEM),Linux)
MODULES += libbsd-overlay
OWN_CPPFLAGS += -DLIBBSD_NETBSD_VIS
NEEDS += module:libbsd-overlay:libbsd-dev
endif

# Only the commands stand in front of libc's allocator, and not where a sanitizer does.
OWN_RULES += cmd/allocator.c
ifeq ($(PORTABLE)$(SANITIZE),)
$(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/cflame*.c)): $(BUILD)/objects/cmd/allocator.o
endif
