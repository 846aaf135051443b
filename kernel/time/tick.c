/* What happens on every tick. An IRQ0 goes through cpu/stubs.asm and cpu/interrupts.c to
 * tick_interrupt, which counts the tick and moves the 18.2 Hz count on. timer18.c reads that count
 * and calls it Clock. */
#include "kernel/time/tick.h"

#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/clock.h"

/* A slow tick lasts 65,536 PIT clocks, and 21 PIT clocks last exactly 17,600 ns. */
#define NS_IN_21_SLOW_TICKS (UINT64_C(17600) * PIT_MAX_DIVISOR)

struct tick_state tick;
static void (*slow_tick_listener)(void);

/* The count is worked out from all the time that has passed, not added up from the ticks. So no
 * rounding, no lost tick and no change of rate can make it drift. */
inline void tick_count_slow_ticks(uint64_t now_ns)
{
    if (now_ns < tick.next_slow_ns)
        return;
    uint64_t slow_ticks = now_ns * 21 / NS_IN_21_SLOW_TICKS;
    tick.slow_count = (uint32_t)slow_ticks;
    tick.next_slow_ns = (slow_ticks + 1) * NS_IN_21_SLOW_TICKS / 21 + 1;
    if (slow_tick_listener)
        slow_tick_listener();
}

/* The 8259 remembers only one request, so ticks are lost while interrupts are off. A plain count of
 * interrupts would then run slow. So each interrupt asks the clock how many ticks are due. */
static void count_due_ticks(uint64_t now_ns)
{
    uint64_t interval_ns = now_ns - tick.arrived_ns;
    tick.arrived_ns = now_ns;
    if (tick_schedule_take_steady(&tick.schedule, interval_ns)) {
        tick.count++;
        return;
    }
    uint64_t due = tick_schedule_catch_up(&tick.schedule, interval_ns);
    tick.count += due;
    tick.unsteady_irqs++;
    tick.longest_interval_ns = MAX(tick.longest_interval_ns, interval_ns);
    if (due > 0)
        tick.lost += due - 1;
    else if (tick.lost > 0)
        tick.lost--; /* A tick that was counted as lost has come after all. */
}

void tick_interrupt(void)
{
    if (tick.timer->accept && !tick.timer->accept()) {
        tick.timer->acknowledge();
        return;
    }
    tick.irqs++;
    uint64_t now_ns = clock_update();
    count_due_ticks(now_ns);
    tick_count_slow_ticks(now_ns);
    interrupts_defer(now_ns, tick.schedule.period_ns); /* The alarms ring after this handler, */
    deferred.irq0_calls += deferred.has_irq0_handler;  /* and the program's handler is called. */
    tick.timer->acknowledge(); /* This is the EOI. Without it, this tick would be the last. */
}

uint64_t tick_last_due_ns(void)
{
    return tick.arrived_ns - tick.schedule.late_ns;
}

void tick_on_slow_tick(void (*listener)(void))
{
    slow_tick_listener = listener;
}

/* ---- Changing the rate ---- */

void tick_restart(struct timer *source, const struct timer *timer, uint32_t divisor)
{
    static double unfinished; /* The ticks that were cut short count too, as fractions. */
    uint64_t now_ns = clock_update();
    if (source == tick.source) {
        double ticks = (double)(int64_t)(now_ns - tick_last_due_ns()) / tick.schedule.period_ns;
        unfinished += ticks;
        uint64_t whole = (uint64_t)MAX(unfinished, 0);
        unfinished -= (double)whole;
        tick.count += whole;
        tick.lost += (uint64_t)MAX(ticks, 0); /* Only a whole period has lost its interrupt. */
    }
    tick.source = source;
    tick.timer = timer;
    tick.divisor = divisor;
    tick.started_ns = tick.arrived_ns = now_ns;
    tick.schedule.late_ns = 0;
    tick.schedule.period_ns = (uint32_t)nearest(divisor / timer->hz * NS_PER_SECOND);
    tick_count_slow_ticks(now_ns); /* The next tick may now be a whole period away. */
    clock_expect_updates(tick.schedule.period_ns);
}

double tick_hz(void)
{
    return tick.timer->hz / tick.divisor;
}

uint64_t tick_count(void)
{
    uint32_t flags = interrupts_off();
    uint64_t count = tick.count;
    interrupts_restore(flags);
    return count;
}
