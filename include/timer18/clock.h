/* Time finer than a timer18 tick. */
#ifndef TIMER18_CLOCK_H
#define TIMER18_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_US     UINT64_C(1000)
#define NS_PER_MS     UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

/* Nanoseconds since the clock started. Never steps back. Safe in a handler. */
uint64_t clock_ns(void);

/* The moment `ns` from now, and whether such a moment has come. Safe in a handler. */
uint64_t deadline_after(uint64_t ns);
bool deadline_passed(uint64_t deadline);

/* Waits `ns`, with the CPU halted for as much of it as this PC's timers allow. */
void clock_sleep(uint64_t ns);

/* Fine time, way 1: a faster tick. Takes 18.2 to 20000 Hz and returns the nearest rate that this
 * PC can make and keep up with, or 0 for a rate outside that range. No clock steps. */
double tick_set_hz(double hz);

/* Ticks so far, at whatever rates they ran. Includes lost ticks that were made up. */
uint64_t tick_count(void);

/* Fine time, way 2: the PIT's latched count, extended upward to 64 bits.
 * One count is 838.095 ns. Always 0 if no PIT was found at boot. */
uint64_t clock_pit_counts(void);

/* Fine time, way 3: rdtsc, and its calibrated rate. Both are 0 with no TSC. */
uint64_t clock_tsc(void);
uint64_t clock_tsc_hz(void);

#endif
