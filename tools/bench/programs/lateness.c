/* How late clock_sleep returns, and timer_after calls back while the CPU is halted. Then how
 * late clock_sleep returns while callbacks ask for more than the whole CPU. */
#include "lateness.h"

#include <timer18.h>
#include <timer18/clock.h>
#include <timer18/irq.h>
#include <timer18/report.h>
#include <timer18/timer.h>

/* Under overload, a callback asks for 120% of the CPU's time. */
#define OVERLOAD_PERIOD_NS (100 * NS_PER_US)
#define OVERLOAD_WORK_NS   (120 * NS_PER_US)

static int32_t late_ns[WAITS];
static volatile int64_t called_ns;

static void note_time(void *unused)
{
    called_ns = true_ns();
    (void)unused;
}

static void work_too_long(void *unused)
{
    int64_t end_ns = true_ns() + (int64_t)OVERLOAD_WORK_NS;
    while (true_ns() < end_ns) {
    }
    (void)unused;
}

static void report_cost_of_a_read(void)
{
    bool was_on = irq_hold();
    int64_t start = true_ns();
    int64_t empty = true_ns() - start;
    start = true_ns();
    clock_ns();
    int64_t full = true_ns() - start;
    irq_release(was_on);
    report("read ns=%d", (int)(full - empty));
}

static void measure_sleeps(const char *name)
{
    for (int i = 0; i < WAITS; i++) {
        uint32_t wait_ns = next_wait_ns();
        int64_t due_ns = true_ns() + wait_ns;
        clock_sleep(wait_ns);
        insert_sorted(late_ns, i, (int32_t)(true_ns() - due_ns));
    }
    report(LATENESS_RECORD, name, LATENESS_OF(late_ns));
}

static void measure_callbacks(void)
{
    for (int i = 0; i < WAITS; i++) {
        uint32_t wait_ns = next_wait_ns();
        called_ns = 0;
        int64_t due_ns = true_ns() + wait_ns;
        timer_after(wait_ns, note_time, 0);
        while (!called_ns)
            __asm__ volatile("hlt");
        insert_sorted(late_ns, i, (int32_t)(called_ns - due_ns));
    }
    report(LATENESS_RECORD, "timer_after", LATENESS_OF(late_ns));
}

int app_main(void)
{
    measure_sleeps("clock_sleep");
    measure_callbacks();
    report_cost_of_a_read();

    int overload = timer_every(OVERLOAD_PERIOD_NS, work_too_long, 0);
    measure_sleeps("overloaded_sleep");
    timer_cancel(overload);
    return 0;
}
