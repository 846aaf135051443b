/* Lab slowticks: 18.2 Hz from a faster tick (lesson 5).      Check it with: make lab N=slowticks
 *
 * However fast IRQ0 runs, Clock must go on counting 18.2 ticks a second. So each interrupt hands
 * over the `length` of time that has passed, in units of which SLOW_TICK_LENGTH make one slow tick.
 *
 * Add every slow tick that is now complete to slow->count, and keep what is left over in
 * slow->remainder. After lost interrupts, `length` can be several slow ticks long.
 * This runs inside the handler, which has not saved the FPU's registers: use no floating point.
 * The struct is in labs/addons/slowticks.h. */
#include "labs/addons/slowticks.h"

void slow_ticks_add(struct slow_ticks *slow, uint64_t length)
{
    /* Your code goes here. */
    (void)slow;
    (void)length;
}
