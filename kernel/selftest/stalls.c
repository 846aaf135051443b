#include "kernel/selftest/stalls.h"

#include "drivers/cpu.h"
#include "drivers/x86.h"
#include "kernel/lib/numbers.h"
#include "kernel/selftest/duration.h"
#include "kernel/time/counters.h"
#include "kernel/time/tick.h"

#include <timer18/report.h>

#define SHORTEST_STALL_NS (10 * NS_PER_US) /* a cache miss or a busy bus takes less */
#define WINDOWS_A_TICK    3         /* Interrupts are off during a window, so this loses no tick. */
#define LONGEST_WINDOW_NS NS_PER_MS /* so that keys and alarms are not late */
#define MISSED_TICKS      3         /* in a row. An emulator may leave out one with no stall. */
#define TRIAL_READS       16

static const char advice[] =
    "Firmware or a hypervisor takes the CPU away. This is the state before an OS takes over from "
    "the firmware, which ends many stalls. Give a VM a core of its own.";

static struct stalls stalls;
static const struct counter *watched;
static uint64_t read_counts;  /* the counts that pass during one undisturbed read */
static uint64_t stall_counts; /* the shortest gap that is a stall */
static uint32_t smis_before;
static uint32_t last_period_ns; /* of the tick, at the last look */

static uint64_t to_counts(uint64_t ns)
{
    return nearest((double)ns * watched->hz / NS_PER_SECOND);
}

static uint64_t to_ns(uint64_t counts)
{
    return nearest((double)counts * NS_PER_SECOND / watched->hz);
}

/* Reads the counter into `last`, and returns how far it has moved. A step back is no stall. */
static uint64_t next_gap(uint64_t *last)
{
    uint64_t now = watched->read();
    uint64_t gap = (now - *last) & watched->mask;
    *last = now;
    return gap > watched->mask / 2 ? 0 : gap;
}

static void choose_counter(const struct counter *counter)
{
    watched = counter;
    read_counts = UINT64_MAX;
    for (int i = 0; i < TRIAL_READS; i++) {
        uint32_t flags = interrupts_off();
        uint64_t last = watched->read();
        uint64_t gap = next_gap(&last);
        interrupts_restore(flags);
        read_counts = MIN(read_counts, gap);
    }
    /* On a slow PC, the reading itself takes many microseconds, and not always as many. */
    stall_counts = MAX(to_counts(SHORTEST_STALL_NS), 3 * (read_counts + 1));
}

void stalls_start(const struct counter *counter)
{
    choose_counter(counter);
    stalls = (struct stalls){.shortest_ns = to_ns(stall_counts)};
    smis_before = cpu_smi_count();
    last_period_ns = tick.schedule.period_ns;
    tick.longest_interval_ns = 0;
}

/* Ends after `window` counts, or at the first stall. Returns the counts that have passed. */
static uint64_t watch_one_window(uint64_t window)
{
    uint64_t passed = 0, gap;
    uint32_t flags = interrupts_off();
    uint64_t last = watched->read();
    uint64_t reads_left = window + 1; /* in case the counter has stopped */
    do {
        gap = next_gap(&last);
        passed += gap;
    } while (gap < stall_counts && passed < window && --reads_left);
    interrupts_restore(flags);
    if (gap >= stall_counts)
        histogram_add(&stalls.lengths, to_ns(gap - read_counts));
    return passed;
}

void stalls_watch(uint64_t deadline)
{
    if (watched->fault)
        choose_counter(counters_best());
    uint64_t window_ns = nearest(NS_PER_SECOND / tick_hz() / WINDOWS_A_TICK);
    uint64_t window = to_counts(MIN(window_ns, LONGEST_WINDOW_NS)), passed = 0;
    do
        passed += watch_one_window(window);
    while (!deadline_passed(deadline));
    stalls.watched_ns += to_ns(passed);
    stalls.smis = cpu_smi_count() - smis_before;
}

/* A stall that a window has seen has held the tick up too, and must not be counted twice. */
void stalls_look_at_ticks(void)
{
    static uint32_t counted;
    uint32_t flags = interrupts_off();
    uint64_t interval_ns = tick.longest_interval_ns;
    /* If the rate has changed since the last look, the interval may belong to either rate. */
    uint64_t period_ns = MAX(tick.schedule.period_ns, last_period_ns);
    last_period_ns = tick.schedule.period_ns;
    tick.longest_interval_ns = 0;
    interrupts_restore(flags);
    bool is_new = stalls.lengths.count == counted || interval_ns > 2 * stalls.lengths.longest_ns;
    if (interval_ns > MISSED_TICKS * period_ns + LONGEST_WINDOW_NS && is_new)
        histogram_add(&stalls.lengths, interval_ns - period_ns);
    counted = stalls.lengths.count;
}

const struct stalls *stalls_so_far(void)
{
    return &stalls;
}

struct check stalls_judge(void)
{
    if (!stalls.lengths.count)
        return check_detail("none over %s", duration_in_ascii((double)stalls.shortest_ns).text);
    struct check check = check_detail("%u, longest %s", stalls.lengths.count,
                                      duration_in_ascii((double)stalls.lengths.longest_ns).text);
    return stalls.lengths.longest_ns > CHECK_LATE_NS
               ? check_warn(check, "a stall over 150 us", advice)
               : check;
}

void stalls_write_records(void)
{
    for (uint64_t from_ns = SHORTEST_STALL_NS; from_ns <= NS_PER_SECOND; from_ns *= 10) {
        uint64_t to_ns = from_ns < NS_PER_SECOND ? 10 * from_ns : UINT64_MAX;
        uint32_t count = histogram_between(&stalls.lengths, from_ns, to_ns);
        if (count)
            report("stall_bin from_us=%.0f count=%u", (double)from_ns / NS_PER_US, count);
    }
    /* With the shorter format, the last argument is not used. */
    report(cpu_features()->counts_smis ? "stalls seconds=%.3f count=%u longest_us=%.1f smis=%u"
                                       : "stalls seconds=%.3f count=%u longest_us=%.1f",
           (double)stalls.watched_ns / NS_PER_SECOND, stalls.lengths.count,
           (double)stalls.lengths.longest_ns / NS_PER_US, stalls.smis);
}
