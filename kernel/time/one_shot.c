#include "kernel/time/one_shot.h"

#include "drivers/chips.h"
#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/cpu/program_call.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/faults.h"

/* A longer wait is made in steps of this length, so the timer always runs. A step is shorter than
 * the PIT's 55 ms, the shortest wrap of any counter. So the clock is read often enough, even with
 * no other timer. The length is not a round number, because round steps could meet the tick again
 * and again, and delay the tick. */
#define LONGEST_WAIT_NS (39617 * NS_PER_US)

/* An interrupt that is later than this is no better than the default tick. */
#define PUNCTUAL_NS (500 * NS_PER_US)

/* The timer is set early by two programming latencies. One of them lets the handler start in time.
 * The other gives the handler time to find its alarm. */
#define EARLY_LATENCIES 2

/* The measured rate of the timer may be too low, but is never too high. So a sound timer may seem
 * fast by one part in FAST_PARTS. A sound timer seems slow only by its crystal's error, which is
 * less than one part in SLOW_PARTS. */
#define FAST_PARTS 8
#define SLOW_PARTS 256
#define SLACK_NS   (100 * NS_PER_US)

struct one_shot one_shot;
static uint64_t counts_per_ns; /* in units of 2^-32 */

/* The timer was last set between the two times, to wait for `ns`. */
static struct {
    uint64_t before_ns, after_ns, due_ns;
    uint32_t ns;
} wait;

static uint32_t counts_in(uint64_t ns)
{
    return (uint32_t)(ns * counts_per_ns >> 32);
}

uint32_t one_shot_early_ns(void)
{
    return EARLY_LATENCIES * one_shot.latency_ns;
}

static void start_wait(const struct timer *timer, uint64_t due_ns)
{
    wait.before_ns = clock_ns();
    uint64_t earliest_ns = wait.before_ns + one_shot_early_ns();
    wait.ns = due_ns > earliest_ns ? (uint32_t)MIN(due_ns - earliest_ns, LONGEST_WAIT_NS) : 0;
    timer->start(1 + counts_in(wait.ns));
    wait.after_ns = clock_ns();
    wait.due_ns = earliest_ns + wait.ns;
    if (wait.after_ns - wait.before_ns > SLACK_NS) /* A stall may have put the start off. */
        wait.due_ns += wait.after_ns - wait.before_ns;
}

/* A timer that will interrupt soon enough is left alone. So nothing can put its interrupt off. */
void one_shot_set(uint64_t due_ns)
{
    if (!one_shot.is_running || due_ns < wait.due_ns)
        start_wait(one_shot.timer, due_ns);
    one_shot.is_running = true;
}

static void one_shot_interrupt(void)
{
    one_shot.timer->acknowledge(); /* the EOI */
    one_shot.is_running = false;
    one_shot.irqs++;
    /* Under load the waits are short, and most of the time passes between them. */
    uint64_t now_ns = clock_ns();
    interrupts_defer(now_ns, (uint32_t)CLAMP(now_ns - deferred.since_ns, wait.ns, LONGEST_WAIT_NS));
    if (program_has_tick_let_in) /* The alarms must wait, but the clock must still be read. */
        start_wait(one_shot.timer, UINT64_MAX);
}

/* Each moment is known to lie between two readings of the clock, so a stall cannot mislead this. */
enum one_shot_pace one_shot_pace(uint32_t forgiven_ns)
{
    uint64_t least_ns = clock_ns() - wait.after_ns;
    uint32_t counted = one_shot.timer->read_phase();
    uint64_t most_ns = clock_ns() - wait.before_ns;
    least_ns -= MIN(least_ns, least_ns / SLOW_PARTS + SLACK_NS + forgiven_ns);
    most_ns += most_ns / FAST_PARTS + SLACK_NS;
    if (counted < counts_in(MIN(least_ns, wait.ns)))
        return ONE_SHOT_SLOW;
    return most_ns < wait.ns && counted > counts_in(most_ns) ? ONE_SHOT_FAST : ONE_SHOT_IN_STEP;
}

bool one_shot_is_overdue(uint64_t now_ns)
{
    return one_shot.is_running && now_ns > wait.due_ns + LONGEST_WAIT_NS;
}

/* ---- Measuring the timer's rate and its programming latency ---- */

#define MEASURE_NS     (2 * NS_PER_MS)
#define MEASURE_READS  UINT64_C(128) /* of the clock, if those take longer */
#define READ_TRIES     4
#define TRIALS         3
#define TRIAL_WAIT_NS  (50 * NS_PER_US)
#define TRIAL_PATIENCE 20 /* times PUNCTUAL_NS */

/* The latency is limited to this, so that the alarms never spin for long. */
#define LONGEST_LATENCY_NS (10 * NS_PER_US)

/* The timer's count, and two times between which it was read. */
struct reading {
    uint64_t before_ns, after_ns;
    uint32_t count;
};

/* Returns the quickest of several readings, because that one was disturbed least. */
static struct reading read_timer(const struct timer *timer)
{
    struct reading best = {.after_ns = UINT64_MAX};
    for (int tries = 0; tries < READ_TRIES; tries++) {
        struct reading now = {.before_ns = clock_ns()};
        now.count = timer->read_phase();
        now.after_ns = clock_ns();
        if (now.after_ns - now.before_ns < best.after_ns - best.before_ns)
            best = now;
    }
    return best;
}

/* Returns the lowest rate that the readings allow, or 0 if the timer is absent. With that rate, the
 * timer can only be early. An early interrupt costs no more than a second, short wait. */
static double measure_lowest_hz(const struct timer *timer)
{
    if (!timer->start(UINT32_MAX))
        return 0;
    struct reading start = read_timer(timer);
    clock_spin_until(start.after_ns + MAX(MEASURE_NS, MEASURE_READS * clock_read_cost_ns()));
    struct reading end = read_timer(timer);
    timer->stop();
    double longest_seconds =
        (double)(end.after_ns - start.before_ns) / NS_PER_SECOND + 1 / clock_counter()->hz;
    return end.count > start.count ? (end.count - start.count - 1) / longest_seconds : 0;
}

static struct timer *trial_timer;
static volatile uint64_t trial_end_ns;

static void end_trial(void)
{
    trial_timer->acknowledge();
    trial_end_ns = clock_ns();
}

/* Returns how late one interrupt came, or UINT64_MAX if it never came. There are many short waits
 * in place of one long wait, so that one stall of the CPU cannot use up all the time. */
static uint64_t time_one_interrupt(void)
{
    trial_end_ns = 0;
    start_wait(trial_timer, deadline_after(TRIAL_WAIT_NS));
    for (int waits = 0; waits < TRIAL_PATIENCE && !trial_end_ns; waits++) {
        uint64_t limit = deadline_after(PUNCTUAL_NS);
        interrupts_on();
        while (!trial_end_ns && !deadline_passed(limit)) {
        }
        interrupts_off();
    }
    return trial_end_ns ? MAX(trial_end_ns, wait.due_ns) - wait.due_ns : UINT64_MAX;
}

static int rank_as_one_shot(const struct timer *timer)
{
    return !timer->is_periodic && timer->hz ? timer->quality : 0;
}

void one_shot_start(void)
{
    one_shot = (struct one_shot){0};
    for (int i = 0; i < TIMER_COUNT; i++) {
        if (timers[i]->is_periodic)
            continue;
        double hz = measure_lowest_hz(timers[i]);
        /* With no TSC, a stall can take time from the clock, and then the rate seems too high. */
        double second_hz = counter_is_sound(&tsc_counter) ? hz : measure_lowest_hz(timers[i]);
        hz = MIN(hz, second_hz);
        if (timers[i]->hz && !hz)
            fault_record(timers[i]->name, &timers[i]->fault, "has stopped");
        timers[i]->hz = hz;
    }
    struct timer *timer = trial_timer = chips_best_timer(rank_as_one_shot);
    if (!timer)
        return;

    counts_per_ns = nearest(timer->hz / NS_PER_SECOND * (double)(UINT64_C(1) << 32));
    interrupts_set_handler(timer->vector, end_trial);
    interrupts_let_in(); /* An interrupt may be left from an earlier wait. */
    uint64_t quickest_ns = UINT64_MAX;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t late_ns = time_one_interrupt();
        quickest_ns = MIN(quickest_ns, late_ns);
    }
    if (quickest_ns == UINT64_MAX) {
        interrupts_set_handler(timer->vector, NULL);
        fault_record(timer->name, &timer->fault,
                     timer->has_ticked ? "fell silent" : "never interrupts");
        return;
    }
    timer->has_ticked = true;
    interrupts_set_handler(timer->vector, one_shot_interrupt);
    one_shot.timer = timer;
    one_shot.is_punctual = quickest_ns < PUNCTUAL_NS && !timer->fault;
    one_shot.latency_ns = (uint32_t)MIN(quickest_ns, LONGEST_LATENCY_NS);
}
