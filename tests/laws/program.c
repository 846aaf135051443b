/* A generated program. It runs in phases. Each phase has a load of handlers, from none to far more
 * than the CPU can serve, and a main loop with a habit of its own. */
#include "laws.h"

#include <stddef.h>
#include <timer18.h>
#include <timer18/clock.h>
#include <timer18/irq.h>
#include <timer18/text.h>
#include <timer18/timer.h>

#define SLOW_TICK_NS       INT64_C(54925410)
#define CRYSTAL_PARTS      10000 /* A sound crystal is off by at most one part in this many. */
#define MOST_WRONG_NS      (4 * SECOND) /* the manual's bound for one fault */
#define LONGEST_STRETCH_NS (20 * MS)    /* of short calls, before the main loop gets its turn */
#define LONGEST_WAIT_NS    (5 * SECOND) /* for a small fault to show */
#define MOST_TIMERS        (TIMER_LIMIT - 1)

volatile int64_t program_first_call_ns;

#define SAY(how, ...)                                                                              \
    do {                                                                                           \
        char text[200];                                                                            \
        text_format(text, sizeof text, __VA_ARGS__);                                               \
        how;                                                                                       \
    } while (0)
#define NOTE(...) SAY(world_note(text), __VA_ARGS__)
#define DEMAND(law, condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition))                                                                          \
            SAY(world_fail(law, text), __VA_ARGS__);                                               \
    } while (0)

static int us(int64_t ns)
{
    return (int)(ns / US);
}

/* ---- True time ---- */

struct moment {
    int64_t ns, stalled_ns;
};

static struct moment now(void)
{
    int64_t stalled_ns = world.stalled_ns;
    return (struct moment){world_ns(), stalled_ns};
}

static int64_t stalls_since(struct moment start)
{
    return world.stalled_ns - start.stalled_ns;
}

static bool is_sound_since(struct moment start)
{
    return world_ns() < world.fault_ns || start.ns > world.recovered_ns;
}

/* What law 1 allows the clock to gain or lose in `ns`, beyond its fixed 2 ms. */
static int64_t drift_in(int64_t ns)
{
    return ns / 1000 * world.slowness;
}

/* ---- Laws 1, 2 and 5: the clocks ---- */

/* Both clocks were read between the two true times. */
static struct reading {
    struct moment before;
    int64_t after_ns, clock_ns, ticks;
    bool follows_stall; /* Clock may lack the stall until the next tick. */
} first, first_while_sound;

static struct reading read_clocks(void)
{
    struct reading reading = {.before = now()};
    reading.clock_ns = (int64_t)clock_ns();
    reading.ticks = timer18_clock();
    reading.after_ns = world_ns();
    reading.follows_stall = reading.before.ns < world.stall_ended_ns + 2 * SLOW_TICK_NS;
    return reading;
}

/* How far `shown_ns` is from the time that may have passed between the two readings. */
static int64_t error_of(int64_t shown_ns, const struct reading *from, const struct reading *to)
{
    int64_t least_ns = to->before.ns - from->after_ns, most_ns = to->after_ns - from->before.ns;
    return shown_ns > most_ns ? shown_ns - most_ns : shown_ns < least_ns ? shown_ns - least_ns : 0;
}

static volatile bool is_in_handler;
static int64_t call_began_ns, longest_of_all_ns; /* of the handlers' calls */

static void compare(const struct reading *from, const struct reading *to, bool is_sound)
{
    int64_t passed_ns = to->after_ns - from->before.ns;
    int64_t excused_ns = stalls_since(from->before);
    int64_t calls_ns = longest_of_all_ns + is_in_handler * (to->after_ns - call_began_ns);
    if (!is_sound) /* A chip that runs fast gains in each stall and call too. */
        excused_ns += MOST_WRONG_NS * world.slowness + world.most_pace * (excused_ns + calls_ns);
    /* The watchdog does not run during a call. Afterward it needs another chip to show the loss. */
    bool is_unnoticed = to->before.ns <= world.recovered_ns && !world.fault_was_named;
    if (!is_sound && (is_unnoticed || world.has_pit_alone || world.loses_wrap_counter))
        excused_ns += calls_ns;
    int64_t error_ns = error_of(to->clock_ns - from->clock_ns, from, to);
    DEMAND(is_sound ? 1 : 5,
           __builtin_llabs(error_ns) <= 2 * MS * world.slowness + drift_in(passed_ns) + excused_ns,
           "clock_ns is off by %d us after %d us", us(error_ns), us(passed_ns));
    excused_ns += from->follows_stall * from->before.stalled_ns;
    error_ns = error_of((to->ticks - from->ticks) * SLOW_TICK_NS, from, to);
    DEMAND(is_sound ? 2 : 5,
           __builtin_llabs(error_ns) <=
               (2 * SLOW_TICK_NS + passed_ns / CRYSTAL_PARTS) * world.slowness + excused_ns,
           "Clock is off by %d us after %d us", us(error_ns), us(passed_ns));
}

/* The main loop and the handlers both call this, and each passes its own last reading. */
static void check_clocks(struct reading *last)
{
    struct reading reading = read_clocks();
    DEMAND(1, reading.clock_ns >= last->clock_ns, "clock_ns stepped back by %d us",
           us(last->clock_ns - reading.clock_ns));
    DEMAND(2, reading.ticks >= last->ticks, "Clock stepped back");
    if (last->after_ns && is_sound_since(last->before))
        compare(last, &reading, true);
    compare(&first, &reading, is_sound_since(first.before));
    if (reading.before.ns > first_while_sound.after_ns && is_sound_since(first_while_sound.before))
        compare(&first_while_sound, &reading, true);
    *last = reading;
}

/* ---- The handlers ---- */

enum deed { JUST_WORK, READ_CLOCKS, SPIN_ON_CLOCK, CHANGE_RATE, DEEDS };

static struct job {
    enum { IRQ0, EVERY, AGAIN } kind; /* AGAIN sets a new timer_after in each call. */
    enum deed deed;
    int64_t period_ns, work_ns;
    double hz[2];
    volatile int id, calls;
    struct moment set_at;
} irq0_job, jobs[MOST_TIMERS];

static volatile int64_t longest_call_ns; /* since the main loop last cleared it */
static volatile int64_t longest_in_phase_ns;
static volatile bool is_ending;
static double tick_rate_hz, highest_hz; /* the last one set, and the highest of this phase */

static void change_rate(double hz)
{
    if (hz > highest_hz)
        highest_hz = hz;
    tick_rate_hz = tick_set_hz(hz);
}

static void do_job(struct job *job)
{
    static struct reading last;
    call_began_ns = world_ns();
    DEMAND(3, !is_in_handler, "one handler interrupted another");
    is_in_handler = true;
    if (!program_first_call_ns)
        program_first_call_ns = call_began_ns;
    job->calls++;
    if (job->deed == SPIN_ON_CLOCK) {
        for (uint64_t deadline = deadline_after(job->work_ns); !deadline_passed(deadline);)
            world_work(job->work_ns / 64);
    } else {
        world_work(job->work_ns / 2);
        if (job->deed == CHANGE_RATE)
            change_rate(job->hz[job->calls % 2]);
        world_work(job->work_ns / 2);
    }
    if (job->deed == READ_CLOCKS)
        check_clocks(&last);
    is_in_handler = false;
    int64_t took_ns = world_ns() - call_began_ns;
    if (took_ns > longest_call_ns)
        longest_call_ns = took_ns;
    if (took_ns > longest_of_all_ns)
        longest_of_all_ns = took_ns;
    if (took_ns > longest_in_phase_ns)
        longest_in_phase_ns = took_ns;
}

static void on_irq0(void)
{
    do_job(&irq0_job);
}

static void on_timer(void *context);

static void set_timer(struct job *job)
{
    job->set_at = now();
    job->id = (job->kind == EVERY ? timer_every : timer_after)(job->period_ns, on_timer, job);
    DEMAND(3, job->id, "a timer was refused");
}

static void on_timer(void *context)
{
    struct job *job = context;
    int64_t asked_ns = job->period_ns * (job->kind == EVERY ? job->calls + 1 : 1);
    int64_t early_ns = job->set_at.ns + asked_ns - world_ns();
    DEMAND(3, early_ns <= drift_in(asked_ns) || !is_sound_since(job->set_at),
           "a callback came %d us early", us(early_ns));
    do_job(job);
    if (job->kind == AGAIN && is_ending)
        job->id = 0;
    else if (job->kind == AGAIN)
        set_timer(job);
}

/* ---- Choosing a phase ---- */

static double pick_hz(void)
{
    return one_in(4) ? 18.2 : one_in(3) ? 1000 : (double)between(19, 20000);
}

enum load { IDLE, LIGHT, LONG_CALLS, MANY_CALLS, ANY_CALLS, LOADS };

static struct job pick_job(enum load load, int kind)
{
    struct job job = {.kind = kind, .deed = one_in(2) ? JUST_WORK : below(DEEDS)};
    job.hz[0] = pick_hz();
    job.hz[1] = pick_hz();
    if (load == LIGHT) {
        job.period_ns = between(4 * MS, 50 * MS) * world.slowness;
        job.work_ns = kind == IRQ0 ? 0 : below(job.period_ns / 8);
        job.deed = kind == IRQ0 ? JUST_WORK : job.deed;
    } else if (load == LONG_CALLS) {
        job.period_ns = between(MS, 50 * MS);
        job.work_ns = one_in(300) ? 5 * SECOND : between(MS, 120 * MS);
    } else {
        job.period_ns = kind == AGAIN && one_in(3) ? 0 : between(US, 10 * MS);
        job.work_ns = load == MANY_CALLS ? below(2) * between(US, 30 * US) : between(US, 3 * MS);
    }
    return job;
}

/* ---- The main loop ---- */

static void sleep_once(void)
{
    int64_t ns = one_in(8) ? between(US, MS) : between(MS, 100 * MS);
    longest_call_ns = 0;
    struct moment start = now();
    int64_t latest_start_ns = world_sleep(ns);
    int64_t end_ns = world_ns();
    if (!is_sound_since(start))
        return;
    DEMAND(3, end_ns - start.ns >= ns - drift_in(ns), "a sleep of %d us ended %d us early", us(ns),
           us(start.ns + ns - end_ns));
    int64_t late_ns = end_ns - latest_start_ns - ns;
    DEMAND(3,
           late_ns <=
               3 * MS * world.slowness + drift_in(ns) + longest_call_ns + stalls_since(start),
           "a sleep of %d us ended %d us late, and the longest call took %d us", us(ns),
           us(late_ns), us(longest_call_ns));
}

/* The work ends just as its turn begins, so the last stretch of calls has not been paid for yet. */
static void work_once(void)
{
    longest_call_ns = 0;
    struct moment start = now();
    int64_t own_ns = world_work(between(MS, 400 * MS));
    int64_t passed_ns = world_ns() - start.ns;
    int64_t unpaid_ns = longest_call_ns + LONGEST_STRETCH_NS * world.slowness;
    DEMAND(4,
           own_ns + stalls_since(start) >= (passed_ns - unpaid_ns) / 32 || !is_sound_since(start),
           "the main loop had only %d us of %d us", us(own_ns), us(passed_ns));
}

/* Law 1 does not hold if the program keeps interrupts off for longer than the only counter's wrap.
 * The PIT wraps at every tick. */
static void hold_once(struct reading *last)
{
    int64_t ns = between(10 * US, 150 * MS);
    bool was_on = irq_hold();
    if (world.has_pit_alone) {
        struct moment start = now();
        int64_t wrap_ns = (int64_t)(SECOND / highest_hz), own_ns = world_work(below(wrap_ns / 2));
        if (world_ns() - start.ns > wrap_ns) /* A stall has made the hold that long. */
            world.stalled_ns += own_ns;
    } else if (one_in(2)) {
        world_work(ns);
        check_clocks(last);
    } else {
        clock_sleep(ns / 8);
    }
    irq_release(was_on);
    world_work(below(ns));
}

static void change_rate_once(int64_t pause_ns, const double *hz, int step)
{
    bool is_held = hz[0] < hz[1];
    bool was_on = is_held && irq_hold();
    change_rate(hz[step % 2]);
    irq_release(was_on);
    world_work(pause_ns < 200 * US ? 0 : pause_ns); /* Some loops do nothing else at all. */
}

/* Under a light load, a callback is held up only by a slow tick, by a stall or by irq_hold. */
static void check_calls_came(int count, struct moment start)
{
    int64_t delay_ns = 3 * SLOW_TICK_NS * world.slowness + stalls_since(start);
    for (struct job *job = jobs; job < jobs + count && !stalls_since(start); job++) {
        int64_t due = (world_ns() - start.ns - delay_ns) / job->period_ns;
        DEMAND(3, job->calls >= (job->kind == EVERY ? due : due > 0) || !is_sound_since(start),
               "a callback of every %d us came %d times in %d us", us(job->period_ns), job->calls,
               us(world_ns() - start.ns));
    }
}

/* Every timer_after that is still waiting must come. */
static void end_load(int count)
{
    bool was_on = irq_hold();
    is_ending = true;
    irq_install(0, NULL);
    irq_release(was_on);
    int64_t patience_ns = SECOND * world.slowness;
    for (struct job *job = jobs; job < jobs + count; job++) {
        if (job->kind == EVERY)
            timer_cancel(job->id);
        patience_ns += job->period_ns + 2 * job->work_ns + SLOW_TICK_NS;
    }
    struct moment start = now();
    for (struct job *job = jobs; job < jobs + count; job++) {
        while (job->kind == AGAIN && job->id) {
            DEMAND(3,
                   world_ns() - start.ns < patience_ns + SECOND + 2 * stalls_since(start) ||
                       !is_sound_since(start),
                   "a callback never came");
            clock_sleep(10 * MS);
        }
    }
    clock_sleep(longest_in_phase_ns / 8); /* The handlers may still be resting after a long call. */
    longest_in_phase_ns = 0;
}

static void run_phase(void)
{
    enum { SLEEP, WORK, HOLD, CHANGE, MIXED };
    static const char *const habits[] = {"sleeps", "works", "holds", "changes the rate", "mixes"};
    static struct reading last;
    enum load load = below(LOADS);
    int habit = below(MIXED + 1);
    int count = load == IDLE ? 0 : 1 + below(load == LIGHT || one_in(2) ? 3 : MOST_TIMERS);
    double hz[] = {pick_hz(), pick_hz()};
    int64_t pause_ns = between(100 * US, 30 * MS), length_ns = between(200 * MS, 800 * MS);
    bool has_irq0_job = load != IDLE && one_in(3);
    count = has_irq0_job && one_in(2) ? 0 : count;

    change_rate(pick_hz());
    if (world.has_pit_alone) /* hold_once must know the rate, and a new rate may wait for a tick. */
        clock_sleep(2 * SLOW_TICK_NS);
    highest_hz = tick_rate_hz;
    NOTE("phase: the main loop %s, with load %d, at %.1f Hz", habits[habit], load, tick_rate_hz);
    if (has_irq0_job) {
        irq0_job = pick_job(load, IRQ0);
        NOTE("IRQ0 handler: %d us of work, deed %d", us(irq0_job.work_ns), irq0_job.deed);
    }
    for (struct job *job = jobs; job < jobs + count; job++) {
        *job = pick_job(load, one_in(4) ? AGAIN : EVERY);
        NOTE("timer of kind %d: every %d us, %d us of work, deed %d", job->kind, us(job->period_ns),
             us(job->work_ns), job->deed);
    }
    is_ending = false;
    irq_install(0, has_irq0_job ? on_irq0 : NULL);
    for (struct job *job = jobs; job < jobs + count; job++)
        set_timer(job);

    struct moment start = now();
    for (int step = 0; world_ns() < start.ns + length_ns; step++) {
        int action = habit == MIXED ? below(MIXED) : habit;
        if (action == SLEEP)
            sleep_once();
        else if (action == WORK)
            work_once();
        else if (action == HOLD)
            hold_once(&last);
        else
            change_rate_once(pause_ns, hz, step);
        check_clocks(&last);
    }
    if (load == LIGHT && habit != HOLD && habit != MIXED)
        check_calls_came(count, start);
    end_load(count);
}

/* A game with a mixer. The mixer asks for far less than its share of the CPU, so it must get every
 * call, however slow the tick is and however often the main loop sleeps. */
static void run_game(void)
{
    change_rate(one_in(2) ? 18.2 : (double)between(19, 1000));
    jobs[0] = (struct job){.kind = EVERY, .period_ns = between(2 * MS, 20 * MS)};
    jobs[0].work_ns = jobs[0].period_ns * between(10, 40) / 100;
    int64_t work_ns = below(2) * between(US, 20 * MS), sleep_ns = below(2) * between(US, 10 * MS);
    NOTE("game at %.1f Hz: it works %d us and sleeps %d us; every %d us, %d us of mixing",
         tick_rate_hz, us(work_ns), us(sleep_ns), us(jobs[0].period_ns), us(jobs[0].work_ns));
    set_timer(&jobs[0]);
    struct moment start = now();
    while (world_ns() < start.ns + SECOND) {
        world_work(work_ns + 100 * US);
        clock_sleep(sleep_ns);
    }
    check_calls_came(1, start);
    end_load(1);
}

void program_run(void)
{
    change_rate(1000);
    first = first_while_sound = read_clocks();
    for (int phases = 0; phases < 3; phases++)
        run_phase();
    if (world.fault_ns == INT64_MAX && world.slowness == 1)
        run_game();
    if (world.fault_ns == INT64_MAX)
        return;
    while (world_ns() <= world.recovered_ns) {
        if (world.recovered_ns == INT64_MAX && world_ns() > world.fault_ns + LONGEST_WAIT_NS)
            return;
        run_phase();
    }
    first_while_sound = read_clocks();
    run_phase();
}
