/* Lab calibration: calibrating the TSC (lesson 7).         Check it with: make lab N=calibration
 *
 * rdtsc() counts the CPU's cycles, but nothing says how many make a second. Measure that against
 * `reference`: its read() counts up reference->hz times a second, and after reference->mask goes
 * back to 0. It may be the PIT (16 bits), the PM timer or the HPET. You have no other clock.
 *
 * Within 200 ms, return a struct calibration with:
 *   hz         the TSC's rate, to within 50 ppm; 0 if the reference does not count at all.
 *              Only in that case may you take longer: up to 3 billion cycles.
 *   error_ppm  how far off that could be, at most 100. Each end of your measurement is unsure
 *              by one count, and by the time that a read() takes, which on the HPET is many counts.
 *   took_us    how long you measured
 *   reference  the reference's name
 * You may use reference->sample() too. Two points and a worst-case bound are enough.
 * The TSC may run at 400 MHz or at 4 GHz, and a fast CPU reads the same count many times.
 * The caller may have interrupts on or off: leave them so. */
#include "labs/addons/calibration.h"

struct calibration calibrate_tsc(const struct counter *reference)
{
    /* Your code goes here. */
    return (struct calibration){.reference = reference->name};
}
