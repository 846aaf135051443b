/* Compares clock_ns with the truth at three tick rates: in a tight loop, in handlers, and after
 * sleeps in which nobody reads it. */
#include "truth.h"

#include <timer18/pacer.h>
#include <timer18/timer.h>

static struct {
    uint64_t last_ns;
    int64_t most_ahead, most_behind;
    int reads, handler_reads, steps_back;
} seen;

static void look(void)
{
    bool was_on = irq_hold();
    int64_t before = true_ns();
    uint64_t ns = clock_ns();
    int64_t ahead = (int64_t)ns - true_ns(), behind = before - (int64_t)ns;
    if (!seen.reads || ahead > seen.most_ahead)
        seen.most_ahead = ahead;
    if (!seen.reads || behind > seen.most_behind)
        seen.most_behind = behind;
    seen.steps_back += ns < seen.last_ns;
    seen.last_ns = ns;
    seen.reads++;
    irq_release(was_on);
}

static void look_from_irq0(void)
{
    seen.handler_reads++;
    look();
}

static void look_from_timer(void *unused)
{
    (void)unused;
    look_from_irq0();
}

int app_main(void)
{
    static const double rates[] = {18.2, 1000, 20000};
    for (int i = 0; i < COUNT_OF(rates); i++) {
        int64_t period_ns = NS_PER_SECOND / tick_set_hz(rates[i]);
        int64_t span_ns = 2 * period_ns + 20 * NS_PER_MS;
        seen = (typeof(seen)){.last_ns = seen.last_ns};

        for (int64_t end = true_ns() + span_ns; true_ns() < end;)
            look();
        clock_sleep(span_ns);
        look();
        irq_install(0, look_from_irq0);
        int timer = timer_every(2 * period_ns, look_from_timer, 0);
        for (int64_t end = true_ns() + span_ns; true_ns() < end;)
            look();
        timer_cancel(timer);
        irq_install(0, 0);

        report("steady hz=%.1f reads=%d handler_reads=%d steps_back=%d wander_ns=%lld", rates[i],
               seen.reads, seen.handler_reads, seen.steps_back, seen.most_ahead + seen.most_behind);
    }
    pacer_show(); /* its `second` record names the counter */
    return 0;
}
