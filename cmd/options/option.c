/* The setters that most options use. */
#include "cmd/options/option.h"

#include <math.h>

#include "lib/base/buffer.h"
#include "lib/base/clock.h"

struct error *option_flag([[maybe_unused]] const struct option *option,
                          [[maybe_unused]] const char *value, void *field)
{
    *(bool *)field = true;
    return nullptr;
}

struct error *option_string([[maybe_unused]] const struct option *option, const char *value,
                            void *field)
{
    *(const char **)field = value;
    return nullptr;
}

struct error *option_list([[maybe_unused]] const struct option *option, const char *value,
                          void *field)
{
    ARRAY_PUSH((string_list *)field, value);
    return nullptr;
}

struct error *option_number(const struct option *option, const char *value, void *field)
{
    const char *problem;
    *(unsigned *)field = (unsigned)strtonum(value, option->least, option->most, &problem);
    if (problem)
        return error_new("'%s' is not a whole number from %lld to %lld", value, option->least,
                         option->most);
    return nullptr;
}

struct error *option_real([[maybe_unused]] const struct option *option, const char *value,
                          void *field)
{
    char *end;
    double number = strtod(value, &end);
    if (*end || !isfinite(number) || number <= 0)
        return error_new("'%s' is not a number above 0", value);
    *(double *)field = number;
    return nullptr;
}

struct error *option_choice(const struct option *option, const char *value, void *field)
{
    struct buffer known = {0};
    int place = 0;
    for (; option->choices[place] && strcmp(option->choices[place], value) != 0; place++)
        buffer_format(&known, "%s%s", place ? ", " : "", option->choices[place]);

    struct error *error = nullptr;
    if (option->choices[place])
        *(int *)field = place;
    else
        error = error_new("'%s' is not one of: %s", value, buffer_string(&known));
    buffer_deinit(&known);
    return error;
}

struct error *option_constant(const struct option *option, [[maybe_unused]] const char *value,
                              void *field)
{
    *(int *)field = option->constant;
    return nullptr;
}

struct error *option_duration([[maybe_unused]] const struct option *option, const char *value,
                              void *field)
{
    static const struct {
        const char *name;
        uint64_t size;
    } units[] = {
        {"", SECOND},  {"us", MICROSECOND}, {"ms", MILLISECOND},
        {"s", SECOND}, {"m", 60 * SECOND},  {"h", 3600 * SECOND},
    };
    char *end;
    double number = strtod(value, &end);
    for (size_t i = 0; i < COUNT_OF(units) && end != value; i++) {
        double nanoseconds = number * (double)units[i].size;
        if (strcmp(end, units[i].name) == 0 && nanoseconds >= 0 && nanoseconds < 0x1p63) {
            *(uint64_t *)field = (uint64_t)(nanoseconds + 0.5);
            return nullptr;
        }
    }
    return error_new("'%s' is not a length of time, such as 30, 1.5s, 200ms, 5m or 1h", value);
}

struct error *option_ignored([[maybe_unused]] const struct option *option,
                             [[maybe_unused]] const char *value, [[maybe_unused]] void *field)
{
    return nullptr;
}

struct error *option_refused(const struct option *option, [[maybe_unused]] const char *value,
                             [[maybe_unused]] void *field)
{
    return error_new("not available; %s", option->instead);
}
