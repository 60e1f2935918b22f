/* Confidence intervals for the difference of two means. */
#include "lib/profile/noise.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_SAME] = "same",     [VERDICT_NOISE] = "noise", [VERDICT_GREW] = "grew",
    [VERDICT_SHRANK] = "shrank", [VERDICT_NEW] = "new",     [VERDICT_REMOVED] = "removed",
};

/* Sums of doubles that should be equal differ by less than this share. */
constexpr double ROUNDING = 1e-12;

constexpr double FEW_SAMPLES = 100.0;

void series_add(struct series *series, double value, uint64_t samples)
{
    series->sum += value;
    series->sum_of_squares += value * value;
    /* A Poisson count of n has variance n, and each sample here weighs value / n. */
    if (samples)
        series->sampling_variance += value * value / (double)samples;
}

/* Student's t for two-sided intervals: 95% for the total, and 99% for a function. */
static double student_quantile(double freedom, enum scrutiny scrutiny)
{
    static const struct {
        double freedom, t[2];
    } rows[] = {
        {1, {12.706, 63.657}},      {2, {4.303, 9.925}},  {3, {3.182, 5.841}},
        {4, {2.776, 4.604}},        {5, {2.571, 4.032}},  {6, {2.447, 3.707}},
        {7, {2.365, 3.499}},        {8, {2.306, 3.355}},  {10, {2.228, 3.169}},
        {15, {2.131, 2.947}},       {30, {2.042, 2.750}}, {60, {2.000, 2.660}},
        {INFINITY, {1.960, 2.576}},
    };
    size_t row = 1;
    while (rows[row].freedom < freedom)
        row++;
    /* Between rows, t is close to linear in 1 / freedom. */
    double near = 1 / rows[row - 1].freedom, far = 1 / rows[row].freedom;
    double along = (near - 1 / fmax(freedom, 1)) / (near - far);
    return (1 - along) * rows[row - 1].t[scrutiny] + along * rows[row].t[scrutiny];
}

static double sample_weight(struct series series)
{
    return series.sum > 0 ? series.sampling_variance / series.sum : 0;
}

/* The variance of one run about the mean. Runs can agree exactly only because samples come whole,
 * so it is at least the variance of that rounding: a sixth of a sample squared. */
static double spread(struct series series, unsigned runs)
{
    double seen = (series.sum_of_squares - series.sum * series.sum / runs) / (runs - 1);
    return fmax(seen, pow(sample_weight(series), 2) / 6);
}

static double noise_between_runs(struct series before, unsigned runs_before, struct series after,
                                 unsigned runs_after, enum scrutiny scrutiny)
{
    if (runs_before == 1 || runs_after == 1) {
        /* The lone run is taken to vary as the other side's do. */
        unsigned runs = MAX(runs_before, runs_after);
        double variance = spread(runs_before == 1 ? after : before, runs);
        return student_quantile(runs - 1, scrutiny) * sqrt(variance * (1 + 1.0 / runs));
    }
    /* Welch's interval, which lets the sides vary by different amounts. */
    double a = spread(before, runs_before) / runs_before;
    double b = spread(after, runs_after) / runs_after;
    if (a + b == 0)
        return 0;
    double freedom = (a + b) * (a + b) / (a * a / (runs_before - 1) + b * b / (runs_after - 1));
    return student_quantile(freedom, scrutiny) * sqrt(a + b);
}

/* The variance that sampling gives the mean of a run, counting at most `most_samples`. */
static double sampling_variance(struct series series, unsigned runs, double most_samples)
{
    if (series.sampling_variance == 0)
        return 0;
    return fmin(series.sampling_variance, most_samples * pow(sample_weight(series), 2)) / runs /
           runs;
}

struct change change_between(struct series before, unsigned runs_before, struct series after,
                             unsigned runs_after, enum scrutiny scrutiny)
{
    struct change change = {before.sum / runs_before, after.sum / runs_after};
    bool has_spread = runs_before > 1 || runs_after > 1;
    double most_samples = has_spread ? FEW_SAMPLES : INFINITY;
    double sampling = sqrt(sampling_variance(before, runs_before, most_samples) +
                           sampling_variance(after, runs_after, most_samples));
    if (!has_spread) {
        /* Normal intervals of 95% and 99.9%: the wider one also stands in for unseen noise. */
        change.noise = (scrutiny == SCRUTINY_TOTAL ? 1.960 : 3.291) * sampling;
        return change;
    }
    change.noise = noise_between_runs(before, runs_before, after, runs_after, scrutiny);
    /* The spread holds sampling noise too, but a rare function's few counts can agree by luck. A
     * hot function's cannot, and a steady timer gives them far less noise than Poisson counts have.
     */
    if (scrutiny == SCRUTINY_FUNCTION)
        change.noise = fmax(change.noise, student_quantile(INFINITY, scrutiny) * sampling);
    return change;
}

enum verdict change_verdict(struct change change)
{
    double difference = change_size(change);
    if (difference <= ROUNDING * change.before)
        return VERDICT_SAME;
    if (difference <= change.noise)
        return VERDICT_NOISE;
    if (change.after > change.before)
        return change.before == 0 ? VERDICT_NEW : VERDICT_GREW;
    return change.after == 0 ? VERDICT_REMOVED : VERDICT_SHRANK;
}
