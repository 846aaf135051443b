/* An alarm is a deadline, and a function to call at that deadline. Everything in the kernel that
 * waits for a moment uses an alarm. */
#ifndef KERNEL_TIME_ALARM_H
#define KERNEL_TIME_ALARM_H

#include <timer18/clock.h>

/* The caller owns the alarm, and fills in only `ring`. It must stay in place while it is set. */
struct alarm {
    /* Runs with interrupts off, and never early. It must not use floating point unless it saves the
     * FPU. It may set or cancel any alarm, its own too. */
    void (*ring)(struct alarm *alarm);
    uint64_t due_ns;
    bool is_set;
    struct alarm *next;
};

/* A `ring` for an alarm that is only there to cause an interrupt. */
void alarm_do_nothing(struct alarm *alarm);

/* Sets an alarm, or moves an alarm that is already set. Both functions are safe in a handler. */
void alarm_set(struct alarm *alarm, uint64_t deadline);
void alarm_cancel(struct alarm *alarm);

/* Rings the alarms that are due, and keeps the one-shot timer running. Call with interrupts off. */
void alarms_ring(uint64_t now_ns);

/* Before this time no alarm is due. Most ticks need to look no further. */
extern uint64_t alarms_ring_from_ns;

/* Returns the earliest deadline, or UINT64_MAX if there is none. Slow work can use it to keep out
 * of the way. Call with interrupts off. */
uint64_t alarms_next_due_ns(void);

#endif
