/* Lab retrace: waiting for the retrace (lesson 8).             Check it with: make lab N=retrace
 *
 * vga_in_retrace() is true while the beam flies back to the top: a short pulse, 70 times a second.
 *
 * Return true as soon as a retrace begins. One that is already under way does not count, for it may
 * be about to end. Return false as soon as deadline_passed(deadline): on some PCs the bit is stuck.
 *
 * One wait may be split over several calls. `*seen_low` is false before the first of them; keep
 * in it whether the bit has been seen low, so that the next call can carry on from there.
 *
 * The caller may have interrupts on or off: leave them so. */
#include "labs/addons/retrace.h"

bool retrace_wait(bool *seen_low, uint64_t deadline)
{
    /* Your code goes here. */
    (void)seen_low;
    (void)deadline;
    return false;
}
