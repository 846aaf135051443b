#include "drivers/chips.h"

#include <stddef.h>

#define COUNTER_ADDRESS(name) &name##_counter,
#define TIMER_ADDRESS(name)   &name##_timer,

struct counter *const counters[] = {COUNTER_LIST(COUNTER_ADDRESS)};
struct timer *const timers[] = {TIMER_LIST(TIMER_ADDRESS)};

void chips_detect(void)
{
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (counters[i]->detect)
            counters[i]->detect();
    for (int i = 0; i < TIMER_COUNT; i++)
        if (timers[i]->detect)
            timers[i]->detect();
}

struct counter *chips_best_counter(int (*rank)(const struct counter *))
{
    struct counter *best = NULL;
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (rank(counters[i]) > (best ? rank(best) : 0))
            best = counters[i];
    return best;
}

struct timer *chips_best_timer(int (*rank)(const struct timer *))
{
    struct timer *best = NULL;
    for (int i = 0; i < TIMER_COUNT; i++)
        if (rank(timers[i]) > (best ? rank(best) : 0))
            best = timers[i];
    return best;
}
