/* Making a function's name fit its box. A name gives up its source location, then its template
 * arguments, then its namespaces and then its class; only then is its own name cut:
 *
 *     std::vector<int, std::allocator<int> >::push_back
 *     std::vector::push_back
 *     vector::push_back
 *     push_back
 *     push_…
 */
#pragma once

#include "lib/base/buffer.h"

enum {
    MOST_LABEL_FORMS = 5
};

/* All zeroes is ready for label_forms_set(), which may be called any number of times. */
struct label_forms {
    struct slice items[MOST_LABEL_FORMS]; /* the whole label, then ever shorter ones */
    unsigned count;
    struct buffer storage;
};

/* `label` is `name`, perhaps with more after it. The forms borrow from both. */
void label_forms_set(struct label_forms *forms, struct slice label, struct slice name);
void label_forms_deinit(struct label_forms *forms);

/* Appends the longest form that fits in `columns` of a fixed-width font; or the shortest, cut and
 * ending in an ellipsis; or nothing, if too little would be left. Bytes are copied as they are, and
 * a control character counts as one column. */
void label_add_fitted(struct buffer *out, const struct label_forms *forms, size_t columns);
