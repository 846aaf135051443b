/* Changes the tick's rate as often as it can for a second, beside an empty callback of 1 ms. Each
 * change writes a record, so the serial port interrupts too. With delay=1 each change is made
 * inside irq_hold. */
#include "truth.h"

#include <timer18/run.h>
#include <timer18/timer.h>

static volatile int calls;

static void count(void *unused)
{
    calls++;
    (void)unused;
}

int app_main(void)
{
    report_clocks("before");
    int id = timer_every(NS_PER_MS, count, 0);
    int64_t end_ns = true_ns() + (int64_t)NS_PER_SECOND;
    for (int i = 0; true_ns() < end_ns; i++) {
        bool was_on = run_delay_ns() && irq_hold();
        tick_set_hz(i % 2 ? 50 : 20000);
        irq_release(was_on);
    }
    timer_cancel(id);
    tick_set_hz(1000);
    clock_sleep(100 * NS_PER_MS);
    report_clocks("after");
    report("callback calls=%d", calls);
    return 0;
}
