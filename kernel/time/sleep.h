/* Waiting with the CPU halted. <timer18/clock.h> has clock_sleep. */
#ifndef KERNEL_TIME_SLEEP_H
#define KERNEL_TIME_SLEEP_H

#include <stdint.h>

/* Halts until shortly before `deadline`. That is a few microseconds before, or up to one tick
 * before on a PC with no punctual one-shot timer. With interrupts off, it returns at once. */
void sleep_until_near(uint64_t deadline);

/* Returns the deadline of the last sleep, or UINT64_MAX if that lies well before `now_ns`. Slow
 * work can use it to keep out of the way. Call with interrupts off. */
uint64_t sleep_deadline_ns(uint64_t now_ns);

/* Returns the time spent halted so far. */
uint64_t sleep_halted_ns(void);

#endif
