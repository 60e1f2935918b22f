# The libraries behind lib/base.

NEEDS += header:xxhash.h:libxxhash-dev

# Other systems have the BSD calls in libc.
ifeq ($(SYSTEM),Linux)
MODULES += libbsd-overlay
OWN_CPPFLAGS += -DLIBBSD_NETBSD_VIS
NEEDS += module:libbsd-overlay:libbsd-dev
endif
