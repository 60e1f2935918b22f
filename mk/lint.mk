# `make lint` checks format and style, and `make format` mends the format. Only changed C files go
# through clang-tidy again; `make lint-tidy ONLY='lib/base/%'` narrows it further.

LINT_NEEDS += file:$(LLVM_BIN)/clang-format:clang-format-22 \
	file:$(LLVM_BIN)/clang-tidy:clang-tidy-22 \
	command:shellcheck:shellcheck file:/usr/bin/flake8:flake8 file:/usr/bin/mypy:mypy \
	module:criterion:libcriterion-dev

C_FILES = $(shell find $(wildcard cmd collapse examples lib render scripts tests) \
	-name '*.[ch]' -o -name '*.cc')
SCRIPTS = $(shell find scripts tests .ci -type f -perm -u+x)
SHELL_SCRIPTS = $(shell grep -lE '^.!.*(/| )(ba)?sh$$' $(SCRIPTS))
PYTHON_SOURCES = $(shell find scripts -name '*.py')
TIDY_STAMPS = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter $(or $(ONLY),%),$(filter %.c,$(C_FILES))))

.PHONY: lint lint-format lint-tidy lint-scripts lint-includes format check-lint-packages
lint: lint-format lint-tidy lint-scripts lint-includes

check-lint-packages:
	@PKG_CONFIG='$(PKG_CONFIG)' scripts/missing --explain $(LINT_NEEDS)

lint-format: check-lint-packages
	@$(LLVM_BIN)/clang-format --dry-run --Werror $(C_FILES)

format:
	@$(LLVM_BIN)/clang-format -i $(C_FILES)

lint-tidy: $(TIDY_STAMPS)

$(BUILD)/tidy/%.ok: % .clang-tidy tests/.clang-tidy \
		| check-packages check-lint-packages $(GENERATED)
	$(call step,TIDY) $(LLVM_BIN)/clang-tidy --quiet $< -- $(OWN_CPPFLAGS) $(TIDY_FLAGS) \
		$(WARNINGS) 2>$@.log || { cat $@.log; exit 1; }
	@$(CC) $(OWN_CPPFLAGS) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $< && touch $@

lint-scripts: check-lint-packages
	shellcheck -x $(SHELL_SCRIPTS)
	/usr/bin/flake8 --max-line-length 100 scripts tests
	/usr/bin/mypy --strict --explicit-package-bases --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES)

lint-includes:
	scripts/check-includes

-include $(shell find $(BUILD)/tidy -name '*.d' 2>/dev/null)
