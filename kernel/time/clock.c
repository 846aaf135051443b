/* The clock. Each tick takes a snapshot: a count, and the time that this count stands for. A reader
 * adds the counts that have passed since the snapshot. A reader of the TSC usually writes nothing.
 */
#include "kernel/time/clock.h"

#include "drivers/chips.h"
#include "drivers/cpu.h"
#include "drivers/x86.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/timeline.h"

#define RATE_BITS     28
#define SHORT_WAIT_NS (100 * NS_PER_MS)
#define TIMED_READS   4 /* in one batch */
#define TIMED_BATCHES 3

#define MOST_EQUAL_COUNTS 16
#define MOST_POLLS        10000

static struct timeline snapshot;
static void (*on_standstill)(void);
static uint32_t tick_period_ns;
static uint32_t read_cost_ns;
static uint32_t counts_per_ns; /* in units of 2^-RATE_BITS, rounded up */

/* ---- A sequence lock ---- */

/* This number is odd while the snapshot is being written. A reader that finds it odd, or finds it
 * changed afterward, may have seen parts of two snapshots. That reader then turns interrupts off,
 * and takes a new snapshot. */
static volatile uint32_t sequence;

static void begin_or_end_writing(void)
{
    compiler_barrier();
    sequence++;
    compiler_barrier();
}

static uint32_t begin_reading(void)
{
    uint32_t even_sequence = sequence & ~1U;
    compiler_barrier();
    return even_sequence;
}

static bool reading_is_valid(uint32_t even_sequence)
{
    compiler_barrier();
    return sequence == even_sequence;
}

/* ---- Taking a snapshot, and reading the time ---- */

/* Handles the usual case, in which the counter never wraps and has made a short step since the
 * snapshot. Returns false in every other case. */
static inline bool count_since_snapshot(uint32_t *counts)
{
    if (snapshot.wraps)
        return false;
    uint64_t step = snapshot.counter->read() - snapshot.count;
    *counts = (uint32_t)step;
    return step >> 32 == 0 && *counts <= snapshot.short_counts;
}

/* If the counter was set back, nobody knows how much time has passed. The clock must not step back,
 * so it jumps past any time that a reader has seen. Two ticks are enough, unless interrupts were
 * off at this very moment. */
static void advance_or_jump(void)
{
    begin_or_end_writing();
    if (!timeline_advance(&snapshot))
        snapshot.ns += 2 * (uint64_t)tick_period_ns;
    begin_or_end_writing();
}

/* If the count stays the same again and again, the counter may have stopped. Nothing that waits for
 * the clock could then find that out, so the clock itself has to tell. */
static void update_any_counter(void)
{
    static int equal_counts;
    uint64_t old_count = snapshot.count;
    advance_or_jump();
    equal_counts = snapshot.count == old_count ? equal_counts + 1 : 0;
    if (equal_counts >= MOST_EQUAL_COUNTS && on_standstill) {
        equal_counts = 0;
        on_standstill();
    }
}

uint64_t clock_update(void)
{
    uint32_t counts;
    if (count_since_snapshot(&counts) && counts > 0) {
        begin_or_end_writing();
        snapshot.count += counts;
        timeline_add(&snapshot, counts);
        begin_or_end_writing();
    } else {
        update_any_counter();
    }
    return snapshot.ns;
}

void clock_on_standstill(void (*listener)(void))
{
    on_standstill = listener;
}

void clock_expect_updates(uint32_t period_ns)
{
    tick_period_ns = period_ns;
}

/* A reader of a counter that wraps takes a snapshot itself. So such a counter keeps time even while
 * no tick comes, as long as the program reads the clock. */
static uint64_t read_any_counter(void)
{
    uint32_t flags = interrupts_off();
    update_any_counter();
    uint64_t ns = snapshot.ns;
    interrupts_restore(flags);
    return ns;
}

uint64_t clock_ns(void)
{
    uint32_t started = begin_reading();
    uint32_t counts;
    if (!count_since_snapshot(&counts))
        return read_any_counter();
    uint64_t ns = snapshot.ns + (timeline_length(&snapshot, counts) >> 32);
    return reading_is_valid(started) ? ns : read_any_counter();
}

uint64_t clock_ns_for_driver(void)
{
    uint32_t counts;
    if (count_since_snapshot(&counts))
        return snapshot.ns + (timeline_length(&snapshot, counts) >> 32);
    advance_or_jump();
    return snapshot.ns;
}

/* ---- The counter behind the clock ---- */

/* The quickest batch is the one that a stall of the CPU disturbed least. */
static uint32_t measure_read_cost(void)
{
    uint64_t quickest_ns = UINT32_MAX;
    for (int batch = 0; batch < TIMED_BATCHES; batch++) {
        uint64_t start_ns = clock_ns(), end_ns = start_ns;
        for (int reads = 0; reads < TIMED_READS; reads++)
            end_ns = clock_ns();
        quickest_ns = MIN(quickest_ns, end_ns - start_ns);
    }
    return 1 + (uint32_t)quickest_ns / TIMED_READS;
}

void clock_use(const struct counter *counter, uint64_t now_ns)
{
    struct timeline fresh;
    timeline_start(&fresh, counter, now_ns);
    begin_or_end_writing();
    snapshot = fresh;
    begin_or_end_writing();
    counts_per_ns = 1 + (uint32_t)(counter->hz / NS_PER_SECOND * (1 << RATE_BITS));
    read_cost_ns = measure_read_cost();
}

const struct counter *clock_counter(void)
{
    return snapshot.counter;
}

uint32_t clock_read_cost_ns(void)
{
    return read_cost_ns;
}

/* ---- Deadlines ---- */

/* The count may have been just about to step, so the wait starts from the next count. */
uint64_t deadline_from(uint64_t now_ns, uint64_t ns)
{
    uint64_t start_ns = now_ns + snapshot.whole_ns;
    return ns > UINT64_MAX - start_ns ? UINT64_MAX : start_ns + ns;
}

uint64_t deadline_after(uint64_t ns)
{
    return deadline_from(clock_ns(), ns);
}

/* A program may wait here with interrupts off, and then no tick can notice a TSC that has stopped.
 * So if the time is the same as in the last call, this function takes a snapshot itself. */
bool deadline_passed(uint64_t deadline)
{
    static uint64_t last_ns;
    uint64_t now_ns = clock_ns();
    last_ns = now_ns == last_ns ? read_any_counter() : now_ns;
    return now_ns >= deadline;
}

/* If the counter never wraps, a short wait polls the counter itself. That is several times quicker
 * than reading the clock, so the wait ends closer to its deadline. Returns true if the deadline has
 * come. The reads are limited, in case the counter stops. */
static inline bool poll_counter_until(uint64_t deadline)
{
    uint32_t started = begin_reading();
    uint64_t (*read)(void) = snapshot.counter->read;
    uint64_t wait_ns = deadline - snapshot.ns;
    if (snapshot.wraps || wait_ns > SHORT_WAIT_NS)
        return false;
    uint64_t end_count =
        snapshot.count + ((uint64_t)((uint32_t)wait_ns + 1) * counts_per_ns >> RATE_BITS);
    if (!reading_is_valid(started))
        return false;
    for (int reads = 0; reads < MOST_POLLS; reads++)
        if (read() > end_count)
            return true;
    return false;
}

void clock_spin_until(uint64_t deadline)
{
    while (!poll_counter_until(deadline) && !deadline_passed(deadline)) {
    }
}

/* ---- The TSC itself ---- */

uint64_t clock_tsc(void)
{
    return cpu_features()->tsc ? rdtsc() : 0;
}

uint64_t clock_tsc_hz(void)
{
    return nearest(tsc_counter.hz);
}
