# Patterns for shaping, and the make targets that users include.

MODULES += libpcre2-8
NEEDS += module:libpcre2-8:libpcre2-dev

# GNU make looks for included files in /usr/local/include and /usr/include.
.PHONY: install-makefile
install: install-makefile
install-makefile:
	install -d '$(DESTDIR)$(PREFIX)/include'
	install -m 644 cflame.mk '$(DESTDIR)$(PREFIX)/include'
