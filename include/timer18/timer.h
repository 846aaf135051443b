/* Callbacks at a time of your choice. Nothing else of your program runs meanwhile, so keep them
 * short. With your IRQ0 handler they get at most 15/16 of the time that the tick leaves. Beyond
 * that, they are called late. */
#ifndef TIMER18_TIMER_H
#define TIMER18_TIMER_H

#include <stdint.h>

#define TIMER_LIMIT 16

typedef void timer_callback(void *context);

/* Calls `callback` once, `ns` from now: never early, and up to a tick late on a PC with no APIC.
 * A variable that the callback shares with the rest of the program must be volatile.
 * Returns the timer's id, or 0 when TIMER_LIMIT timers are already waiting. */
int timer_after(uint64_t ns, timer_callback *callback, void *context);

/* Calls `callback` every `ns`, with no drift. Up to 64 late calls are made up for, unless a call
 * takes longer than `ns`. Returns as timer_after does; also 0 if `ns` is 0. */
int timer_every(uint64_t ns, timer_callback *callback, void *context);

/* Stops a timer. An id that is 0, finished or already cancelled is ignored. */
void timer_cancel(int id);

#endif
