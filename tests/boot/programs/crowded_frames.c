/* Shows frames for two seconds, beside a callback that asks for far more than the whole CPU. The
 * option delay= is the length of each call. */
#include "truth.h"

#include <timer18/pacer.h>
#include <timer18/run.h>
#include <timer18/timer.h>

static void work(void *unused)
{
    spin((int64_t)run_delay_ns());
    (void)unused;
}

int app_main(void)
{
    pacer_set_pacing(PACING_RETRACE);
    int id = timer_every(300 * NS_PER_US, work, 0);
    int64_t longest_ns = 0;
    for (int64_t end_ns = true_ns() + 2 * (int64_t)NS_PER_SECOND; true_ns() < end_ns;) {
        int64_t start_ns = true_ns();
        pacer_show();
        int64_t took_ns = true_ns() - start_ns;
        longest_ns = took_ns > longest_ns ? took_ns : longest_ns;
    }
    timer_cancel(id);
    report("shown longest_ms=%lld", longest_ns / (int64_t)NS_PER_MS);
    return 0;
}
