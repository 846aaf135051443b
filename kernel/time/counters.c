#include "kernel/time/counters.h"

#include "kernel/cpu/program_call.h"
#include "kernel/time/clock.h"
#include "kernel/time/timeline.h"

#include <stddef.h>

/* Some counters, such as the PIT's, need a second clock to count their periods. That is normally
 * the kernel's clock. But if the kernel's clock reads such a counter, this helper counts the
 * periods. */
static struct timeline helper;

static int rank_for_clock(const struct counter *counter)
{
    return counter_is_sound(counter) ? 1 + counter->quality : counter->hz > 0;
}

static int rank_as_helper(const struct counter *counter)
{
    return counter_is_sound(counter) && !counter->set_second_clock ? counter->quality : 0;
}

struct counter *counters_best(void)
{
    return chips_best_counter(rank_for_clock);
}

static uint64_t read_helper(void)
{
    return timeline_read(&helper);
}

bool counters_can_see_lost_ticks(void)
{
    return chips_best_counter(rank_as_helper) != NULL;
}

void counters_choose(const struct counter *wanted, uint64_t now_ns)
{
    const struct counter *chosen = wanted && counter_is_sound(wanted) ? wanted : counters_best();
    if (chosen->set_second_clock) {
        const struct counter *other = chips_best_counter(rank_as_helper);
        if (other)
            timeline_start(&helper, other, 0);
        chosen->set_second_clock(other ? read_helper : NULL);
    }
    clock_use(chosen, now_ns);
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (counters[i] != chosen && counters[i]->set_second_clock)
            counters[i]->set_second_clock(clock_ns_for_driver);

    /* Every counter but the TSC wraps. If there is no TSC to count the wraps, the tick must. */
    program_calls_let_tick_in(!counter_is_sound(&tsc_counter));
}
