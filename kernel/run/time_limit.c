#include "kernel/run/time_limit.h"

#include "kernel/lib/numbers.h"
#include "kernel/pacing/fade.h"

#include <timer18/clock.h>
#include <timer18/run.h>

static uint64_t start_ns, limit_ns;

void time_limit_start(double seconds)
{
    fades_forget();
    start_ns = clock_ns();
    limit_ns = seconds ? (uint64_t)nearest(seconds * NS_PER_SECOND) : UINT64_MAX;
}

bool run_time_is_up(void)
{
    return time_outside_fades_ns() - start_ns >= limit_ns;
}
