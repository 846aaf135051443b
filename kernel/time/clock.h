/* The clock: nanoseconds since boot, worked out from one counter. This is the kernel's side of it.
 * <timer18/clock.h> has clock_ns and the deadlines. */
#ifndef KERNEL_TIME_CLOCK_H
#define KERNEL_TIME_CLOCK_H

#include "drivers/counter.h"

#include <timer18/clock.h>

/* Moves the clock onto `counter`, and sets it to `now_ns`, which must not lie before the clock's
 * last reading. The clock cannot be read before the first call. Call with interrupts off. Uses
 * floating point. */
void clock_use(const struct counter *counter, uint64_t now_ns);
const struct counter *clock_counter(void);

/* Takes a new snapshot, and returns the time. Each tick calls this, so that the counter cannot wrap
 * unseen. Call with interrupts off. */
uint64_t clock_update(void);

/* Tells the clock how often clock_update will be called. */
void clock_expect_updates(uint32_t period_ns);

/* Names the function that is called, with interrupts off, if the counter seems to stand still. */
void clock_on_standstill(void (*listener)(void));

/* Like clock_ns, but never calls that function. A driver can be in the middle of programming its
 * chip, and the function might program the same chip. Call with interrupts off. */
uint64_t clock_ns_for_driver(void);

/* Like deadline_after, for a caller that has just read the clock. */
uint64_t deadline_from(uint64_t now_ns, uint64_t ns);

/* Waits without halting. */
void clock_spin_until(uint64_t deadline);

/* Returns how long one read of the clock takes on this PC. This is the kernel's measure of the
 * CPU's speed. It is measured when the clock is moved onto a counter. */
uint32_t clock_read_cost_ns(void);

#endif
