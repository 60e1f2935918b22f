# The terminal viewer. Only the commands that can show it link it, and so load curses.

TERMINAL_SOURCES := $(wildcard render/terminal/*.c cmd/session/viewing.c cmd/session/live*.c)
TERMINAL_USERS := $(BUILD)/bin/cflame $(BUILD)/bin/cflame-view $(BUILD)/unit-tests
OWN_RULES += $(TERMINAL_SOURCES)

# macOS has a wide ncurses of its own, under the plain name.
ifeq ($(SYSTEM),Darwin)
CURSES_LIBS := -lncurses
else
CURSES_LIBS := $(shell $(PKG_CONFIG) --libs ncursesw 2>/dev/null)
OWN_CPPFLAGS += $(shell $(PKG_CONFIG) --cflags-only-I ncursesw 2>/dev/null)
NEEDS += module:ncursesw:libncurses-dev
endif

$(TERMINAL_USERS): $(TERMINAL_SOURCES:%.c=$(BUILD)/objects/%.o)
$(TERMINAL_USERS): override LDLIBS += $(CURSES_LIBS)

TEST_NEEDS += command:tmux:tmux

# For scripts/install-py-spy.
ifeq ($(shell command -v micromamba),)
TEST_NEEDS += command:pip3:python3-pip
endif
