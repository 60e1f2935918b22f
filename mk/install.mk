# `make install` and `make uninstall`, under DESTDIR and PREFIX; `make dist` and `make deb`.
# A part with files of its own adds a prerequisite to `install`.

# Only some shells expand the tilde in PREFIX=~/.local, and abspath splits a path at its blanks.
absolute = $(if $(filter-out /%,$(firstword $(1))),$(if \
	$(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)),$(CURDIR)/$(1)),$(1))
override PREFIX := $(call absolute,$(PREFIX))
override DESTDIR := $(call absolute,$(DESTDIR))

NAMES := $(notdir $(COMMANDS))
SHARE = $(DESTDIR)$(PREFIX)/share
TEST_NEEDS += command:groff:groff-base command:zsh:zsh command:fish:fish \
	file:/usr/share/bash-completion/bash_completion:bash-completion command:dpkg-shlibdeps:dpkg-dev

# $(call describe,OPTIONS,FILE) saves what each command prints for OPTIONS; % in FILE is its name.
describe = install -d '$(SHARE)/$(dir $(2))' $(foreach name,$(NAMES), \
	&& $(BUILD)/bin/$(name) $(1) >'$(SHARE)/$(subst %,$(name),$(2))' \
	&& chmod 644 '$(SHARE)/$(subst %,$(name),$(2))')

.PHONY: install uninstall dist deb
install: all
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(SHARE)/doc/cflame/docs' '$(SHARE)/doc/cflame/examples'
	install -m 755 $(COMMANDS) '$(DESTDIR)$(PREFIX)/bin'
	install -m 644 README.md CHANGELOG.md LICENSE '$(SHARE)/doc/cflame'
	install -m 644 docs/* '$(SHARE)/doc/cflame/docs'
	install -m 644 examples/* '$(SHARE)/doc/cflame/examples'
	@$(call describe,--manual,man/man1/%.1)
	@$(call describe,--completions bash,bash-completion/completions/%)
	@$(call describe,--completions zsh,zsh/site-functions/_%)
	@$(call describe,--completions fish,fish/vendor_completions.d/%.fish)

# Removes just what an installation into an empty folder puts there.
uninstall:
	@stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && $(MAKE) -s install DESTDIR="$$stage" && \
	cd "$$stage" && find . ! -type d -exec sh -c 'rm -f "$$0/$$1"' '$(DESTDIR)' {} \; && \
	find . -depth -type d \( -name cflame -o -path '*/cflame/*' \) \
		-exec sh -c '[ ! -d "$$0/$$1" ] || rmdir "$$0/$$1"' '$(DESTDIR)' {} \;

# Of the last commit.
dist:
	@git rev-parse HEAD >/dev/null && mkdir -p $(BUILD)
	git archive --prefix=cflame-$(VERSION)/ -o $(BUILD)/cflame-$(VERSION).tar.gz HEAD

# A file of each library whose code is inside the commands.
BUILT_IN = $(filter /%.a,$(OWN_LIBS)) /usr/include/libiberty/demangle.h /usr/include/xxhash.h

deb: all
	@scripts/missing --explain command:dpkg-shlibdeps:dpkg-dev
	rm -rf $(BUILD)/deb
	$(MAKE) -s install DESTDIR='$(abspath $(BUILD))/deb/debian/cflame' PREFIX=/usr
	scripts/package-deb $(BUILD)/deb $(VERSION) $(BUILD) $(BUILT_IN)
