/* Reading decimal numbers exactly. */
#include "collapse/text/decimal.h"

#include "lib/base/digits.h"

enum {
    USUAL_PLACES = 9,
    MOST_PLACES = 18,
    SIGNIFICANT_DIGITS = 4,
    LARGEST_EXPONENT = 999,
};

/* The digits of a number as one row, with the point after `point` of them. */
struct digit_row {
    struct slice whole, fraction;
    int64_t point;
};

static unsigned digit_at(const struct digit_row *row, int64_t place)
{
    size_t index = (size_t)place;
    if (place < 0 || index >= row->whole.size + row->fraction.size)
        return 0;
    return (unsigned)(index < row->whole.size ? row->whole.data[index]
                                              : row->fraction.data[index - row->whole.size]) -
           '0';
}

static bool split_number(struct slice text, struct digit_row *row)
{
    row->whole = slice_take_digits(&text, 10);
    row->fraction =
        slice_strip_prefix(&text, SLICE(".")) ? slice_take_digits(&text, 10) : SLICE("");
    row->point = (int64_t)row->whole.size;
    if (row->whole.size + row->fraction.size == 0)
        return false;
    if (!slice_strip_prefix(&text, SLICE("e")) && !slice_strip_prefix(&text, SLICE("E")))
        return text.size == 0;

    bool negative = !slice_strip_prefix(&text, SLICE("+")) && slice_strip_prefix(&text, SLICE("-"));
    uint64_t exponent;
    if (!slice_to_number(text, &exponent) || exponent > LARGEST_EXPONENT)
        return false;
    row->point += negative ? -(int64_t)exponent : (int64_t)exponent;
    return true;
}

static void push_digit(struct decimal *number, unsigned digit)
{
    number->too_large |= ckd_mul(&number->digits, number->digits, 10);
    number->too_large |= ckd_add(&number->digits, number->digits, digit);
}

bool decimal_parse(struct slice text, struct decimal *number)
{
    *number = (struct decimal){0};
    if (slice_to_number(text, &number->digits))
        return true;
    struct digit_row row;
    if (!split_number(text, &row))
        return false;

    int64_t first = 0, end = (int64_t)(row.whole.size + row.fraction.size);
    while (end > 0 && digit_at(&row, end - 1) == 0)
        end--;
    while (first < end && digit_at(&row, first) == 0)
        first++;
    int64_t needed = end ? MAX(end - row.point, 0) : 0;
    int64_t allowed = MIN(MAX(first - row.point + SIGNIFICANT_DIGITS, USUAL_PLACES), MOST_PLACES);
    number->scale = (unsigned)MIN(needed, allowed);
    number->rounded = needed > allowed;

    end = row.point + number->scale;
    for (int64_t place = first; place < end; place++)
        push_digit(number, digit_at(&row, place));
    if (digit_at(&row, end) >= 5)
        number->too_large |= ++number->digits == 0;
    return true;
}

void decimal_rescale(struct decimal *number, unsigned scale)
{
    for (; number->scale < scale; number->scale++)
        push_digit(number, 0);
}
