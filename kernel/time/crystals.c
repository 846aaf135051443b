/* The crystals are compared in several windows, each from one beat of the RTC to the next. A chip's
 * pace is the range of all its windows. So an error of reading, which makes one window longer and
 * the next one shorter, cannot make a sound chip look wrong. */
#include "kernel/time/crystals.h"

#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "kernel/calibration/references.h"
#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/counters.h"
#include "kernel/time/faults.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/tick.h"
#include "kernel/time/timeline.h"
#include "kernel/time/vote.h"

#include <stddef.h>

#define GOOD_WINDOWS    6
#define MOST_WINDOWS    16
#define RTC_PATIENCE_NS (8 * HEARTBEAT_NS)
#define MOST_LOOKS      10000000 /* in one window, in case every chip stops at once */

/* A window is spoiled by a long stall anywhere in it, and by a short one at either end. It is
 * also spoiled if a stall made the previous window end before its beat. */
#define LONG_STALL_NS  (HEARTBEAT_NS / 4)
#define SHORT_STALL_NS (200 * NS_PER_US)

double crystals_error_ppm[VOTERS];
unsigned crystals_votes;

static struct timeline lines[COUNTER_COUNT]; /* `counter` is NULL in those that do not vote */

/* One look reads every counter. Its length is the longest step that any of them has made. */
static uint64_t last_look_ns, quickest_look_ns, elapsed_ns;

static void look(void)
{
    last_look_ns = 0;
    for (struct timeline *line = lines; line < lines + COUNTER_COUNT; line++) {
        uint64_t before_ns = line->ns;
        if (line->counter)
            timeline_advance(line);
        last_look_ns = MAX(last_look_ns, line->ns - before_ns);
        elapsed_ns = MAX(elapsed_ns, line->ns);
    }
    quickest_look_ns = MIN(quickest_look_ns, last_look_ns);
}

struct window {
    bool has_beat, has_long_stall, ends_sharply;
    uint64_t ns[COUNTER_COUNT];
};

/* Without an RTC, the counters themselves end the window. */
static struct window measure_window(void)
{
    struct window window = {0};
    for (int i = 0; i < COUNTER_COUNT; i++)
        window.ns[i] = lines[i].ns;
    static uint32_t beats;
    uint64_t end_ns = elapsed_ns + (rtc_is_sound() ? RTC_PATIENCE_NS : HEARTBEAT_NS);
    uint64_t look_before_ns = 0;
    for (int looks = 0; !window.has_beat && elapsed_ns < end_ns && looks < MOST_LOOKS; looks++) {
        uint32_t beats_before = beats;
        beats = rtc_is_sound() ? rtc_count(RTC_PERIOD) : beats;
        window.has_beat = looks > 0 && beats != beats_before;
        look_before_ns = last_look_ns;
        look();
        window.has_long_stall |= last_look_ns > 2 * quickest_look_ns + LONG_STALL_NS;
    }
    window.ends_sharply = (window.has_beat || !rtc_is_sound()) &&
                          MAX(look_before_ns, last_look_ns) < 2 * quickest_look_ns + SHORT_STALL_NS;
    for (int i = 0; i < COUNTER_COUNT; i++)
        window.ns[i] = lines[i].ns - window.ns[i];
    return window;
}

static void widen(struct pace *pace, double seen, double uncertainty)
{
    pace->low = pace->high ? MIN(pace->low, seen - uncertainty) : seen - uncertainty;
    pace->high = MAX(pace->high, seen + uncertainty);
}

static void blame(int voter, const char *reason)
{
    if (voter == VOTER_RTC) {
        heartbeat_give_up(reason);
        return;
    }
    fault_record(counters[voter]->name, &counters[voter]->fault, reason);
    lines[voter].counter = NULL;
}

/* A chip that stands still needs no vote. Returns the first counter that moved, or NO_WINNER. */
static int blame_stopped_chips(const struct window *window)
{
    int first = NO_WINNER;
    for (int i = COUNTER_COUNT - 1; i >= 0; i--) {
        if (lines[i].counter && !counter_is_moving(lines[i].counter))
            blame(i, "has stopped");
        first = lines[i].counter ? i : first;
    }
    if (window && first != NO_WINNER && rtc_is_sound() && !window->has_beat &&
        !window->has_long_stall)
        blame(VOTER_RTC, "has stopped");
    return first;
}

/* Returns a voter that disagrees with `one`, or NO_WINNER. */
static int opponent_of(const struct pace paces[], int one)
{
    for (int other = 0; other < VOTERS; other++)
        if (paces[other].high && !vote_agree(paces[one], paces[other]))
            return other;
    return NO_WINNER;
}

static bool all_agree(const struct pace paces[])
{
    for (int one = 0; one < VOTERS; one++)
        if (paces[one].high && opponent_of(paces, one) != NO_WINNER)
            return false;
    return true;
}

/* Measures each voter's pace against one reference counter, and returns the index of that counter.
 * Counts in `good_windows` the windows that no stall spoiled. */
static int measure_paces(struct pace paces[], int *good_windows)
{
    int reference = blame_stopped_chips(NULL);
    bool starts_sharply = false; /* The first window only waits for a beat. */
    for (int windows = 0; windows < MOST_WINDOWS && reference != NO_WINNER; windows++) {
        struct window window = measure_window();
        int faults_before = faults_count();
        reference = blame_stopped_chips(&window);
        bool is_good = starts_sharply && window.ends_sharply && !window.has_long_stall;
        starts_sharply = window.ends_sharply;
        if (faults_count() != faults_before) { /* One more chip has stopped, so all starts again. */
            memset(paces, 0, VOTERS * sizeof *paces);
            *good_windows = 0;
        } else if (is_good) {
            double reference_ns = (double)window.ns[reference];
            double uncertainty = (double)quickest_look_ns / GOOD_WINDOWS / reference_ns;
            for (int i = 0; i < COUNTER_COUNT; i++)
                if (lines[i].counter)
                    widen(&paces[i], (double)window.ns[i] / reference_ns, uncertainty);
            if (rtc_is_sound())
                widen(&paces[VOTER_RTC], HEARTBEAT_NS / reference_ns, uncertainty);
            if (++*good_windows == GOOD_WINDOWS || all_agree(paces))
                break;
        }
    }
    return reference;
}

struct crystals_result crystals_judge(void)
{
    crystals_votes++;
    if (rtc_is_sound())
        rtc_set_periodic_hz(HEARTBEAT_HZ); /* A program may have changed it. */
    elapsed_ns = 0;
    quickest_look_ns = UINT32_MAX;
    for (int i = 0; i < COUNTER_COUNT; i++) {
        lines[i] = (struct timeline){0};
        if (counter_is_sound(counters[i]))
            timeline_start(&lines[i], counter_stopwatch(counters[i]), 0);
    }
    look(); /* The first look also includes the time since each start. */
    look();
    struct pace paces[VOTERS] = {0};
    int good_windows = 0;
    int reference = measure_paces(paces, &good_windows);
    if (reference == NO_WINNER)
        return (struct crystals_result){CRYSTALS_JUDGED, elapsed_ns, {0}};
    if (good_windows < GOOD_WINDOWS && !(good_windows && all_agree(paces)))
        return (struct crystals_result){CRYSTALS_SPOILED, lines[reference].ns, {0}};

    int winner = vote_winner(paces);
    if (winner == NO_WINNER)
        return (struct crystals_result){
            CRYSTALS_TIED,
            elapsed_ns,
            {voter_name(reference), voter_name(opponent_of(paces, reference))}};
    for (int voter = 0; voter < VOTERS; voter++) {
        if (paces[voter].high && !vote_agree(paces[voter], paces[winner])) {
            double ratio =
                (paces[voter].low + paces[voter].high) / (paces[winner].low + paces[winner].high);
            crystals_error_ppm[voter] = (ratio - 1) * PPM;
            blame(voter, "has a wrong rate");
        }
    }
    return (struct crystals_result){CRYSTALS_JUDGED, timeline_read(&lines[winner]), {0}};
}

/* ---- While the CPU is halted ---- */

#define HALT_TEST_NS    (2 * NS_PER_MS) /* under three ticks, at the rate that tick_start sets */
#define HALT_TEST_READS 64              /* of the reference, if those take longer */
#define HALTS_A_READ    3
#define MOST_READS      100
#define HALT_TRIES      3
#define HALT_LOSS_PARTS 200
#define MOST_STALLS     3
#define STALLED         UINT64_MAX

/* The tested counter is read before the reference at the start, and after it at the end. So a slow
 * read or a stall can only make the tested counter seem to have gained time. A long stall can
 * hide a loss in that way, so then the result is STALLED. */
static uint64_t measure_halt_loss(const struct counter *counter, const struct counter *reference)
{
    struct timeline tested, truth;
    timeline_start(&tested, counter, 0);
    timeline_start(&truth, reference, 0);
    uint64_t length_ns = MAX(HALT_TEST_NS, HALT_TEST_READS * timeline_read(&truth));
    for (int reads = 0; reads < MOST_READS && truth.ns < length_ns; reads++) {
        /* On a slow bus a tick is due again after each read, and that ends the first halt at once.
         */
        for (int i = 0; i < HALTS_A_READ; i++)
            halt_until_interrupt();
        timeline_read(&truth);
    }
    uint64_t tested_ns = timeline_read(&tested);
    if (tested_ns > 2 * (length_ns + HALTS_A_READ * (uint64_t)tick.schedule.period_ns))
        return STALLED;
    return tested_ns < truth.ns - truth.ns / HALT_LOSS_PARTS ? truth.ns - tested_ns : 0;
}

uint64_t crystals_judge_halted(void)
{
    crystals_votes++;
    const struct counter *reference = calibration_start_reference();
    if (!reference || !counter_is_sound(&tsc_counter))
        return 0;
    uint64_t lost_ns = 0;
    for (int tries = 0; tries < HALT_TRIES; tries++) {
        uint64_t loss_ns = measure_halt_loss(&tsc_counter, reference);
        for (int stalls = 0; loss_ns == STALLED && stalls < MOST_STALLS; stalls++)
            loss_ns = measure_halt_loss(&tsc_counter, reference);
        if (!loss_ns || loss_ns == STALLED)
            return 0;
        lost_ns += loss_ns;
    }
    fault_record(tsc_counter.name, &tsc_counter.fault, "loses time in a halt");
    return lost_ns;
}
