#include "labs/addons/calibration.h"
struct calibration calibrate_tsc(const struct counter *reference)
{
    uint64_t counts = 0, wanted = (uint64_t)(reference->hz * 0.05);
    uint64_t last = reference->read(), start = rdtsc();
    for (int still = 0; counts < wanted;) {
        uint64_t now = reference->read();
        counts += (now - last) & reference->mask;
        still = now == last ? still + 1 : 0;
        if (still > 1000)
            return (struct calibration){.reference = reference->name};
        last = now;
    }
    double seconds = counts / reference->hz;
    return (struct calibration){.hz = (rdtsc() - start) / seconds, .error_ppm = 40,
                                .took_us = seconds * 1e6, .reference = reference->name};
}
