/* Times the tick interrupt, by standing between it and its handler. */
#ifndef KERNEL_SELFTEST_TICK_METER_H
#define KERNEL_SELFTEST_TICK_METER_H

#include <stdint.h>

/* Called inside each tick interrupt, so no floating point. `latency_ns` runs from the timer's pulse
 * to the handler's start, and `handler_ns` from there to its end. */
typedef void tick_observer(uint64_t latency_ns, uint64_t handler_ns);

/* Returns `hz`, or a lower rate at which neither the tick nor the meter takes more than `share` of
 * the CPU. */
double tick_meter_affordable_hz(double hz, double share);

/* NULL takes the meter out again. */
void tick_meter_set(tick_observer *observer);

#endif
