# libcflame, static and shared. It runs inside other people's programs, and links only libc.

OWN_RULES += lib/cflame/%
LINUX_ONLY += lib/record/preload%

LIBRARY_HEADERS := $(wildcard lib/cflame/cflame*.h)
LIBRARY_SOURCES := $(filter-out $(if $(PORTABLE),lib/cflame/sampler/% %_linux.c,%_portable.c), \
	$(wildcard lib/cflame/*.c lib/cflame/sampler/*.c))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/objects/library/%.o)
OBJCOPY ?= objcopy
TIDY_FLAGS += -Ilib/cflame # for the examples

ifeq ($(SYSTEM),Darwin)
SHARED_LIBRARY := libcflame.0.dylib
SHARED_LINK := libcflame.dylib
SHARED_FLAGS := -Wl,-install_name,@rpath/$(SHARED_LIBRARY),-exported_symbol,'_cflame_*'
JOIN_OBJECTS = $(LD) -r -exported_symbol '_cflame_*' -o $@ $^
else
SHARED_LIBRARY := libcflame.so.0
SHARED_LINK := libcflame.so
SHARED_FLAGS := -Wl,-soname,$(SHARED_LIBRARY),--version-script,lib/cflame/exports.map \
	-Wl,-z,nodelete,-z,now
JOIN_OBJECTS = $(CC) -r -nostdlib -o $@ $^ && $(OBJCOPY) -w --keep-global-symbol='cflame_*' $@
endif

# Binding a function at its first call takes kilobytes of stack, which a signal handler may lack.
$(BUILD)/objects/library/lib/cflame/sampler/%.o: private BIND_AT_LOAD := -fno-plt

$(BUILD)/objects/library/%.o: %.c $(BUILD)/flags
	$(call step,CC) $(COMPILE) $(BIND_AT_LOAD) -fPIC -fno-lto -MMD -MP -c -o $@ $<

# As one object, so that the names that its files share are hidden in the archive too.
$(BUILD)/objects/library/libcflame.o: $(LIBRARY_OBJECTS)
	$(call step,LINK) $(JOIN_OBJECTS)

$(BUILD)/lib/libcflame.a: $(BUILD)/objects/library/libcflame.o
	$(call step,AR) $(AR) rcs $@ $<

$(BUILD)/lib/$(SHARED_LINK): $(LIBRARY_OBJECTS) lib/cflame/exports.map
	$(call step,LINK) $(LINK) -shared $(SHARED_FLAGS) -o $(@D)/$(SHARED_LIBRARY) $(LIBRARY_OBJECTS)
	@ln -sf $(SHARED_LIBRARY) $@

.PHONY: library install-library
all: library
library: $(BUILD)/lib/libcflame.a $(BUILD)/lib/$(SHARED_LINK)

install: install-library
install-library: library
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(PREFIX)/lib/pkgconfig'
	install -m 644 $(LIBRARY_HEADERS) '$(DESTDIR)$(PREFIX)/include'
	install -m 644 $(BUILD)/lib/libcflame.a $(BUILD)/lib/$(SHARED_LIBRARY) '$(DESTDIR)$(PREFIX)/lib'
	ln -sf $(SHARED_LIBRARY) '$(DESTDIR)$(PREFIX)/lib/$(SHARED_LINK)'
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' lib/cflame/cflame.pc.in \
		>'$(DESTDIR)$(PREFIX)/lib/pkgconfig/cflame.pc'
	chmod 644 '$(DESTDIR)$(PREFIX)/lib/pkgconfig/cflame.pc'

# What cflame puts into other programs: the sampler and its hooks for `--recorder preload`, and a
# hook for perf. They have no sanitizers, since those programs have none. cflame looks for them at
# ../lib/cflame from its own folder.
ifeq ($(PORTABLE),)
INJECTED := $(BUILD)/lib/cflame/libcflame-preload.so $(BUILD)/lib/cflame/libcflame-perf.so
injected_objects = $(patsubst %.c,$(BUILD)/objects/injected/%.o,$(wildcard $(1:%=lib/cflame/%/*.c)))

$(INJECTED): private SANITIZERS :=
$(BUILD)/objects/injected/%.o: private SANITIZERS :=

$(BUILD)/objects/injected/%.o: %.c $(BUILD)/flags
	$(call step,CC) $(COMPILE) -fPIC -MMD -MP -c -o $@ $<

$(BUILD)/lib/cflame/libcflame-preload.so: $(call injected_objects,sampler preload) \
		lib/cflame/preload/exports.map
	$(call step,LINK) $(LINK) -shared -Wl,-z,now,--version-script,$(filter %.map,$^) \
		-o $@ $(filter %.o,$^) -Wl,--as-needed -ldl

$(BUILD)/lib/cflame/libcflame-perf.so: $(call injected_objects,perf)
	$(call step,LINK) $(LINK) -shared -o $@ $^

.PHONY: install-injected
library: $(INJECTED)
install: install-injected
install-injected: $(INJECTED)
	install -d '$(DESTDIR)$(PREFIX)/lib/cflame'
	install -m 644 $^ '$(DESTDIR)$(PREFIX)/lib/cflame'
endif
