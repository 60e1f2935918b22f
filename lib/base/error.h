/* Errors as values. A function that can fail returns nullptr, or an error that the caller owns and
 * must pass on or free. A message says what happened, where, and what to do; it starts in lower
 * case and has no final full stop. */
#pragma once

#include "lib/base/compiler.h"

struct error {
    char *message;
    int system_code; /* the errno behind it, or 0 */
};

[[nodiscard]] NEVER_NULL PRINTF_LIKE(1) struct error *error_new(const char *format, ...);

/* The message is followed by ": " and the text of `system_code`. */
[[nodiscard]] NEVER_NULL PRINTF_LIKE(2) struct error *error_system(int system_code,
                                                                   const char *format, ...);

/* Puts "CONTEXT: " before the message and returns the same error. nullptr stays nullptr. */
[[nodiscard]] PRINTF_LIKE(2) struct error *error_context(struct error *error, const char *format,
                                                         ...);

/* Returns `first` if there is one, freeing `second`; otherwise `second`. */
[[nodiscard]] struct error *error_first(struct error *first, struct error *second);

void error_free(struct error *error);

/* Returns the error of `call`, if any, from the enclosing function. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        struct error *error_ = (call);                                                             \
        if (error_)                                                                                \
            return error_;                                                                         \
    } while (0)
