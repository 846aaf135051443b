/* The time-stamp counter, which rdtsc reads, is far finer than the tick, but every PC runs it at
 * its own rate. We find that rate by reading it at two ticks that are a known time apart. */
#include "tick.h"
#include "tiny.h"

#define MEASURED_TICKS  8          /* In these 0.44 s, an error of 1 us is 2.3 parts per million. */
#define PATIENCE_CYCLES 4000000000 /* Even at 6 GHz, this is twelve ticks. */

static uint64_t tsc_at_next_tick(void)
{
    uint64_t start = rdtsc();
    for (uint32_t before = pit_ticks; pit_ticks == before;)
        if (rdtsc() - start > PATIENCE_CYCLES)
            panic("The PIT's interrupt, IRQ0, does not arrive.");
    return rdtsc();
}

/* Returns cycles a second. Call with interrupts on, after tick_start. */
uint64_t tsc_calibrate(void)
{
    /* A faster tick needs more ticks to fill the same time. */
    uint32_t ticks = MEASURED_TICKS * PIT_MAX_DIVISOR / tick_divisor;
    tsc_at_next_tick(); /* Setting the PIT's mode can itself raise a tick, out of step. */
    uint64_t first = tsc_at_next_tick(), last = first;
    for (uint32_t i = 0; i < ticks; i++)
        last = tsc_at_next_tick();
    return (uint64_t)((last - first) * PIT_HZ / tick_divisor / ticks);
}
