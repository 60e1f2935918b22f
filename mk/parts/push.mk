# Pushing to Pyroscope. libcurl is loaded at run time, so only its header is needed here.

GENERATED += $(BUILD)/generated/lib/format/push.pb-c.h
NEEDS += header:curl/curl.h:libcurl4-openssl-dev
OWN_CPPFLAGS += -DLIBCURL_FILE='"$(if $(filter Darwin,$(SYSTEM)),libcurl.4.dylib,libcurl.so.4)"'
TEST_NEEDS += command:openssl:openssl command:systemd-analyze:systemd
