/* Options as tables, from which both parsing and --help are made. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/memory.h"

typedef ARRAY(const char *) string_list;

struct option;

/* Stores `value`, which is nullptr if there is none, in `field`. The parser puts the option's name
 * before an error's message. */
typedef struct error *option_setter(const struct option *option, const char *value, void *field);

struct option {
    const char *name; /* without the dashes; may be nullptr if there is a letter */
    char letter;
    /* What --help calls the value, or nullptr if it takes none. In brackets, as "[FLAGS]", the
     * value is optional, and must be attached unless it is a number (the option has a `most`). */
    const char *value;
    const char *help; /* nullptr keeps another tool's spelling out of --help */
    option_setter *set;
    size_t offset; /* of the field in the group's target */

    long long least, most;      /* for option_number() */
    const char *const *choices; /* for option_choice() and completion; ends with nullptr */
    int constant;               /* for option_constant() */
    const char *instead;        /* for option_refused() */
};

static inline bool option_needs_value(const struct option *option)
{
    return option->value && option->value[0] != '[';
}

struct option_group {
    const char *title;
    const struct option *options;
    size_t count;
};

#define OPTION_GROUP(title, options) {(title), (options), COUNT_OF(options)}

/* A group and the struct that its offsets are into. */
struct option_binding {
    const struct option_group *group;
    void *target;
};

/* The usual setters, by the type of their field. */
option_setter option_flag;     /* bool */
option_setter option_string;   /* const char * */
option_setter option_list;     /* string_list: the option can be repeated */
option_setter option_number;   /* unsigned, from `least` to `most` */
option_setter option_real;     /* double, above 0 */
option_setter option_choice;   /* an enum: the place of the value among `choices` */
option_setter option_constant; /* an enum or int: `constant` */
option_setter option_duration; /* uint64_t nanoseconds, from "90", "1.5s", "200ms", "5m" or "1h" */
option_setter option_ignored;  /* none: asks for what always happens anyway */
option_setter option_refused;  /* none: cannot apply, and the error says `instead` */
