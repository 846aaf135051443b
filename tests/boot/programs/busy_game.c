/* A mixer uses 40% of the CPU for two seconds. The main loop is busy, and with delay=1 it also
 * sleeps for no time, again and again. */
#include "truth.h"

#include <timer18/run.h>
#include <timer18/timer.h>

static volatile int calls;

static void mix(void *unused)
{
    spin(2 * NS_PER_MS);
    calls++;
    (void)unused;
}

int app_main(void)
{
    int id = timer_every(5 * NS_PER_MS, mix, 0);
    for (int64_t end_ns = true_ns() + 2 * (int64_t)NS_PER_SECOND; true_ns() < end_ns;) {
        spin(100 * NS_PER_US);
        if (run_delay_ns())
            clock_sleep(0);
    }
    timer_cancel(id);
    report("callback calls=%d", calls);
    return 0;
}
