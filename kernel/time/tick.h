/* The tick: the periodic IRQ0, its count, and the 18.2 Hz count that Clock is made of. */
#ifndef KERNEL_TIME_TICK_H
#define KERNEL_TIME_TICK_H

#include "drivers/pic.h"
#include "drivers/pit.h"
#include "drivers/timer.h"
#include "kernel/time/tick_schedule.h"

#include <timer18/clock.h>

#define IRQ0_VECTOR (PIC_FIRST_VECTOR + PIT_IRQ)

/* Only tick.c writes this, except that the self-test clears longest_interval_ns. Turn interrupts
 * off to read more than one word of it. */
extern struct tick_state {
    struct timer *source;      /* the chip that gives the tick */
    const struct timer *timer; /* the same chip, or alarm_timer if that chip is a one-shot timer */
    uint32_t divisor;          /* the timer's counts in one tick */
    uint64_t irqs;             /* interrupts taken */
    uint32_t unsteady_irqs;    /* interrupts that did not come one period after another */
    uint64_t longest_interval_ns; /* the longest gap before an unsteady interrupt */
    uint64_t count;               /* ticks counted: those taken and those lost */
    uint64_t lost;                /* ticks that were counted although their interrupt never came */
    uint64_t started_ns;          /* when the timer was last started, or its rate changed */
    uint64_t arrived_ns;          /* the time of the last interrupt, or of the last start */

    /* A "slow tick" is a tick as the BIOS made it. There are 18.2 in a second. */
    uint32_t slow_count;
    uint64_t next_slow_ns; /* when the next slow tick begins */

    struct tick_schedule schedule;
} tick;

/* The IRQ0 handler. It runs with interrupts off, and must not use floating point. */
void tick_interrupt(void);

/* Brings the 18.2 Hz count up to date. Each tick does this. Call with interrupts off. */
void tick_count_slow_ticks(uint64_t now_ns);

/* Returns the time at which the last counted tick was due. Call with interrupts off. */
uint64_t tick_last_due_ns(void);

/* Names the one function that is called, with interrupts off, whenever the 18.2 Hz count moves. */
void tick_on_slow_tick(void (*listener)(void));

/* Call with interrupts off, right after starting `timer` with a period of `divisor` counts. */
void tick_restart(struct timer *source, const struct timer *timer, uint32_t divisor);

/* Returns the rate that is really set. */
double tick_hz(void);

#endif
