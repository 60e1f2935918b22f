/* libcurl, loaded when it is first needed: linking it would slow every command's start by 4 ms. */
#pragma once

#define CURL_DISABLE_TYPECHECK /* its macros would hide the names below */
#include <curl/curl.h>

#include "lib/base/error.h"

#define LIBCURL_CALLS(CALL)                                                                        \
    CALL(easy_cleanup)                                                                             \
    CALL(easy_init)                                                                                \
    CALL(easy_perform)                                                                             \
    CALL(easy_strerror)                                                                            \
    CALL(free)                                                                                     \
    CALL(slist_append)                                                                             \
    CALL(slist_free_all)                                                                           \
    CALL(url)                                                                                      \
    CALL(url_cleanup)                                                                              \
    CALL(url_get)                                                                                  \
    CALL(url_set)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here */
#define LIBCURL_DECLARE(name) typeof(curl_##name) *name;

/* libcurl.easy_init() is curl_easy_init(), and so on. */
extern struct libcurl {
    LIBCURL_CALLS(LIBCURL_DECLARE)
    /* Macros in curl.h stand for these two. */
    CURLcode (*easy_setopt)(CURL *handle, CURLoption option, ...);
    CURLcode (*easy_getinfo)(CURL *handle, CURLINFO info, ...);
} libcurl;

/* Fills `libcurl`. Not thread-safe. */
[[nodiscard]] struct error *libcurl_load(void);
