/* The one-shot timer interrupts once, at a time on the clock. The alarms are built on it. */
#ifndef KERNEL_TIME_ONE_SHOT_H
#define KERNEL_TIME_ONE_SHOT_H

#include "drivers/timer.h"

/* Only one_shot.c writes this. */
extern struct one_shot {
    struct timer *timer; /* NULL if this PC has no one-shot timer that interrupts */
    bool is_punctual;    /* The timer can be relied on to end a halt in time. */
    bool is_running;     /* The timer is set, and has not interrupted yet. */
    uint32_t irqs;

    /* The programming latency: how long it takes to set the timer and to enter its handler, beyond
     * the wait itself. It is a few microseconds on a slow PC. */
    uint32_t latency_ns;
} one_shot;

/* Chooses the best one-shot timer, and measures it. Needs the clock. Call with interrupts off; the
 * function turns them on for a moment. */
void one_shot_start(void);

/* Call the other functions with interrupts off, and only if there is a timer. */

/* Makes the timer interrupt shortly before `due_ns`, or earlier. */
void one_shot_set(uint64_t due_ns);

/* Returns how early the timer is set. An alarm's handler may spin for this long. */
uint32_t one_shot_early_ns(void);

/* Compares how much of the present wait the timer and the clock have counted. A timer that is
 * behind by `forgiven_ns` is still in step. */
enum one_shot_pace { ONE_SHOT_SLOW, ONE_SHOT_IN_STEP, ONE_SHOT_FAST };
enum one_shot_pace one_shot_pace(uint32_t forgiven_ns);

/* Whether the timer's interrupt should have come long ago. */
bool one_shot_is_overdue(uint64_t now_ns);

#endif
