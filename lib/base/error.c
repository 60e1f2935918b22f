/* Errors as values. */
#include "lib/base/error.h"

#include <string.h>

#include "lib/base/memory.h"

static struct error *error_holding(char *message, int system_code)
{
    struct error *error = memory_new(1, sizeof *error);
    *error = (struct error){message, system_code};
    return error;
}

struct error *error_new(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = memory_vformat(format, arguments);
    va_end(arguments);
    return error_holding(message, 0);
}

static void prepend(struct error *error, const char *format, va_list arguments)
{
    char *context = memory_vformat(format, arguments);
    char *message = memory_format("%s: %s", context, error->message);
    free(context);
    free(error->message);
    error->message = message;
}

struct error *error_system(int system_code, const char *format, ...)
{
    struct error *error = error_holding(memory_copy_string(strerror(system_code)), system_code);
    va_list arguments;
    va_start(arguments, format);
    prepend(error, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_context(struct error *error, const char *format, ...)
{
    if (!error)
        return nullptr;
    va_list arguments;
    va_start(arguments, format);
    prepend(error, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_first(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_free(second);
    return first;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}
