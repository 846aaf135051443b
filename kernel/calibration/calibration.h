/* Measures the TSC's rate against a timer whose rate is known. */
#ifndef KERNEL_CALIBRATION_CALIBRATION_H
#define KERNEL_CALIBRATION_CALIBRATION_H

#include "drivers/counter.h"
#include "kernel/calibration/burst.h"

/* Even the nominal rate of a reference has this uncertainty. Books give the PIT's rate as anything
 * from 1,193,181.67 Hz to 1,193,182 Hz. Every error bound includes this figure. */
#define NOMINAL_RATE_PPM 0.2

#define TRUSTED_ERROR_PPM 1000 /* If the error may be larger, another counter is preferred. */

struct calibration {
    double hz;        /* 0 if it failed */
    double error_ppm; /* the 95% bound, against the reference */
    double took_us;
    const char *reference;
    double reference_hz; /* 0 if the reference is not a counter */
    int samples, rejected;
};

/* Sees each burst that was used, and the result so far. Its time counts as calibration. */
typedef void calibration_observer(const struct burst *burst, const struct burst_point *point,
                                  const struct calibration *so_far);

/* Samples `reference` until the rate is known well enough. That takes at most about 95 ms, unless
 * the error is still too large to trust. Interrupts may be on or off. `observer` may be NULL. */
struct calibration calibrate_tsc(const struct counter *reference, calibration_observer *observer);

/* The last resort: times the RTC for 120 ms, or for up to 4 s if its flag cannot be relied on. */
struct calibration calibrate_tsc_by_rtc(void);

#endif
