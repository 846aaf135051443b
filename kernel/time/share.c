#include "kernel/time/share.h"

#include "kernel/cpu/interrupts.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"

#include <timer18/clock.h>

#define HANDLERS_PARTS 15 /* for each part that the main program gets */

#define LONG_STRETCH_NS (15 * NS_PER_MS)
#define LONGEST_REST_NS NS_PER_SECOND /* A stall during a call looks like a very long call. */

/* The first few stretches after a sleep's deadline are short, so that the sleeper can go on. */
#define SHORT_STRETCH_NS NS_PER_MS
#define SHORT_STRETCHES  2

/* The shortest rest is this many times tick_cost_ns(), so a slow PC gets a longer rest. Interrupts
 * cost more than usual while calls are waiting. They could use up most of a shorter rest, and the
 * main program might not even leave its sleep. */
#define SHORTEST_REST_TICKS UINT64_C(18)

/* Another device's interrupt takes at most this many times tick_cost_ns(). */
#define DEVICE_TICKS UINT64_C(3)

static struct share {
    uint64_t unpaid_ns; /* of the handlers' time */
    uint64_t calls_began_ns, measured_until_ns, rest_end_ns, sleeper_ns;
    uint32_t interrupts, ticks, late_ticks; /* the counts at the end of the last call */
    int short_stretches_left;
} share;

volatile bool share_has_sleeper;

uint64_t share_rest_end_ns(void)
{
    return share.rest_end_ns;
}

static uint64_t shortest_rest_ns(void)
{
    return SHORTEST_REST_TICKS * tick_cost_ns();
}

/* A sleep may be overdue because a stall or a busy device used up the handlers' rest. The handlers
 * then rest again, so that the sleep can end. This stops after one second, because a handler may
 * have jumped out of the sleep. */
bool share_allows_calls(uint64_t now_ns)
{
    uint64_t overdue_ns = now_ns - MIN(now_ns, share.sleeper_ns);
    bool calls_held_it_up = share_has_sleeper && share.measured_until_ns > share.sleeper_ns;
    if (now_ns >= share.rest_end_ns && calls_held_it_up && overdue_ns > SHORT_STRETCH_NS &&
        overdue_ns < LONGEST_REST_NS)
        share.rest_end_ns = clock_ns() + shortest_rest_ns();
    return now_ns >= share.rest_end_ns;
}

/* Returns the longest time that the interrupts since the last call can have taken. A late tick may
 * also have deferred work, and so may another device's interrupt. Leaving the last interrupt and
 * entering this interrupt take at most as long as two tick handlers.
 *
 * A handler can cause other devices' interrupts, as when it writes a record. But those take no
 * longer than the handler took to cause them. Any more are the main program's own. */
static uint64_t cost_of_interrupts_ns(void)
{
    uint32_t all = interrupts_taken - share.interrupts, ticks = (uint32_t)tick.irqs - share.ticks;
    uint32_t late_ticks = tick.unsteady_irqs - share.late_ticks;
    uint32_t others = all - MIN(all, ticks + 1);
    uint64_t last_calls_ns = share.measured_until_ns - share.calls_began_ns;
    return (1 + (uint64_t)MAX(ticks, 1) + late_ticks) * tick_cost_ns() +
           MIN(DEVICE_TICKS * others * tick_cost_ns(), last_calls_ns);
}

/* The main program has had the gap since the last call, less the interrupts in that gap. */
void share_begin_calls(uint64_t interrupt_ns)
{
    uint64_t gap_ns = interrupt_ns - MIN(share.measured_until_ns, interrupt_ns);
    uint64_t programs_ns = gap_ns - MIN(gap_ns, cost_of_interrupts_ns());
    share.unpaid_ns += programs_ns ? 2 * (uint64_t)tick_cost_ns() : MIN(gap_ns, SHORT_STRETCH_NS);
    share.unpaid_ns -= MIN(share.unpaid_ns, programs_ns * HANDLERS_PARTS);
    share.measured_until_ns += gap_ns;
    share.calls_began_ns = interrupt_ns;
}

uint64_t share_calls_began_ns(void)
{
    return share.calls_began_ns;
}

bool share_end_call(uint64_t now_ns)
{
    bool holds_up_sleeper = share.short_stretches_left && now_ns > share.sleeper_ns;
    share.unpaid_ns += now_ns - share.measured_until_ns;
    share.measured_until_ns = now_ns;
    share.interrupts = interrupts_taken;
    share.ticks = (uint32_t)tick.irqs;
    share.late_ticks = tick.unsteady_irqs;
    if (share.unpaid_ns < (holds_up_sleeper ? SHORT_STRETCH_NS : LONG_STRETCH_NS))
        return true;
    share.short_stretches_left -= holds_up_sleeper && !share_has_sleeper;
    share.unpaid_ns = MIN(share.unpaid_ns, LONGEST_REST_NS * HANDLERS_PARTS);
    uint64_t rest_ns = MAX(share.unpaid_ns / HANDLERS_PARTS, shortest_rest_ns());
    share.rest_end_ns = now_ns + rest_ns;
    return false;
}

/* Handlers can cause many rounds of the watchdog, so this time counts as theirs. */
void share_add_kernels_time(uint64_t ns)
{
    share.unpaid_ns += ns;
    share.rest_end_ns += ns;
    share.measured_until_ns += ns;
}

void share_expect_sleeper(uint64_t deadline)
{
    share.sleeper_ns = deadline;
    share_has_sleeper = true;
    share.short_stretches_left = SHORT_STRETCHES;
}

void share_forget(void)
{
    share = (struct share){0};
}
