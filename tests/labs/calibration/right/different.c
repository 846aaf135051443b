#include "labs/addons/calibration.h"
struct calibration calibrate_tsc(const struct counter *reference)
{
    struct sample first, last, now;
    uint64_t counts = 0;
    reference->sample(&first);
    for (last = first; last.after - first.after < 60000000; last = now) {
        reference->sample(&now);
        counts += (now.count - last.count) & (uint32_t)reference->mask;
    }
    if (counts == 0)
        return (struct calibration){0, 0, 0, reference->name};
    double cycles = last.after - first.after, seconds = counts / reference->hz;
    double doubt = 2.0 / counts + 2 * (last.after - last.before) / cycles;
    return (struct calibration){cycles / seconds, doubt * 1e6, seconds * 1e6,
                                reference->name};
}
