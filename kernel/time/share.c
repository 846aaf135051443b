#include "kernel/time/share.h"

#include "kernel/lib/numbers.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"

#include <timer18/clock.h>

#define HANDLERS_PARTS 15 /* for each part that the main program gets */

#define LONG_STRETCH_NS (15 * NS_PER_MS)
#define LONGEST_REST_NS NS_PER_SECOND /* A stall during a call looks like a very long call. */

/* The first few stretches after a sleep's deadline are short, so that the sleeper can go on. One
 * would be enough, but a stall may use up the rest that follows it. */
#define SHORT_STRETCH_NS NS_PER_MS
#define SHORT_STRETCHES  3

/* A shorter rest may not let the main program leave its sleep. This is counted in ticks' costs, so
 * it follows the speed of the PC. */
#define SHORTEST_REST_TICKS UINT64_C(18)

static struct share {
    uint64_t unpaid_ns; /* of the handlers' time */
    uint64_t calls_began_ns, measured_until_ns, rest_end_ns, sleeper_ns;
    uint64_t tick_irqs; /* at the end of the last call */
    uint32_t unsteady_irqs;
    int short_stretches_left;
} share;

uint64_t share_rest_end_ns(void)
{
    return share.rest_end_ns;
}

/* The main program has had the gap since the last call, less the interrupts in that gap. Those are
 * the ticks, the way out of the last interrupt, and the way into this one. */
void share_begin_calls(uint64_t interrupt_ns)
{
    uint64_t gap_ns = interrupt_ns - MIN(share.measured_until_ns, interrupt_ns);
    uint64_t interrupts = 1 + MAX(tick.irqs - share.tick_irqs, 1);
    interrupts += tick.unsteady_irqs - share.unsteady_irqs; /* A late tick costs up to double. */
    uint64_t programs_ns = gap_ns - MIN(gap_ns, interrupts * tick_cost_ns());
    share.unpaid_ns += MIN(gap_ns, 2 * (uint64_t)tick_cost_ns());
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
    share.tick_irqs = tick.irqs;
    share.unsteady_irqs = tick.unsteady_irqs;
    if (share.unpaid_ns < (holds_up_sleeper ? SHORT_STRETCH_NS : LONG_STRETCH_NS))
        return true;
    share.short_stretches_left -= holds_up_sleeper;
    share.unpaid_ns = MIN(share.unpaid_ns, LONGEST_REST_NS * HANDLERS_PARTS);
    uint64_t rest_ns = MAX(share.unpaid_ns / HANDLERS_PARTS, SHORTEST_REST_TICKS * tick_cost_ns());
    share.rest_end_ns = now_ns + rest_ns;
    return false;
}

void share_extend_rest(uint64_t ns)
{
    share.rest_end_ns += ns;
    share.measured_until_ns += ns;
}

void share_expect_sleeper(uint64_t deadline)
{
    share.sleeper_ns = deadline;
    share.short_stretches_left = SHORT_STRETCHES;
}

void share_forget(void)
{
    share = (struct share){0};
}
