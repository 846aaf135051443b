#include "kernel/selftest/survey.h"

#include "drivers/pit.h"
#include "drivers/rtc.h"
#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/selftest/rtc_edges.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/crystals.h"
#include "kernel/time/tick.h"
#include "kernel/time/timer18.h"

#include <timer18.h>
#include <timer18/clock.h>
#include <timer18/irq.h>
#include <timer18/speaker.h>

#define CLOCK_HZ        (PIT_HZ / PIT_MAX_DIVISOR)
#define CLOCK_WRAP      4294967296.0
#define GETTIME_HZ      ((double)TICKS_PER_DAY / SECONDS_PER_DAY) /* 1.6 ppm below Clock's */
#define READING_TRIES   2
#define STILL_FRAMES    3 /* one equal count can be a whole wrap, by chance */
#define LEAST_SURVEY_NS (100 * NS_PER_MS)

/* A read may be far quicker than the clock that times it, so reads are timed in batches. A batch
 * lasts many counts of the PIT, and still fits between two ticks at 20 kHz. */
#define BATCH_NS    (16 * NS_PER_US)
#define BATCH_TRIES 3
#define MOST_CALLS  16384

/* A clock's count, and the time on the nanosecond clock at which it had that count. */
struct reading {
    double count, ns, uncertainty_ns;
};

static struct surveyed {
    double hz, wrap; /* nominal; a rate of 0 if this PC does not have it */
    struct reading first, last;
    double counted;   /* from the first reading to the last */
    int still_frames; /* for which the count has not moved */
    double read_ns;
} clocks[SURVEY_CLOCKS];

static uint32_t updates;

/* What is read for the comparison of rates: see counter_stopwatch. */
static const struct counter *stopwatches[COUNTER_COUNT];

/* These call what a program would call to read each clock, so that the cost can be measured. */
static const struct counter *timed_counter;

static void read_timed_counter(void)
{
    timed_counter->read();
}

static void read_rtc(void)
{
    rtc_read_time(&(uint32_t){0});
}

static void read_gettime(void)
{
    timer18_get_time();
}

static void read_clock(void)
{
    timer18_clock();
}

static const struct {
    const char *name;
    void (*read)(void);
} others[] = {{"rtc", read_rtc}, {"gettime", read_gettime}, {"clock", read_clock}};

/* Interrupts stay on, because a read of the RTC may have to wait 2 ms, and that would lose ticks.
 * The quickest try is the one that no interrupt disturbed. */
static double time_batch(void (*read)(void), int calls)
{
    uint64_t quickest_ns = UINT64_MAX;
    for (int tries = 0; tries < BATCH_TRIES; tries++) {
        uint64_t start_ns = clock_ns();
        for (int i = 0; i < calls; i++)
            read();
        uint64_t took_ns = clock_ns() - start_ns;
        quickest_ns = MIN(quickest_ns, took_ns);
    }
    return (double)quickest_ns;
}

static void measure_read_cost(enum survey_id id)
{
    timed_counter = id < SURVEY_RTC ? counters[id] : NULL;
    void (*read)(void) = timed_counter ? read_timed_counter : others[id - SURVEY_RTC].read;
    double empty_ns = time_batch(read, 0), batch_ns = 0;
    for (int calls = 1; batch_ns < BATCH_NS && calls <= MOST_CALLS; calls *= 2) {
        batch_ns = time_batch(read, calls) - empty_ns;
        clocks[id].read_ns = batch_ns / calls;
    }
}

/* Reads the counter between two readings of the nanosecond clock. The quickest try is the least
 * disturbed, so that try is used. */
static struct reading read_counter(const struct counter *counter)
{
    uint64_t count = 0, start_ns = 0, quickest_ns = UINT64_MAX;
    for (int tries = 0; tries < READING_TRIES; tries++) {
        bool was_on = irq_hold();
        uint64_t before_ns = clock_ns();
        uint64_t seen = counter->read();
        uint64_t took_ns = clock_ns() - before_ns;
        irq_release(was_on);
        if (took_ns < quickest_ns) {
            count = seen;
            start_ns = before_ns;
            quickest_ns = took_ns;
        }
    }
    double half_ns = (double)quickest_ns / 2;
    double steps_ns = NS_PER_SECOND / counter->hz + NS_PER_SECOND / clock_counter()->hz;
    return (struct reading){(double)count, (double)start_ns + half_ns, half_ns + steps_ns};
}

/* Clock and GetTime step only every 55 ms, but the kernel knows when their next step is due. */
static struct reading read_slow_ticks(enum survey_id id)
{
    bool was_on = irq_hold();
    uint32_t count = id == SURVEY_CLOCK ? (uint32_t)timer18_clock() : timer18_day_ticks();
    uint64_t next_ns = tick.next_slow_ns;
    irq_release(was_on);
    return (struct reading){count, (double)next_ns, 1};
}

/* A count can wrap unseen during a long frame. The PIT's count wraps every 55 ms. The time between
 * the two readings says how many wraps there were. The counts give the rest. */
static void follow(struct surveyed *clock, struct reading now)
{
    if (!clock->first.ns)
        clock->first = clock->last = now;
    double step = now.count - clock->last.count;
    double expected = (now.ns - clock->last.ns) * clock->hz / NS_PER_SECOND;
    if (now.ns != clock->last.ns)
        clock->still_frames = step == 0 ? MIN(clock->still_frames + 1, STILL_FRAMES) : 0;
    clock->counted += step + clock->wrap * (double)nearest((expected - step) / clock->wrap);
    clock->last = now;
}

static void follow_rtc(struct surveyed *rtc)
{
    struct rtc_edge edge = rtc_latest_edge();
    follow(rtc, (struct reading){edge.day_seconds, (double)edge.ns, (double)edge.uncertainty_ns});
    rtc->still_frames = rtc_edges_have_ceased() ? STILL_FRAMES : 0;
}

void survey_start(void)
{
    memset(clocks, 0, sizeof clocks);
    speaker_tone(0, 0);
    for (int id = 0; id < COUNTER_COUNT; id++) {
        stopwatches[id] = counters[id]->hz ? counter_stopwatch(counters[id]) : counters[id];
        clocks[id].hz = counters[id]->hz;
        clocks[id].wrap = (double)stopwatches[id]->mask + 1;
    }
    clocks[SURVEY_GETTIME] = (struct surveyed){.hz = GETTIME_HZ, .wrap = TICKS_PER_DAY};
    clocks[SURVEY_CLOCK] = (struct surveyed){.hz = CLOCK_HZ, .wrap = CLOCK_WRAP};

    if (rtc_read_time(&(uint32_t){0})) {
        clocks[SURVEY_RTC] = (struct surveyed){.hz = 1, .wrap = SECONDS_PER_DAY};
        rtc_edges_start();
    }
}

void survey_stop(void)
{
    if (clocks[SURVEY_RTC].hz)
        rtc_edges_stop();
}

/* The kernel's vote starts each stopwatch again, so a stopwatch's step across a vote is unknown. */
static void follow_counter(int id)
{
    static unsigned votes[COUNTER_COUNT];
    struct surveyed *clock = &clocks[id];
    unsigned votes_before_reading = crystals_votes; /* A vote can come at any moment. */
    struct reading now = read_counter(stopwatches[id]);
    if (votes[id] != crystals_votes && stopwatches[id] != counters[id] && clock->first.ns) {
        clock->first.ns += now.ns - clock->last.ns;
        clock->first.uncertainty_ns += now.uncertainty_ns + clock->last.uncertainty_ns;
        clock->last = now;
    }
    votes[id] = votes_before_reading;
    follow(clock, now);
}

void survey_read_clocks(void)
{
    for (uint32_t id = 0; id < SURVEY_CLOCKS; id++) {
        if (!clocks[id].hz)
            continue;
        if (id < COUNTER_COUNT)
            follow_counter(id);
        else if (id == SURVEY_RTC)
            follow_rtc(&clocks[id]);
        else
            follow(&clocks[id], read_slow_ticks(id));
    }
}

void survey_update(void)
{
    survey_read_clocks();
    for (uint32_t id = 0; id < SURVEY_CLOCKS; id++) /* One a frame is enough. */
        if (clocks[id].hz && (id == updates % SURVEY_CLOCKS || !clocks[id].read_ns))
            measure_read_cost(id);
    updates++;
}

void survey_start_afresh(void)
{
    for (struct surveyed *clock = clocks; clock < clocks + SURVEY_CLOCKS; clock++) {
        clock->first = clock->last;
        clock->counted = 0;
    }
}

uint64_t survey_rtc_read_ns(void)
{
    return nearest(clocks[SURVEY_RTC].last.ns);
}

struct finding survey_finding(enum survey_id id)
{
    const struct surveyed *clock = &clocks[id];
    double span_ns = clock->last.ns - clock->first.ns;
    bool long_enough = span_ns >= LEAST_SURVEY_NS;
    struct finding found = {.name =
                                id < SURVEY_RTC ? counters[id]->name : others[id - SURVEY_RTC].name,
                            .nominal_hz = clock->hz,
                            .span_ns = span_ns,
                            .read_ns = clock->read_ns};
    if (!clock->hz) {
        found.state = SURVEY_ABSENT;
    } else if (clock->still_frames == STILL_FRAMES || (long_enough && clock->counted == 0)) {
        found.state = SURVEY_STOPPED;
    } else if (!long_enough) {
        found.state = SURVEY_WAITING;
    } else {
        found.state = SURVEY_RUNNING;
        /* A clock that was set back has a pace near 0, because 0 stands for no pace. */
        found.pace = MAX(clock->counted / clock->hz * NS_PER_SECOND / span_ns, 1 / PPM);
        found.gain_ns = clock->counted / clock->hz * NS_PER_SECOND - span_ns;
        found.error_ppm =
            (clock->first.uncertainty_ns + clock->last.uncertainty_ns) / span_ns * PPM;
    }
    return found;
}

enum survey_id survey_best(void)
{
    int id = 0;
    while (counters[id] != counters_best())
        id++;
    return id;
}

double survey_drift_ppm(const struct finding *clock, const struct finding *reference)
{
    return (clock->pace / reference->pace - 1) * PPM;
}

void survey_set_day_seconds(uint32_t since_midnight)
{
    bool was_on = irq_hold();
    uint32_t before = timer18_day_ticks();
    timer18_set_day_seconds(since_midnight);
    uint32_t after = timer18_day_ticks();
    irq_release(was_on);
    clocks[SURVEY_GETTIME].last.count += (double)after - before;
}
