/* Parsing a command line. */
#include "cmd/options/parser.h"

#include "lib/base/slice.h"

/* Looks for `letter` if it is not NUL, and otherwise for `name`. */
static const struct option *find(const struct parser *parser, char letter, struct slice name,
                                 void **target)
{
    for (size_t i = 0; i < parser->bindings.count; i++) {
        const struct option_binding *binding = &parser->bindings.items[i];
        for (size_t j = 0; j < binding->group->count; j++) {
            const struct option *option = &binding->group->options[j];
            if (letter ? option->letter == letter
                       : option->name && slice_equal(slice_of(option->name), name)) {
                *target = binding->target;
                return option;
            }
        }
    }
    return nullptr;
}

const struct option *parser_find_name(const struct parser *parser, const char *name, size_t size,
                                      void **target)
{
    return find(parser, '\0', (struct slice){name, size}, target);
}

const struct option *parser_find_letter(const struct parser *parser, char letter, void **target)
{
    return find(parser, letter, SLICE(""), target);
}

/* After an option whose value is optional, only a number can be told from an operand. */
static bool takes_word(const struct option *option, const char *word)
{
    if (option_needs_value(option))
        return option->set != option_refused;
    return option->value && option->most && word && *word && !word[strspn(word, "0123456789")];
}

/* `attached` is a value given in the same word. Otherwise one may be taken from `*rest`. */
static struct error *apply(const struct option *option, void *target, const char *attached,
                           char *const **rest)
{
    const char *value = attached;
    if (attached && !option->value)
        return error_new("takes no value");
    if (!attached && takes_word(option, **rest)) {
        if (!**rest)
            return error_new("needs a value (%s)", option->value);
        value = *(*rest)++;
    }
    return option->set(option, value, (char *)target + option->offset);
}

static struct error *parse_long(const struct parser *parser, const char *word, char *const **rest)
{
    size_t size = strcspn(word, "=");
    void *target;
    const struct option *option = parser_find_name(parser, word, size, &target);
    if (!option)
        return error_new("unknown option --%.*s; --help lists them", (int)size, word);
    return error_context(apply(option, target, word[size] ? word + size + 1 : nullptr, rest),
                         "--%s", option->name);
}

static struct error *parse_letters(const struct parser *parser, const char *word,
                                   char *const **rest)
{
    for (; *word; word++) {
        void *target;
        const struct option *option = parser_find_letter(parser, *word, &target);
        if (!option)
            return error_new("unknown option -%c; --help lists them", *word);
        const char *attached = option->value && word[1] ? word + 1 + (word[1] == '=') : nullptr;
        TRY(error_context(apply(option, target, attached, rest), "-%c", *word));
        if (option->value)
            break;
    }
    return nullptr;
}

struct error *parser_run(const struct parser *parser, char *const *arguments, string_list *operands)
{
    bool in_options = true;
    while (*arguments) {
        const char *word = *arguments++;
        if (!in_options || word[0] != '-' || !word[1]) {
            ARRAY_PUSH(operands, word);
            in_options &= !parser->operand_ends_options;
        } else if (strcmp(word, "--") == 0) {
            in_options = false;
        } else if (word[1] == '-') {
            TRY(parse_long(parser, word + 2, &arguments));
        } else {
            TRY(parse_letters(parser, word + 1, &arguments));
        }
    }
    return nullptr;
}
