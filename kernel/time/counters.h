/* Chooses the counter behind the clock. */
#ifndef KERNEL_TIME_COUNTERS_H
#define KERNEL_TIME_COUNTERS_H

#include "drivers/chips.h"

static inline bool counter_is_sound(const struct counter *counter)
{
    return counter->hz && !counter->fault;
}

/* Returns the sound counter with the highest quality. If there is none, it returns a counter with a
 * fault, and if there is none either, NULL. */
struct counter *counters_best(void);

/* Moves the clock onto `wanted` if that is a sound counter, or else onto the best one, and sets the
 * clock to `now_ns`. Call with interrupts off. Uses floating point. */
void counters_choose(const struct counter *wanted, uint64_t now_ns);

/* Whether the clock goes on while interrupts are off, so that lost ticks can be made up. */
bool counters_can_see_lost_ticks(void);

#endif
