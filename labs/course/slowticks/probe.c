/* Lab slowticks: made-up runs of ticks, under the rules of a handler. */
#include "labs/addons/slowticks.h"
#include "labs/course/probe_call.h"

enum { FAST_TICKS, WHOLE_TICKS, LOST_TICKS, LONG_RUN };

#define TICK_1000_HZ (1193ULL * LENGTH_PER_PIT_CLOCK)
#define HPET_TICK    (TICK_1000_HZ + 11916) /* exactly 1 ms */

static void add(struct slow_ticks start, unsigned calls, uint64_t length)
{
    static struct {
        struct fence before;
        struct slow_ticks slow;
        struct fence after;
    } fenced;
    fence_build(&fenced.before);
    fence_build(&fenced.after);
    fenced.slow = start;

    call_begin(false);
    probe_forbid_floating_point(true);
    for (unsigned i = 0; i < calls; i++)
        slow_ticks_add(&fenced.slow, length);
    probe_forbid_floating_point(false);
    call_end();
    OBSERVE("added old_count=%u old_remainder=%u calls=%u length=%llu count=%u remainder=%u "
            "fenced=%u",
            start.count, start.remainder, calls, length, fenced.slow.count, fenced.slow.remainder,
            fence_stands(&fenced.before) && fence_stands(&fenced.after));
}

void probe_main(void)
{
    const struct slow_ticks zero = {0};
    call_prepare();
    add(zero, 2, TICK_1000_HZ);
    add(zero, 2, TICK_1000_HZ);
    add(zero, 56, TICK_1000_HZ);
    if (probe_wants(WHOLE_TICKS)) {
        add(zero, 4, SLOW_TICK_LENGTH / 4);
        add(zero, 3, SLOW_TICK_LENGTH);
        add(zero, 1, SLOW_TICK_LENGTH - 1);
        add((struct slow_ticks){5, 1000}, 2, 0);
    }
    if (probe_wants(LOST_TICKS)) {
        add(zero, 3, 5 * SLOW_TICK_LENGTH + SLOW_TICK_LENGTH / 2);
        add((struct slow_ticks){7, UINT32_MAX}, 1, 70000 * SLOW_TICK_LENGTH + 1);
    }
    if (probe_wants(LONG_RUN)) {
        add(zero, 100000, TICK_1000_HZ);
        add(zero, 1000, HPET_TICK + 1);
        add((struct slow_ticks){UINT16_MAX - 2, 0}, 300, TICK_1000_HZ);
        add((struct slow_ticks){1573040 - 2, 0}, 300, TICK_1000_HZ);
        add((struct slow_ticks){UINT32_MAX - 2, 0}, 300, TICK_1000_HZ);
    }
}
