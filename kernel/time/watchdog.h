/* The watchdog compares the clock with every other chip, about 16 times a second. The watchdog
 * itself gives up only an RTC whose seconds have stopped. For any other fault, run/time_chips.c
 * asks for a vote. No load and no lost tick may alarm the watchdog, because a vote stops the
 * program for a while.
 *
 * The watchdog is not an alarm, because no alarm falls due on a clock that has stopped. Call these
 * functions with interrupts off. */
#ifndef KERNEL_TIME_WATCHDOG_H
#define KERNEL_TIME_WATCHDOG_H

#include "drivers/timer.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/time/heartbeat.h"

struct suspicion {
    const char *chip;    /* the name of a chip that is out of step with the clock, or NULL */
    struct timer *timer; /* Set if that chip is a timer. */
    const char *fault;   /* what is wrong with that timer, if the clock turns out to be right */
};

/* Forgets all that was seen. Call whenever the chips have been chosen. Uses floating point. */
void watchdog_start(void);

/* A round is overdue when the timers' waits since the last round add up to this much. */
#define OVERDUE_NS (4 * HEARTBEAT_NS)

static inline bool watchdog_is_overdue(void)
{
    return deferred.waited_ns >= OVERDUE_NS;
}

/* Each heartbeat makes a round due. */
static inline bool watchdog_is_due(void)
{
    return heartbeat.has_come || watchdog_is_overdue();
}

/* Makes one round of comparisons. */
struct suspicion watchdog_check(void);

/* Returns how far the clock was behind at the last round, by the chips that have no fault. */
uint64_t watchdog_lost_ns(void);

/* Returns how far the clock was behind every other counter. So one counter that has jumped ahead
 * does not count. */
uint64_t watchdog_lost_by_counters_ns(void);

/* Whether two timers are known to interrupt. With only one, a halt might never end. */
bool watchdog_allows_halt(uint64_t now_ns);

#endif
