/* Takes bursts of samples, makes one point of each (burst.h), and fits a line through the points.
 * Its slope is the rate, and the points' scatter about it gives the error. */
#include "kernel/calibration/calibration.h"

#include "drivers/x86.h"
#include "kernel/calibration/line_fit.h"
#include "kernel/lib/numbers.h"

#define US_PER_SECOND     1e6
#define ROUGH_US          12.0
#define ROUGH_SAMPLES     10
#define ROUGH_READ_LIMIT  100000
#define ROUGH_UNCERTAINTY 8 /* counts by which either end of the line might be off, at worst */

/* A burst's point is only as good as the slope that it was given. So the first few bursts are
 * short, and serve only to find a slope for the rest. */
#define WARM_UP_POINTS   4
#define WARM_UP_BURST_US 12

/* Longer bursts give more precise points. More points give a better estimate of the error. */
#define SHORTEST_BURST_US 90
#define LONGEST_BURST_US  420
#define BURSTS_IN_HISTORY 6    /* a burst lasts this fraction of the time so far */
#define BURST_SAMPLES     24   /* at least this many, however slow the reads */
#define BURST_CAPACITY    4096 /* at most this many, however fast */
#define MOST_BURSTS       2000 /* This ends the loop if the reference stops. */
#define LEAST_POINTS      7

/* The calibration stops as soon as the scatter looks small, and the scatter may be small by luck.
 * So the error bound is widened. Also, the scatter is never taken to be much less than what
 * rounding alone causes. For a burst of n samples, that is a variance of about 0.5 / n^2 counts
 * squared. */
#define LEAST_SCATTER     0.4
#define EARLY_STOP_MARGIN 1.3

/* The longer the calibration has run, the larger the error that it accepts. A stall of the CPU
 * counts as at most LONGEST_STEP_US. */
static const struct {
    double after_us, error_ppm;
} good_enough[] = {{0, 1}, {47000, 5}, {90000, TRUSTED_ERROR_PPM}, {500000, PPM}};
#define LONGEST_STEP_US 25000

struct rough {
    double cycles_per_count;
    uint32_t cycles_per_sample, narrowest_bracket;
};

/* Measures with two points, ROUGH_US apart. The result is within about 10%. It is all zeros if the
 * reference does not move. */
static struct rough measure_roughly(const struct counter *reference)
{
    uint32_t enough_counts = (uint32_t)(reference->hz * ROUGH_US / US_PER_SECOND);
    uint32_t narrowest = UINT32_MAX;
    struct sample first, last;
    reference->sample(&first);
    for (uint32_t taken = 1; taken < ROUGH_READ_LIMIT; taken++) {
        reference->sample(&last);
        narrowest = MIN(narrowest, last.after - last.before);
        uint32_t counts = (last.count - first.count) & (uint32_t)reference->mask;
        uint32_t cycles = last.before - first.before;
        if (taken >= ROUGH_SAMPLES && counts >= enough_counts)
            return (struct rough){(double)cycles / counts, cycles / taken, narrowest};
    }
    return (struct rough){0};
}

/* Takes the median of three measurements, so that one stall or one wrong count does no harm. */
static struct rough measure_roughly_and_safely(const struct counter *reference)
{
    struct rough a = measure_roughly(reference);
    struct rough b = measure_roughly(reference);
    struct rough c = measure_roughly(reference);
    return (struct rough){
        CLAMP(c.cycles_per_count, MIN(a.cycles_per_count, b.cycles_per_count),
              MAX(a.cycles_per_count, b.cycles_per_count)),
        MIN(a.cycles_per_sample, MIN(b.cycles_per_sample, c.cycles_per_sample)),
        MAX(a.narrowest_bracket, MAX(b.narrowest_bracket, c.narrowest_bracket)),
    };
}

/* Samples for `duration` cycles and returns how many were taken. A stall ends the burst.
 * A loop of fixed length could fall in step with the count and always see the same part of it,
 * so a random wait of up to `dither` cycles follows each sample. */
static int take_burst(const struct counter *reference, struct sample *samples, uint32_t duration,
                      uint32_t dither)
{
    static uint32_t seed;
    uint32_t random = seed;
    void (*take_sample)(struct sample *) = reference->sample;
    uint32_t start = (uint32_t)rdtsc();
    struct sample *sample = samples;
    for (; sample < samples + BURST_CAPACITY; sample++) {
        take_sample(sample);
        uint32_t now = (uint32_t)rdtsc();
        if (now - start > duration)
            break;
        random = random * 1664525 + 1013904223; /* a linear congruential generator */
        uint32_t wait = (uint32_t)((uint64_t)random * dither >> 32);
        while ((uint32_t)rdtsc() - now < wait) {
        }
    }
    seed = random;
    return (int)(sample - samples);
}

/* The line so far. Positions on it are counted from the first burst's first sample. */
struct progress {
    struct line_fit all;     /* every point: gives each burst its slope */
    struct line_fit settled; /* the points after the warm-up: gives the result */
    double cycles_per_count;
    uint64_t origin_tsc;
    uint32_t origin_count;
};

/* Adds the point of a burst whose first sample was taken at `tsc`. The reference wraps, perhaps
 * many times in a stall, so the line itself says how many whole wraps have passed. */
static void add_point(struct progress *line, const struct burst *burst,
                      const struct burst_point *point, uint64_t tsc)
{
    double wrap = burst->mask + 1.0;
    double expected = (double)(int64_t)(tsc - line->origin_tsc) / line->cycles_per_count;
    bool lost_count =
        expected * ROUGH_UNCERTAINTY > (line->all.mean_y + ROUGH_UNCERTAINTY) * wrap / 4;
    if (line->all.points == 0 || lost_count) {
        *line = (struct progress){{0}, {0}, line->cycles_per_count, tsc, burst->samples->count};
        expected = 0;
    }
    double counts = (burst->samples->count - line->origin_count) & burst->mask;
    counts += wrap * (double)nearest((expected - counts) / wrap);

    /* A point's error shrinks as 1 / n, and a weight is 1 / error squared. */
    double used = burst->count - point->rejected;
    double cycles = (double)(int64_t)(tsc - line->origin_tsc) + point->cycles;
    if (line->all.points >= WARM_UP_POINTS)
        line_fit_add(&line->settled, cycles, counts + point->counts, used * used);
    line_fit_add(&line->all, cycles, counts + point->counts, used * used);
    if (line->all.points >= 2)
        line->cycles_per_count = 1 / line_fit_slope(&line->all);
}

static double next_burst_us(const struct progress *line, double tried_us)
{
    if (line->all.points < WARM_UP_POINTS)
        return WARM_UP_BURST_US * (line->all.points + 1);
    return CLAMP(tried_us / BURSTS_IN_HISTORY, SHORTEST_BURST_US, LONGEST_BURST_US);
}

static double bound_ppm(struct line_fit fit)
{
    fit.misfit = MAX(fit.misfit, LEAST_SCATTER * (fit.points - 2));
    double bound = EARLY_STOP_MARGIN * line_fit_error_ppm(&fit) + NOMINAL_RATE_PPM;
    return MIN(bound, PPM);
}

static bool is_good_enough(double error_ppm, double tried_us)
{
    for (unsigned i = 0; i < COUNT_OF(good_enough); i++)
        if (tried_us >= good_enough[i].after_us && error_ppm <= good_enough[i].error_ppm)
            return true;
    return false;
}

struct calibration calibrate_tsc(const struct counter *reference, calibration_observer *observer)
{
    static struct sample samples[BURST_CAPACITY];
    struct calibration result = {.reference = reference->name, .reference_hz = reference->hz};
    uint64_t started = rdtsc();
    struct rough rough = measure_roughly_and_safely(reference);
    struct progress line = {.cycles_per_count = rough.cycles_per_count};
    uint64_t last_point_tsc = started;
    double tried_us = 0;

    for (int bursts = 0; bursts < MOST_BURSTS && line.cycles_per_count > 0; bursts++) {
        double cycles_per_us = line.cycles_per_count * reference->hz / US_PER_SECOND;
        uint32_t duration = (uint32_t)(next_burst_us(&line, tried_us) * cycles_per_us);
        duration = MAX(duration, BURST_SAMPLES * rough.cycles_per_sample);

        uint64_t tsc = rdtsc();
        int taken = take_burst(reference, samples, duration, rough.cycles_per_sample / 3);
        struct burst burst = {samples, taken, (uint32_t)reference->mask,
                              2 * rough.narrowest_bracket + 1, line.cycles_per_count};
        struct burst_point point;
        /* The samples hold only the TSC's low half, which a very long stall could wrap. */
        bool usable = rdtsc() - tsc <= UINT32_MAX && burst_find_point(&burst, &point);
        result.samples += taken;
        result.rejected += usable ? point.rejected : taken;
        if (!usable) {
            if (taken > BURST_SAMPLES / 2) /* Perhaps all reads are slower now. */
                rough.narrowest_bracket += rough.narrowest_bracket / 8 + 1;
            continue;
        }
        add_point(&line, &burst, &point, tsc + (samples->before - (uint32_t)tsc));

        uint64_t now = rdtsc();
        double step_us = (double)(int64_t)(now - last_point_tsc) / cycles_per_us;
        tried_us += MIN(step_us, LONGEST_STEP_US);
        last_point_tsc = now;

        bool settled = line.settled.points >= LEAST_POINTS;
        result.hz =
            reference->hz / (settled ? line_fit_slope(&line.settled) : 1 / line.cycles_per_count);
        result.error_ppm = bound_ppm(line.settled);
        result.took_us = (double)(int64_t)(now - started) / result.hz * US_PER_SECOND;
        if (observer)
            observer(&burst, &point, &result);
        if (settled && is_good_enough(result.error_ppm, tried_us))
            return result;
    }
    return (struct calibration){.reference = reference->name};
}
