/* Only an interrupt ends a halt, so a sleeper sets an alarm. The sleeper wakes a little early and
 * spins for the rest of the time, because the way back from a handler takes time too. */
#include "kernel/time/sleep.h"

#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/alarm.h"
#include "kernel/time/callbacks.h"
#include "kernel/time/clock.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/share.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"
#include "kernel/time/watchdog.h"

/* The way from the alarm back to the sleeper takes at most this many times one_shot.latency_ns. */
#define LATENCIES_TO_RETURN 8

#define TICKS_TO_RETURN UINT64_C(4) /* The same for a tick, in units of its cost. */

/* The pacer wakes up to this long before its retrace, and polls for the rest of the time. */
#define LONGEST_POLL_NS (2 * NS_PER_MS)

static uint64_t halted_ns, last_deadline;

/* An overdue one-shot timer may have fallen silent. The watchdog needs seconds to be sure of that,
 * and meanwhile a sleeper must not wait for this timer. */
static bool interrupt_comes_before(uint64_t deadline, uint64_t now_ns)
{
    if (one_shot.is_punctual && !one_shot_is_overdue(now_ns))
        return true;
    uint64_t next_tick_ns = tick_last_due_ns() + tick.schedule.period_ns;
    return next_tick_ns + TICKS_TO_RETURN * tick_cost_ns() < deadline;
}

static void halt(uint64_t now_ns)
{
    halt_until_interrupt();
    /* The handlers have run by now, and their time does not count as halted. */
    uint64_t woke_ns = share_calls_began_ns() > now_ns ? share_calls_began_ns() : deferred.since_ns;
    halted_ns += (woke_ns > now_ns ? woke_ns : clock_ns()) - now_ns;
}

/* Interrupts are off from the loop's test to the halt. Otherwise the alarm could ring between the
 * two, and the halt would wait for an interrupt that has already come. */
static void halt_until_near(uint64_t deadline)
{
    static struct alarm wake = {.ring = alarm_do_nothing};
    last_deadline = deadline;
    share_expect_sleeper(deadline);
    uint64_t margin_ns = (uint64_t)LATENCIES_TO_RETURN * one_shot.latency_ns;
    if (clock_ns() + 2 * margin_ns < deadline)
        alarm_set(&wake, deadline - margin_ns);
    for (uint64_t now_ns; wake.is_set && (now_ns = clock_ns()) < deadline;) {
        bool may_halt = watchdog_allows_halt(now_ns);
        /* With no one-shot timer, calls that have had to wait would wait for the next tick. */
        bool has_work = !may_halt || (!one_shot.is_punctual && callbacks_are_behind());
        if (has_work && now_ns + TICKS_TO_RETURN * tick_cost_ns() < deadline)
            interrupts_stand_in(now_ns);
        else if (may_halt && interrupt_comes_before(deadline, now_ns))
            halt(now_ns);
        else
            break;
    }
    alarm_cancel(&wake);
    interrupts_on();
}

void sleep_until_near(uint64_t deadline)
{
    if (interrupts_off() & EFLAGS_INTERRUPTS_ON)
        halt_until_near(deadline);
    share_has_sleeper = false;
}

uint64_t sleep_deadline_ns(uint64_t now_ns)
{
    return last_deadline + LONGEST_POLL_NS > now_ns ? last_deadline : UINT64_MAX;
}

uint64_t sleep_halted_ns(void)
{
    return halted_ns;
}

void clock_sleep(uint64_t ns)
{
    uint32_t flags = interrupts_off(); /* No handler may run before it knows of this sleep. */
    uint64_t deadline = deadline_from(clock_ns(), ns);
    if (flags & EFLAGS_INTERRUPTS_ON)
        halt_until_near(deadline);
    clock_spin_until(deadline);
    share_has_sleeper = false;
}
