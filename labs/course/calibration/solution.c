/* The solution of the lab `calibration`: two points, and a bound for the worst case. */
#include "labs/addons/calibration.h"

#define MEASURED_SECONDS 0.06   /* Two counts of the PIT are 28 ppm of this time. */
#define FROZEN_READS     100000 /* Even the fastest CPU cannot read this often in one count. */

struct calibration calibrate_tsc(const struct counter *reference)
{
    struct calibration result = {.reference = reference->name};
    uint64_t counts = 0, wanted = (uint64_t)(reference->hz * MEASURED_SECONDS);
    struct sample first, last;
    reference->sample(&first);
    last = first;

    /* The counter may wrap many times, so the small steps between two reads are added up. */
    for (int equal_reads = 0; counts < wanted;) {
        uint32_t previous = last.count;
        reference->sample(&last);
        counts += (last.count - previous) & reference->mask;
        equal_reads = last.count == previous ? equal_reads + 1 : 0;
        if (equal_reads > FROZEN_READS)
            return result;
    }

    /* Each end is uncertain by one count, and by the time that its read took. */
    double cycles = last.after - first.after, seconds = counts / reference->hz;
    double read_cycles = (first.after - first.before) + (last.after - last.before);
    result.hz = cycles / seconds;
    result.error_ppm = (2.0 / counts + read_cycles / cycles) * 1e6 + NOMINAL_RATE_PPM;
    result.took_us = seconds * 1e6;
    return result;
}
