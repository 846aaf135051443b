/* Shows frames beside a callback of 4 ms that comes nearly at the refresh rate. The callback starts
 * at several moments of the refresh. At some of them it hides the retrace in every frame. */
#include "truth.h"

#include <timer18/pacer.h>
#include <timer18/timer.h>

static void play(void *unused)
{
    spin(4 * NS_PER_MS);
    (void)unused;
}

int app_main(void)
{
    int64_t longest_ns = 0;
    for (int delay_ms = 0; delay_ms < 14; delay_ms += 2) {
        pacer_show();
        clock_sleep(delay_ms * NS_PER_MS);
        int id = timer_every(NS_PER_SECOND / 70, play, 0);
        for (int frames = 0; frames < 30; frames++) {
            int64_t start_ns = true_ns();
            pacer_show();
            int64_t took_ns = true_ns() - start_ns;
            longest_ns = took_ns > longest_ns ? took_ns : longest_ns;
        }
        timer_cancel(id);
    }
    report("shown longest_ms=%lld", longest_ns / (int64_t)NS_PER_MS);
    return 0;
}
