/* The list of all counters and the list of all timers. To add a chip, write its driver and add one
 * line here. The options clock= and tick=, the self-test and the screens all follow these lists. */
#ifndef DRIVERS_CHIPS_H
#define DRIVERS_CHIPS_H

#include "drivers/counter.h"
#include "drivers/timer.h"

/* Each list is a macro that applies another macro, EACH, to every name. So one list can give the
 * declarations, an array, and the words of a boot option. The order is the order on the screen. */

// clang-format off
#define COUNTER_LIST(EACH) \
    EACH(tsc)              \
    EACH(hpet)             \
    EACH(pmtimer)          \
    EACH(pit)

#define TIMER_LIST(EACH) \
    EACH(pit)            \
    EACH(hpet)           \
    EACH(lapic)
// clang-format on

/* The driver of the counter "tsc" defines tsc_counter, and that of the timer "pit" pit_timer. */
#define DECLARE_COUNTER(name) extern struct counter name##_counter;
#define DECLARE_TIMER(name)   extern struct timer name##_timer;
COUNTER_LIST(DECLARE_COUNTER)
TIMER_LIST(DECLARE_TIMER)

#define PLUS_ONE(name) +1 // NOLINT(bugprone-macro-parentheses): it is one term of a sum
enum { COUNTER_COUNT = COUNTER_LIST(PLUS_ONE), TIMER_COUNT = TIMER_LIST(PLUS_ONE) };

extern struct counter *const counters[COUNTER_COUNT];
extern struct timer *const timers[TIMER_COUNT];

/* Finds out which of these chips this PC has. Call after acpi_read, with interrupts off. */
void chips_detect(void);

/* Each returns the chip to which `rank` gives the highest number, or NULL if it gives 0 to all. */
struct counter *chips_best_counter(int (*rank)(const struct counter *));
struct timer *chips_best_timer(int (*rank)(const struct timer *));

#endif
