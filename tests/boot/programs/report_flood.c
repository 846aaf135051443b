/* A callback writes records as fast as it can, so the serial port interrupts all the time. */
#include "truth.h"

#include <timer18/timer.h>

static void write_record(void *unused)
{
    (void)unused;
    report("flood text=%0400d", 0);
}

int app_main(void)
{
    int timer = timer_every(300 * NS_PER_US, write_record, 0);
    int64_t worst_ns = 0;
    for (int i = 0; i < 10; i++) {
        int64_t due_ns = true_ns() + 5 * NS_PER_MS;
        clock_sleep(5 * NS_PER_MS);
        int64_t late_ns = true_ns() - due_ns;
        worst_ns = late_ns > worst_ns ? late_ns : worst_ns;
    }
    timer_cancel(timer);
    report("slept worst_late_us=%lld", worst_ns / 1000);
    return 0;
}
