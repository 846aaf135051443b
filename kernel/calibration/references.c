#include "kernel/calibration/references.h"

#include "drivers/chips.h"
#include "drivers/cpu.h"
#include "kernel/lib/numbers.h"

#include <stddef.h>
#include <timer18/report.h>

#define GOOD_ERROR_PPM 100 /* A crystal is itself off by about this much. */

static struct calibration adopted;

static int tried_quality; /* References of this quality or better have been tried. */

static int rank_as_reference(const struct counter *counter)
{
    bool is_usable = counter->hz && !counter->fault && counter->reference_quality < tried_quality;
    return is_usable ? counter->reference_quality : 0;
}

/* Returns the best reference whose quality is below `limit`, or NULL. */
static const struct counter *best_below(int limit)
{
    tried_quality = limit;
    return chips_best_counter(rank_as_reference);
}

const struct counter *calibration_start_reference(void)
{
    const struct counter *best = best_below(INT32_MAX);
    return best ? counter_stopwatch(best) : NULL;
}

struct calibration calibration_measure(calibration_observer *observer)
{
    struct calibration best = {.reference = "none"};
    if (!cpu_features()->tsc)
        return best;
    for (const struct counter *reference = best_below(INT32_MAX); reference;
         reference = best_below(reference->reference_quality)) {
        struct calibration result = calibrate_tsc(counter_stopwatch(reference), observer);
        if (result.hz && (!best.hz || result.error_ppm < best.error_ppm))
            best = result;
        if (best.hz && best.error_ppm <= GOOD_ERROR_PPM)
            break;
    }
    if (!best.hz)
        best = calibrate_tsc_by_rtc();
    if (best.hz)
        return best;
    /* Only the rate that CPUID states is left. Nothing has checked it, so its error is given as the
     * largest one that still lets the clock use the TSC. */
    if (cpu_features()->stated_tsc_hz)
        return (struct calibration){.hz = (double)cpu_features()->stated_tsc_hz,
                                    .error_ppm = TRUSTED_ERROR_PPM,
                                    .reference = "cpuid"};
    return (struct calibration){.reference = "none"};
}

void calibration_adopt(struct calibration result)
{
    adopted = result;
    tsc_counter.hz = result.hz;
    if (cpu_features()->tsc && (!result.hz || result.error_ppm > TRUSTED_ERROR_PPM))
        tsc_counter.fault = "could not be calibrated";

    report("tsc hz=%lld error_ppm=%.3f took_us=%.0f reference=%s samples=%d rejected=%d",
           (long long)nearest(result.hz), result.error_ppm, result.took_us, result.reference,
           result.samples, result.rejected);
    double stated_hz = (double)cpu_features()->stated_tsc_hz;
    if (stated_hz && result.hz)
        report("cpuid tsc_hz=%.0f difference_ppm=%.3f", stated_hz,
               (result.hz / stated_hz - 1) * PPM);
}

const struct calibration *calibration_at_boot(void)
{
    return &adopted;
}
