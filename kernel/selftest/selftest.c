/* The order of the measurements. `run` reads from top to bottom, although the screen must draw a
 * frame between its steps. That works because `run` has a stack of its own: `yield` switches to the
 * screen's stack, and selftest_step switches back. */
#include "kernel/selftest/selftest.h"

#include "drivers/stacks.h"
#include "drivers/x86.h"
#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/report/report.h"
#include "kernel/run/settings.h"
#include "kernel/selftest/cpus.h"
#include "kernel/selftest/latency.h"
#include "kernel/selftest/machine.h"
#include "kernel/selftest/rtc_edges.h"
#include "kernel/selftest/stalls.h"
#include "kernel/selftest/stretches.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/tick.h"

#define RTC_WAIT_NS (1100 * NS_PER_MS)
#define FRAMES_NS   (2800 * NS_PER_MS) /* At first the PC only draws frames, as a program would. */
#define PROGRESS_NS (10 * NS_PER_SECOND)
#define STEP_NS     (200 * NS_PER_MS)
#define LOOK_NS     (25 * NS_PER_MS) /* between two looks at the chips: half of the PIT's wrap */

/* At 1 kHz this gives over 200 samples, so that one late interrupt is not the 99th percentile. */
#define LEAST_LATENCY_NS (250 * NS_PER_MS)

static const char required_advice[] =
    "The option require= names this check, so it may not be skipped.";

static struct check checks[CHECK_COUNT];
static const char *activity;    /* NULL unless a self-test is running */
static void (*give_back)(void); /* returns what the current activity has borrowed; or NULL */
static bool is_surveying;
static uint64_t soak_ns, started_ns, progress_due_ns;

static uint32_t stack[8192]; /* Interrupt handlers run on it too. */
static void *own_stack_pointer, *screen_stack_pointer;

/* The ticks that arrived and that were due, while the usual timer gave them. */
static struct ticks {
    const struct timer *source;
    double arrived, due;
    uint64_t irqs, started_ns, ns; /* at the last look */
    const struct counter *timed_by;
} ticks;

/* The time in which the timer was started again is left out. */
static void count_ticks(void)
{
    uint32_t flags = interrupts_off();
    struct ticks now = {ticks.source,    ticks.arrived, ticks.due,      tick.irqs,
                        tick.started_ns, clock_ns(),    clock_counter()};
    interrupts_restore(flags);
    if (now.timed_by !=
        ticks.timed_by) { /* A clock that was given up has timed the ticks wrongly. */
        now.arrived = now.due = 0;
    } else if (now.started_ns == ticks.started_ns && give_back != latency_stop) {
        now.arrived += (double)(now.irqs - ticks.irqs);
        now.due += (double)(now.ns - ticks.ns) / NS_PER_SECOND * tick_hz();
    }
    ticks = now;
}

/* Whatever else is being measured, the chips and the tick are watched throughout. */
static void look(void)
{
    count_ticks();
    stalls_look_at_ticks();
    stretches_update();
}

static void yield(void)
{
    stack_switch(&own_stack_pointer, screen_stack_pointer);
}

/* Ends the current activity, and names the next. */
static void begin(const char *next, void (*next_give_back)(void))
{
    if (give_back)
        give_back();
    activity = next;
    give_back = next_give_back;
}

static void conclude(int id, struct check check)
{
    if (check.result == CHECK_SKIP && (options.require >> (1 + id) & 1))
        check = check_fail(check, required_advice);
    checks[id] = check;
    const char *name = check_name(id);
    if (check.result == CHECK_WARN)
        report("check name=%s result=pass detail=%s warning=%s advice=%s", name, check.detail,
               check.warning, check.advice);
    else
        report(check.advice ? "check name=%s result=%s detail=%s advice=%s"
                            : "check name=%s result=%s detail=%s",
               name, check_result_word(check.result), check.detail, check.advice);
}

/* A chip that has failed stays failed, so the page may show that at once. */
static void show_chips_so_far(void)
{
    for (int id = 0; id < SURVEY_CHIPS; id++) {
        struct check check = check_chip(id);
        if (check.result != CHECK_FAIL)
            check.result = CHECK_WAITING;
        if (check.result == CHECK_FAIL || stretches_worst(id)->kind != STRETCH_NONE)
            checks[id] = check;
    }
}

/* Calls `watch` in steps for `ns` nanoseconds, and shows what `judge` says after each step. */
static void soak(int id, uint64_t ns, void (*watch)(uint64_t deadline), struct check (*judge)(void))
{
    for (uint64_t end_ns = deadline_after(ns); !deadline_passed(end_ns); yield()) {
        uint64_t step_end_ns = deadline_after(STEP_NS);
        for (step_end_ns = MIN(step_end_ns, end_ns); !deadline_passed(step_end_ns); look()) {
            uint64_t look_ns = deadline_after(LOOK_NS);
            watch(MIN(look_ns, step_end_ns));
        }
        checks[id] = judge();
        checks[id].result = CHECK_WAITING;
        show_chips_so_far();
        if (deadline_passed(progress_due_ns)) {
            progress_due_ns = deadline_after(PROGRESS_NS);
            report("soak percent=%.1f name=%s detail=%s", selftest_progress() * 100, check_name(id),
                   checks[id].detail);
        }
    }
}

static void visit_cpus(int count)
{
    begin("CPUs", NULL);
    look();
    for (int next = 1; next < count; yield())
        for (uint64_t end_ns = deadline_after(STEP_NS); next < count && !deadline_passed(end_ns);)
            cpus_visit(next++);
    /* Starting a CPU is no stall, and the ticks that it holds up are not lost by the PC. */
    tick.longest_interval_ns = ticks.started_ns = 0;
}

/* A timer that is missing leaves its share of the time to the timers after it. */
static void watch_latency(uint64_t left_ns)
{
    begin("latency", latency_stop);
    for (int timer = 0; timer < TIMER_COUNT; timer++) {
        if (!latency_choose(timer))
            continue;
        uint64_t share_ns = left_ns / (TIMER_COUNT - timer);
        soak(CHECK_LATENCY, MAX(share_ns, LEAST_LATENCY_NS), latency_watch, latency_judge);
        left_ns -= share_ns;
    }
}

/* The RTC can be timed only from the start of a second, so the test begins there. */
static void begin_at_rtcs_second(void)
{
    survey_start();
    is_surveying = true;
    bool has_rtc = survey_finding(SURVEY_RTC).state != SURVEY_ABSENT;
    for (uint64_t end_ns = deadline_after(RTC_WAIT_NS);
         has_rtc && !rtc_latest_edge().ns && !deadline_passed(end_ns); yield())
        survey_read_clocks();

    started_ns = clock_ns();
    progress_due_ns = started_ns + PROGRESS_NS;
    report("selftest state=started");
    machine_write_record();
    ticks = (struct ticks){.source = tick.source};
    for (int i = 0; i < TIMER_COUNT; i++)
        timers[i]->doubt = NULL;
    stalls_start(counters_best());
    latency_start();
    stretches_start();
}

/* The CPUs are visited first and last, so that any drift has the longest time to show. */
static void run(void)
{
    begin_at_rtcs_second();
    int cpu_count = cpus_start();
    visit_cpus(cpu_count);

    begin("timers", NULL);
    for (uint64_t end_ns = deadline_after(FRAMES_NS); !deadline_passed(end_ns); yield())
        look();
    begin("stalls", NULL);
    soak(CHECK_STALLS, soak_ns / 2, stalls_watch, stalls_judge);
    watch_latency(soak_ns / 2);
    visit_cpus(cpu_count);
    begin("timers", NULL);
    for (; !stretches_finish(); yield())
        stalls_look_at_ticks();

    stretches_write_records();
    for (int id = 0; id < SURVEY_CHIPS; id++)
        conclude(id, check_chip(id));
    conclude(CHECK_IRQ0, check_ticks(ticks.source, ticks.arrived, ticks.due));
    conclude(CHECK_RETRACE, check_retrace());
    conclude(CHECK_DISPLAY, check_display());
    conclude(CHECK_CPUS, cpus_conclude());
    stalls_write_records();
    conclude(CHECK_STALLS, stalls_judge());
    latency_write_records();
    conclude(CHECK_LATENCY, latency_judge());
    conclude(CHECK_KEYBOARD, check_keyboard());
    report("selftest state=finished passed=%d failed=%d skipped=%d warnings=%d",
           selftest_count(CHECK_PASS) + selftest_count(CHECK_WARN), selftest_count(CHECK_FAIL),
           selftest_count(CHECK_SKIP), selftest_count(CHECK_WARN));
    selftest_stop();
    yield(); /* for the last time: this function has no caller to return to */
}

void selftest_start(void)
{
    selftest_stop();
    begin("timers", NULL);
    memset(checks, 0, sizeof checks);
    soak_ns = nearest(options.soak_seconds * NS_PER_SECOND);
    started_ns = UINT64_MAX;
    own_stack_pointer = stack_prepare(stack + COUNT_OF(stack), run);
}

void selftest_step(void)
{
    stack_switch(&screen_stack_pointer, own_stack_pointer);
}

bool selftest_is_running(void)
{
    return activity != NULL;
}

void selftest_stop(void)
{
    begin(NULL, NULL);
    if (is_surveying)
        survey_stop();
    is_surveying = false;
}

const char *selftest_activity(void)
{
    return activity;
}

double selftest_progress(void)
{
    double share =
        (double)(MAX(clock_ns(), started_ns) - started_ns) / (double)(FRAMES_NS + soak_ns);
    return MIN(share, 1);
}

const struct check *selftest_check(int id)
{
    return &checks[id];
}

int selftest_count(enum check_result result)
{
    int count = 0;
    for (int id = 0; id < CHECK_COUNT; id++)
        count += checks[id].result == result;
    return count;
}
