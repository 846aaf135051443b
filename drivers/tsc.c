/* The time-stamp counter (TSC): 64 bits inside the CPU, from the Pentium on.
 * Datasheet: Intel's Software Developer's Manual, volume 3B, "Time-Stamp Counter". */
#include "drivers/chips.h"
#include "drivers/cpu.h"
#include "drivers/x86.h"

#define STATED_RATE_TOLERANCE 500e-6

static const struct risk *find_risk(void)
{
    static const struct risk wrong_rate = {
        "CPUID states another rate",
        "An OS that takes the TSC's rate from CPUID keeps wrong time, by over 500 ppm. Undo any "
        "overclocking, and update the firmware."};
    static const struct risk sleep = {
        "may stop in deep sleep",
        "The TSC is not invariant, so it may stop in this CPU's deep sleep states. Your OS should "
        "then use a slower clock by itself."};
    double ratio = (double)cpu_features()->stated_tsc_hz / tsc_counter.hz;
    if (ratio && __builtin_fabs(ratio - 1) > STATED_RATE_TOLERANCE)
        return &wrong_rate;
    return cpu_features()->deep_sleep && !cpu_features()->invariant_tsc ? &sleep : NULL;
}

/* Few CPUs state the TSC's rate, so `hz` stays 0 until kernel/calibration has measured it. */
struct counter tsc_counter = {
    .name = "tsc",
    .mask = UINT64_MAX,
    .quality = 400, /* It has the finest steps, and it is by far the quickest to read. */
    .read = rdtsc,
    .advice = "An OS that trusts the TSC keeps wrong time. Update the firmware. Linux: boot with "
              "tsc=unstable. Windows: bcdedit /set useplatformclock true",
    .find_risk = find_risk,
};
