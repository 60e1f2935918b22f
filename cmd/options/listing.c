/* Listing a command's options. */
#include "cmd/options/listing.h"

static struct listed_option spell(const struct parser *parser, const struct option *option)
{
    struct listed_option listed = {option};
    void *target;
    if (option->letter && parser_find_letter(parser, option->letter, &target) == option)
        listed.letter = option->letter;
    if (option->name &&
        parser_find_name(parser, option->name, strlen(option->name), &target) == option)
        listed.name = option->name;
    return listed;
}

option_listing options_list(const struct parser *parser)
{
    option_listing listing = {0};
    const char *title = "";
    for (size_t i = 0; i < parser->bindings.count; i++) {
        const struct option_group *group = parser->bindings.items[i].group;
        for (size_t j = 0; j < group->count; j++) {
            struct listed_option listed = spell(parser, &group->options[j]);
            if (!listed.option->help || !(listed.name || listed.letter))
                continue;
            if (strcmp(title, group->title) != 0)
                listed.title = title = group->title;
            ARRAY_PUSH(&listing, listed);
        }
    }
    return listing;
}
