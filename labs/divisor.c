/* Lab divisor: the PIT's divisor (lesson 3).                   Check it with: make lab N=divisor
 *
 * The PIT counts a clock of PIT_HZ, and raises IRQ0 once every `divisor` of them.
 *
 * Return the whole divisor that is nearest to the one that would give `hz`. The chip can divide by
 * PIT_MIN_DIVISOR to PIT_MAX_DIVISOR; for a rate beyond its reach, return the nearer limit.
 * `hz` is above 0, and need not be whole. There is no <math.h> in a kernel. */
#include "labs/addons/divisor.h"

uint32_t pit_divisor_for(double hz)
{
    /* Your code goes here. */
    (void)hz;
    return 0;
}
