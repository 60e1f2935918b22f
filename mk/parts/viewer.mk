# The viewer inside each graph. Embedding it needs no Node; checking and testing it do, and also the
# packages that scripts/install-node-packages fetches.

# Every module is in one scope, and main.js starts the others.
VIEWER := render/svg/viewer
VIEWER_SOURCES := $(VIEWER)/viewer.css \
	$(filter-out %/main.js,$(sort $(wildcard $(VIEWER)/*.js))) $(VIEWER)/main.js
GENERATED += $(BUILD)/generated/viewer_script.js
OWN_CPPFLAGS += --embed-dir=$(BUILD)/generated

$(BUILD)/generated/viewer_script.js: $(VIEWER_SOURCES) scripts/embed-viewer
	$(call step,EMBED) scripts/embed-viewer $(VIEWER_SOURCES) >$@

NODE_NEEDS := command:node:nodejs command:npm:npm
LINT_NEEDS += $(NODE_NEEDS)
TEST_NEEDS += $(NODE_NEEDS) command:chromium:chromium command:xmllint:libxml2-utils \
	command:rsvg-convert:librsvg2-bin \
	file:/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf:fonts-dejavu-core

.PHONY: lint-viewer test-browser check-node-packages
lint: lint-viewer
# The script is the same in every build, so only the usual one tests it.
test: $(if $(SANITIZE)$(PORTABLE),,test-browser)

check-node-packages:
	@[ -d node_modules/playwright-core ] || { echo 'Run scripts/install-node-packages' >&2; exit 1; }

lint-viewer: check-node-packages
	npm run --silent lint

# make test-browser ONLY=search
test-browser: all check-test-packages check-node-packages
	$(TEST_ENVIRONMENT) node --test --test-concurrency=1 --test-reporter=spec \
		$(if $(ONLY),--test-name-pattern='$(ONLY)') tests/browser/*.test.js
