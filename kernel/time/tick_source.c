/* On nearly every PC the PIT gives the tick. The other timers are for PCs whose firmware has
 * switched the PIT off. */
#include "kernel/time/tick_source.h"

#include "drivers/chips.h"
#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "kernel/cpu/fpu.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/lib/numbers.h"
#include "kernel/report/report.h"
#include "kernel/time/alarm_timer.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/faults.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/tick.h"

/* On a slow PC, a fast tick could leave no time for anything else. So the rate is lowered until the
 * tick takes at most half of the CPU. The share is less than that here, because it is worked out
 * from a tick that has no deferred work. */
#define MOST_CPU_SHARE 0.4

/* Until it has been measured, a tick is assumed to take as long as this many reads of the clock,
 * and this many accesses to a chip. */
#define ASSUMED_CLOCK_READS 25
#define ASSUMED_ACCESSES    2
#define ACCESS_TRIES        3

/* A tick that seems to take more than this many times the assumed time was held up by a stall. On a
 * busy host that can happen to every tick that is timed. */
#define MOST_ASSUMED_COSTS 16

#define FIRST_HZ   1000
#define TEST_HZ    4000 /* A high rate keeps the test of the interrupts short. */
#define TEST_TICKS 3    /* One could be left by the firmware, and one be raised by the start. */
#define TEST_WAITS 100

/* Each start of the PIT loses a few microseconds. If the clock reads the PIT, new rates start this
 * far apart on average, so that the clock loses less than 0.1%. A few may start at once. */
#define START_GAP_NS   (10 * NS_PER_MS)
#define STARTS_AT_ONCE 8

/* Writing a record takes less than this many times tick_cost_ns(). */
#define RECORD_TICKS UINT64_C(64)

static uint32_t cost_ns, access_ns;
static double wanted_hz;
bool tick_has_new_rate;

uint32_t tick_cost_ns(void)
{
    return cost_ns;
}

uint32_t tick_port_access_ns(void)
{
    return access_ns;
}

/* No timer runs slower than the PIT can, so that hz=18.2 means the same on all of them. */
static uint32_t divisor_for(const struct timer *timer, double hz)
{
    hz = MIN(hz, MOST_CPU_SHARE * NS_PER_SECOND / cost_ns);
    return (uint32_t)nearest(timer->hz / MAX(hz, PIT_HZ / PIT_MAX_DIVISOR));
}

/* Makes `source` tick at `hz` or slower. A timer can fail to start if its period is short and the
 * CPU stalls, so lower rates are tried too. Returns false if the timer starts at no rate. */
static bool start(struct timer *source, double hz)
{
    const struct timer *timer = source->is_periodic ? source : &alarm_timer;
    for (; !timer->start(divisor_for(timer, hz)); hz /= 2) {
        if (hz < TICK_LOWEST_HZ) {
            fault_record(source->name, &source->fault, "does not start");
            return false;
        }
    }
    tick_restart(source, timer, divisor_for(timer, hz));
    return true;
}

/* ---- Choosing the timer ---- */

/* Lets a waiting interrupt in, and returns how long that took. */
static uint64_t let_interrupt_in(void)
{
    uint64_t start_ns = clock_ns();
    interrupts_on();
    clock_ns(); /* DOSBox misses an interrupt if interrupts are on for only a few instructions. */
    interrupts_off();
    return clock_ns() - start_ns;
}

/* A tick that comes late has more to do, and on a slow PC that makes the next tick late too. So the
 * cost that counts is that of a late tick. */
static void let_next_tick_be_late(void)
{
    uint32_t period_ns = tick.schedule.period_ns;
    clock_spin_until(tick.arrived_ns + period_ns + period_ns / STEADY_PARTS);
}

/* Waits for a few ticks, and measures what a tick costs. The CPU must not halt, because it would
 * never wake if no interrupt comes. There are many short waits in place of one long wait, so that
 * one stall of the CPU cannot use up all the time. */
static bool interrupts_arrive(struct timer *source)
{
    int arrived = 0;
    uint64_t quickest_ns = UINT32_MAX;
    for (int waits = 0; waits < TEST_WAITS && arrived < TEST_TICKS; waits++) {
        uint64_t deadline = deadline_after(MAX(NS_PER_MS, tick.schedule.period_ns / 8));
        do {
            uint64_t irqs_before = tick.irqs;
            uint64_t took_ns = let_interrupt_in();
            if (tick.irqs == irqs_before)
                continue;
            arrived += (int)(tick.irqs - irqs_before);
            if (arrived > 1) /* The first tick may belong to the old rate, and is not late. */
                quickest_ns = MIN(quickest_ns, took_ns);
            if (arrived < TEST_TICKS)
                let_next_tick_be_late();
        } while (arrived < TEST_TICKS && !deadline_passed(deadline));
    }
    if (arrived < TEST_TICKS) {
        report("silent source=%s irqs=%d", source->name, arrived);
        fault_record(source->name, &source->fault,
                     source->has_ticked ? "fell silent" : "never interrupts");
        return false;
    }
    source->has_ticked = true;
    /* The time that was measured includes two reads of the clock. */
    uint32_t read_ns = clock_read_cost_ns();
    uint64_t measured_ns = MAX(quickest_ns, 3 * (uint64_t)read_ns) - 2 * (uint64_t)read_ns;
    cost_ns = (uint32_t)MIN(measured_ns, MOST_ASSUMED_COSTS * (uint64_t)cost_ns);
    /* A tick that is made of an alarm costs more when it is not late: its handler comes early. */
    if (!source->is_periodic)
        cost_ns += one_shot_early_ns();
    return true;
}

void tick_reload_clocks_timer(void)
{
    for (int i = 0; i < TIMER_COUNT; i++) {
        if (timers[i]->counter != clock_counter() || !timers[i]->hz)
            continue;
        if (timers[i] == tick.timer)
            timers[i]->start(tick.divisor);
        else
            timers[i]->stop();
        /* The cost of a read is measured again, because the count may have stood still. */
        clock_use(clock_counter(), clock_ns());
    }
}

void tick_stop(void)
{
    if (tick.timer)
        tick.timer->stop();
    pic_enable(PIT_IRQ, false);
}

static bool try_timer(struct timer *source)
{
    tick_stop();
    access_ns = NS_PER_MS;
    for (int tries = 0; tries < ACCESS_TRIES; tries++) {
        uint64_t start_ns = clock_ns();
        pic_enable(PIT_IRQ, source->is_periodic); /* This shows how slow the bus is. */
        uint64_t took_ns = clock_ns() - start_ns;
        access_ns = (uint32_t)MIN(access_ns, took_ns);
    }
    cost_ns = ASSUMED_CLOCK_READS * clock_read_cost_ns() + ASSUMED_ACCESSES * access_ns;
    return start(source, TEST_HZ) && interrupts_arrive(source) && start(source, FIRST_HZ);
}

static const struct timer *wanted_timer;
static bool was_tried[TIMER_COUNT];

static bool *tried_flag_of(const struct timer *timer)
{
    int i = 0;
    while (timers[i] != timer)
        i++;
    return &was_tried[i];
}

/* A timer that has had a fault is the last resort, because a new start may mend it. A timer whose
 * crystal is at fault is of no use at all. A timer that would cut off a program's IRQ8 handler is a
 * last resort too. */
static int rank_for_tick(const struct timer *timer)
{
    if (!timer->hz || *tried_flag_of(timer) || (timer->counter && timer->counter->fault) ||
        (!timer->is_periodic && timer != one_shot.timer))
        return 0;
    if (timer->fault)
        return 1;
    if (timer == wanted_timer)
        return INT32_MAX;
    return timer->takes_irq8 && interrupts_has_program_handler(RTC_IRQ) ? 2 : 2 + timer->quality;
}

bool tick_start(const struct timer *wanted)
{
    uint32_t flags = interrupts_off();
    bool was_held = deferred.is_held;
    deferred.is_held = true;
    wanted_timer = wanted;
    for (int i = 0; i < TIMER_COUNT; i++)
        was_tried[i] = false;
    struct timer *source;
    while ((source = chips_best_timer(rank_for_tick)) && !try_timer(source))
        *tried_flag_of(source) = true;
    deferred.is_held = was_held;
    interrupts_restore(flags);
    return source != NULL;
}

/* ---- Changing the rate ---- */

static uint64_t changed_ns;  /* when a new rate was last started */
static uint64_t gaps_end_ns; /* The starts so far have used up their gaps by this time. */

static bool starts_are_too_many(uint64_t now_ns)
{
    return clock_counter()->set_second_clock &&
           gaps_end_ns > now_ns + STARTS_AT_ONCE * START_GAP_NS;
}

/* Each start begins a new period, so a timer that is started again and again never interrupts. That
 * is why a new rate may put the next interrupt off only once. */
static bool may_start_now(uint32_t divisor)
{
    uint64_t now_ns = clock_ns();
    if (starts_are_too_many(now_ns))
        return false;
    uint64_t period_ns = nearest(divisor / tick.timer->hz * NS_PER_SECOND);
    bool has_ticked = tick.arrived_ns != changed_ns;
    return has_ticked || now_ns + period_ns <= changed_ns + tick.schedule.period_ns;
}

/* If the timer does not start, the watchdog finds that the ticks have ceased. */
static void start_new_rate_or_wait(void)
{
    uint32_t divisor = divisor_for(tick.timer, wanted_hz);
    tick_has_new_rate = divisor != tick.divisor && !may_start_now(divisor);
    if (divisor == tick.divisor || tick_has_new_rate)
        return;
    start(tick.source, wanted_hz);
    changed_ns = tick.started_ns;
    if (clock_counter()->set_second_clock)
        gaps_end_ns = MAX(gaps_end_ns, changed_ns) + START_GAP_NS;
}

void tick_try_new_rate(void)
{
    if (starts_are_too_many(deferred.since_ns)) /* Most ticks find this, so it must be quick. */
        return;
    struct fpu_state state;
    fpu_save(&state);
    start_new_rate_or_wait();
    fpu_restore(&state);
}

double tick_set_rate(double hz)
{
    uint32_t flags = interrupts_off();
    wanted_hz = hz;
    start_new_rate_or_wait();
    hz = tick_has_new_rate ? tick.timer->hz / divisor_for(tick.timer, hz) : tick_hz();
    interrupts_restore(flags);
    return hz;
}

double tick_wanted_hz(void)
{
    return wanted_hz;
}

/* Waiting for a serial port that is behind would take too long in a handler. And if the PIT is the
 * only counter, the clock loses time when interrupts are off for longer than a tick. */
static bool has_time_for_record(void)
{
    bool may_lose_time = !(eflags() & EFLAGS_INTERRUPTS_ON) && !counters_can_see_lost_ticks() &&
                         tick.schedule.period_ns < RECORD_TICKS * cost_ns;
    return !report_is_behind() && !may_lose_time;
}

double tick_set_hz(double hz)
{
    static const struct timer *reported_source;
    static int64_t reported_microhertz;
    if (!(hz >= TICK_LOWEST_HZ && hz <= TICK_HIGHEST_HZ))
        return 0;
    double real_hz = tick_set_rate(hz);
    int64_t microhertz = nearest(real_hz * 1e6);
    bool is_new = tick.source != reported_source || microhertz != reported_microhertz;
    if (is_new && has_time_for_record()) {
        reported_source = tick.source;
        reported_microhertz = microhertz;
        report("tick source=%s hz=%.6f", tick.source->name, real_hz);
    }
    return real_hz;
}

void tick_set_handler(irq_handler *handler)
{
    interrupts_set_handler(IRQ0_VECTOR, handler);
    alarm_timer_handler = handler;
}
