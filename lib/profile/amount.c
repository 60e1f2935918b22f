/* Formatting weights and counts. */
#include "lib/profile/amount.h"

#include <inttypes.h>

#include "lib/base/clock.h"

static void add_grouped(struct buffer *out, uint64_t value, unsigned scale)
{
    size_t start = out->size;
    buffer_add_decimal(out, value, scale);
    size_t whole = strcspn(buffer_string(out) + start, ".");
    while (whole > 3) {
        whole -= 3;
        buffer_room(out, 1);
        char *comma = out->data + start + whole;
        memmove(comma + 1, comma, out->size++ - start - whole);
        *comma = ',';
    }
}

void amount_add_count(struct buffer *out, uint64_t count)
{
    add_grouped(out, count, 0);
}

void amount_add_time(struct buffer *out, uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    uint64_t seconds = nanoseconds / SECOND + (nanoseconds % SECOND >= SECOND / 2);
    if (seconds >= 3600) {
        buffer_format(out, "%" PRIu64 " h %" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
    } else if (seconds >= 100) {
        buffer_format(out, "%" PRIu64 " min %" PRIu64 " s", seconds / 60, seconds % 60);
    } else {
        double value = (double)nanoseconds;
        size_t unit = 0;
        for (; value >= 999.5; unit++)
            value /= 1000;
        int places = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
        buffer_format(out, "%.*f %s", places, value, units[MIN(unit, COUNT_OF(units) - 1)]);
    }
}

void amount_add_share(struct buffer *out, uint64_t part, uint64_t whole)
{
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (part == 0 || part == whole)
        buffer_add_string(out, part ? "100%" : "0%");
    else if (percent < 0.05)
        buffer_add_string(out, "<0.1%");
    else
        buffer_format(out, "%.1f%%", part < whole ? MIN(percent, 99.9) : percent);
}

void amount_add_weight(struct buffer *out, const struct profile *profile, uint64_t weight)
{
    const struct facts *facts = &profile->facts;
    if (facts->unit == UNIT_NANOSECONDS) {
        for (unsigned place = 0; place < facts->scale; place++)
            weight /= 10;
        amount_add_time(out, weight);
        return;
    }
    add_grouped(out, weight, facts->scale);
    if (facts->unit == UNIT_UNKNOWN)
        return;
    struct slice unit = slice_of(unit_names[facts->unit]);
    if (facts->unit == UNIT_EVENTS && facts->text[FACT_EVENT])
        unit = profile_fact(profile, FACT_EVENT);
    else if (weight == 1 && facts->scale == 0)
        unit.size--; /* the plural's "s" */
    buffer_add_byte(out, ' ');
    buffer_add(out, unit);
}
