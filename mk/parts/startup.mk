# Loading a shared library takes about as long as folding a small file, and every command links
# every format. So small libraries come from their archives, where the system has those.
# `make EMBEDDED=` links them all dynamically, as a distribution would.
#
# elfutils stays shared, and brings in zlib and liblzma anyway. Load a library that is large and
# seldom needed with dlopen().

EMBEDDED ?= bsd md yajl_s pcre2-8 protobuf-c zstd deflate

ifeq ($(SYSTEM),Linux)
OWN_LIBS += -Wl,--as-needed \
	$(filter /%,$(foreach name,$(EMBEDDED),$(shell $(CC) -print-file-name=lib$(name).a)))
endif
