/* The main loop writes records as fast as it can for a second, beside an empty callback of 1 ms. */
#include "truth.h"

#include <timer18/timer.h>

static volatile int calls;

static void count(void *unused)
{
    calls++;
    (void)unused;
}

int app_main(void)
{
    int id = timer_every(NS_PER_MS, count, 0);
    int64_t end_ns = true_ns() + (int64_t)NS_PER_SECOND;
    for (int points = 0; true_ns() < end_ns; points++)
        report("score points=%d", points);
    timer_cancel(id);
    report("callback calls=%d", calls);
    return 0;
}
