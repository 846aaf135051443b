#include "labs/addons/calibration.h"
static bool await_change(const struct counter *reference, uint64_t *count)
{
    uint64_t before = *count;
    for (int reads = 0; reads < 1000000; reads++)
        if ((*count = reference->read()) != before)
            return true;
    return false;
}
struct calibration calibrate_tsc(const struct counter *reference)
{
    struct calibration result = {.reference = reference->name};
    uint64_t count = reference->read(), counts = 0;
    if (!await_change(reference, &count))
        return result;
    uint64_t start = rdtsc();
    int samples = 0;
    for (; counts < reference->hz * 0.19; samples++) {
        uint64_t before = count;
        await_change(reference, &count);
        counts += (count + reference->mask + 1 - before) % (reference->mask + 1);
    }
    result.hz = (rdtsc() - start) * reference->hz / counts;
    result.error_ppm = (2.0 / counts + 1.0 / samples) * 1e6 + NOMINAL_RATE_PPM;
    result.took_us = counts / reference->hz * 1e6;
    return result;
}
