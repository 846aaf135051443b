#include "kernel/time/alarm_timer.h"

#include "kernel/cpu/interrupts.h"
#include "kernel/time/alarm.h"
#include "kernel/time/tick.h"

irq_handler *alarm_timer_handler = tick_interrupt;
static uint32_t period_ns;

/* Like a real timer, this one skips the periods that have already passed. */
static void ring(struct alarm *alarm)
{
    uint64_t next_ns = alarm->due_ns + period_ns;
    if (next_ns <= deferred.since_ns)
        next_ns += ((deferred.since_ns - next_ns) / period_ns + 1) * period_ns;
    alarm_set(alarm, next_ns);
    alarm_timer_handler();
}

static struct alarm next_tick = {.ring = ring};

static bool start(uint32_t ns)
{
    period_ns = ns;
    alarm_set(&next_tick, deadline_after(period_ns));
    return true;
}

static void stop(void)
{
    alarm_cancel(&next_tick);
}

static uint32_t read_phase(void)
{
    return (uint32_t)(clock_ns() + period_ns - next_tick.due_ns);
}

static void acknowledge(void)
{
    /* The handler of the one-shot timer has already sent the EOI. */
}

const struct timer alarm_timer = {
    .hz = NS_PER_SECOND,
    .start = start,
    .stop = stop,
    .read_phase = read_phase,
    .acknowledge = acknowledge,
};
