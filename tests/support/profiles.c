/* Making and comparing profiles in unit tests. */
#include "tests/support/profiles.h"

#include <criterion/criterion.h>

void expect_success(struct error *error)
{
    if (error)
        cr_assert_fail("unexpected error: %s", error->message);
}

void expect_failure(struct error *error, const char *words)
{
    const char *text = error ? error->message : "no error";
    cr_assert(error && strstr(text, words), "expected '%s', got: %s", words, text);
    error_free(error);
}

static node_id add_callee(struct profile *profile, node_id caller, struct slice name)
{
    struct frame frame = {.name = profile_add_string(profile, name)};
    return profile_child(profile, caller, profile_add_frame(profile, frame));
}

node_id add_stack(struct profile *profile, const char *stack, uint64_t weight)
{
    node_id node = NODE_ROOT;
    for (struct slice rest = slice_of(stack); rest.size;)
        node = add_callee(profile, node, slice_split(&rest, ';'));
    profile_add(profile, node, (struct tally){weight, 1});
    return node;
}

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

void add_random_stacks(struct profile *profile, uint64_t *state, unsigned count)
{
    static const char *const names[] = {"a",    "a b",  "a.cold", "a.cold.x",
                                        "a<T>", "a::b", "b",      "größe"};
    while (count--) {
        node_id node = NODE_ROOT;
        for (uint32_t depth = 1 + random_below(state, 6); depth > 0; depth--)
            node = add_callee(profile, node, slice_of(names[random_below(state, COUNT_OF(names))]));
        profile_add(profile, node, (struct tally){1 + random_below(state, 1000), 1});
    }
}

char *written_as(const struct profile *profile, const char *format)
{
    struct output output;
    output_init_memory(&output);
    struct render_options options = {.threads = 1};
    expect_success(writer_named(format)->write(profile, &options, &output));
    char *text = memory_copy_string(buffer_string(&output.buffer));
    output_discard(&output);
    return text;
}

void expect_folded(const struct profile *profile, const char *expected)
{
    char *folded = written_as(profile, "folded");
    cr_assert(strcmp(folded, expected) == 0, "expected:\n%s\ngot:\n%s", expected, folded);
    free(folded);
}
