/* Every frame that the screen has met, numbered once. The numbers outlast the profiles that the
 * frames came from, which is what keeps a selection in place while a recording goes on. */
#pragma once

#include "lib/profile/catalog.h"
#include "lib/profile/comparison.h"
#include "lib/profile/pattern.h"
#include "render/palette.h"

typedef uint32_t term_id; /* 0 is the root, "all" */

struct term {
    struct slice label;
    struct slice name;   /* the start of the label, without a line number */
    struct slice module; /* its file name; may be empty */
    uint32_t spelling;   /* the same for equal names */
    term_id function; /* the same for a function's inlined and out-of-line copies; 0 for threads */
    colour fill;
    bool matches; /* the search */
};

struct glossary {
    enum palette palette;
    struct label_style labels;
    const struct comparison *comparison; /* for the noise in a differential; may be null */
    ARRAY(struct term) terms;
    ARRAY(term_id) functions; /* by the id of a function key, less one */
    struct interner keys, function_keys, texts;
    struct pattern *search; /* nullptr if there is none */
    struct error *trouble;  /* why the search failed on some name; the caller may take it */
};

void glossary_init(struct glossary *glossary, enum palette palette, bool lines);
void glossary_deinit(struct glossary *glossary);

static inline const struct term *glossary_term(const struct glossary *glossary, term_id id)
{
    return &glossary->terms.items[id];
}

/* Returns the term for each frame id that is in use, in an array that the caller frees. */
term_id *glossary_add(struct glossary *glossary, const struct profile *profile);

/* Takes over `search`, which may be nullptr, and tries it on every name, now and from now on. */
void glossary_search(struct glossary *glossary, struct pattern *search);

/* By label, and then by module. */
int glossary_compare(const struct glossary *glossary, term_id a, term_id b);
