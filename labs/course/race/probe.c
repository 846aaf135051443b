/* Lab race: interrupts each function at each of its instructions. The counter is the TSC, pushed
 * forward between ticks. Before that, each function is tried with no interrupt and with a counter
 * that the probe moves by hand, so that a mistake in its sums is not taken for a race. */
#include "labs/course/probe.h"

enum { IRQ0_VECTOR, LOW_HALF_AT_TICK, TRIES_TWO_TICKS };
enum function { TICKET, COARSE, FINE };

#define HALF_A_WRAP 0x80000000U /* A tick this far on carries into the upper half of the time. */
#define A_LITTLE    0x01000000U /* A tick this far on does not. */

#define ROUNDS             3
#define TICKETS_IN_A_ROUND 22000 /* Together, the rounds pass 2^16. */
#define STEPS_IN_A_ROUND   240

struct span {
    uint64_t from, to;
};

static enum function function;
static uint64_t skipped, in_handler, next_ticket;
static struct span new_tick;
static bool counter_runs;
static uint32_t tick_eip;
static volatile uint32_t ticked;

static struct tick {
    struct span time;
    uint32_t eip, ticket;
} pair[2];
static uint32_t gap_clocks; /* from the end of the pair's first tick to the second */

static uint64_t true_time(void)
{
    return (counter_runs ? rdtsc() : 0) + skipped;
}

uint32_t counter_read(void)
{
    return (uint32_t)true_time();
}

static bool within(uint64_t time, struct span span)
{
    return span.from <= time && time <= span.to;
}

static uint64_t call(void)
{
    return function == TICKET   ? ticket_take()
           : function == COARSE ? uptime_coarse()
                                : uptime_fine();
}

static struct span timed_tick(void)
{
    uint64_t from = true_time();
    uptime_tick();
    return (struct span){from, true_time()};
}

static void handler(struct frame *frame)
{
    tick_eip = frame->eip;
    new_tick = timed_tick();
    in_handler = call();
    new_tick.to = true_time();
    ticked = 1;
    pic_end_of_interrupt(IRQ_PIT);
}

/* The first tick of a pair makes the PIT raise the second. Only the second carries. */
static void pair_handler(struct frame *frame)
{
    struct tick *tick = &pair[ticked];
    if (ticked)
        skipped += HALF_A_WRAP;
    tick->eip = frame->eip;
    tick->time = timed_tick();
    if (function == TICKET)
        tick->ticket = ticket_take();
    pic_end_of_interrupt(IRQ_PIT);
    if (++ticked == 1)
        probe_tick_after(gap_clocks);
}

static void take_tickets(void)
{
    uint64_t value = next_ticket;
    for (int i = 0; i < TICKETS_IN_A_ROUND && (value = call()) == next_ticket; i++)
        value = ++next_ticket;
    bool turned_on = probe_interrupts_off();
    OBSERVE("plain turned_on=%u value=%llu wanted=%llu", turned_on, value, next_ticket);
}

/* Reads the time after each step of the counter, before the tick and after it. */
static void read_times(void)
{
    static const uint32_t steps[] = {1000,       1,          0,          0x60000000,
                                     0x60000000, 0x60000000, 0xC0000000, 0xFFFFFFFF};
    uint64_t last_tick = timed_tick().to, value = 0, wanted = 0;
    uint32_t step = 0;
    for (uint32_t i = 0; i < 2 * STEPS_IN_A_ROUND && value == wanted; i++) {
        if (i % 2 == 0)
            skipped += step = steps[i / 2 % (sizeof steps / sizeof *steps)];
        else
            last_tick = timed_tick().to;
        if (i % 2 == 1 && function == FINE)
            step = 0; /* The counter has not moved since this tick. */
        value = call();
        wanted = function == COARSE ? last_tick : true_time();
    }
    bool turned_on = probe_interrupts_off();
    OBSERVE("plain turned_on=%u value=%llu wanted=%llu step=%u counter=%u", turned_on, value,
            wanted, step, counter_read());
}

static void try_with_no_interrupt(void)
{
    skipped = true_time();
    counter_runs = false;
    uptime_tick();
    bool turned_on = probe_interrupts_off();
    OBSERVE("ticked turned_on=%u", turned_on);
    for (int round = 0; round < ROUNDS; round++)
        (function == TICKET ? take_tickets : read_times)();
    skipped -= rdtsc();
    counter_runs = true;
}

static void try_both_flags(void)
{
    ticked = 0;
    probe_tick_after(1); /* This tick waits, and shows if interrupts are on even for a moment. */
    call();
    bool turned_on = probe_interrupts_off() || ticked;
    probe_wait(&ticked, 1, 10 * CYCLES_PER_MS);
    interrupts_on();
    uint64_t last = call();
    bool turned_off = !probe_interrupts_off();
    OBSERVE("flags turned_on=%u turned_off=%u ticked=%u", turned_on, turned_off, ticked);
    if (function == TICKET)
        next_ticket = last + 1;
}

/* Reading the time now is not a tick, so it must not move the time of the last tick. */
static void try_both_clocks(void)
{
    uptime_tick();
    uint64_t before = uptime_coarse();
    uptime_fine();
    uint64_t after = uptime_coarse();
    probe_interrupts_off();
    OBSERVE("both before=%llu after=%llu", before, after);
}

/* Makes a tick at a time whose low half is the chosen one. */
static struct span aligned_tick(void)
{
    uptime_tick();
    skipped += SETUP[LOW_HALF_AT_TICK] - counter_read();
    return timed_tick();
}

static void interrupt_everywhere(uint32_t step)
{
    for (uint32_t clocks = 1;; clocks++) {
        struct span old_tick = aligned_tick(), during;
        skipped += step;
        ticked = 0;
        during.from = true_time();
        probe_tick_after(clocks);
        interrupts_on();
        uint64_t value = call();
        bool too_late = !ticked, turned_off = !probe_interrupts_off();
        probe_wait(&ticked, 1, 10 * CYCLES_PER_MS);
        during.to = true_time();

        bool right = within(in_handler, new_tick);
        if (function == TICKET)
            right = (value == next_ticket && in_handler == value + 1) ||
                    (in_handler == next_ticket && value == in_handler + 1);
        else if (function == COARSE)
            right &= within(value, old_tick) || within(value, new_tick);
        else
            right &= within(value, during);
        next_ticket += function == TICKET ? 2 : 0;
        if (!right || too_late || turned_off) {
            OBSERVE("swept right=%u turned_off=%u tries=%u eip=%u value=%llu in_handler=%llu "
                    "next_ticket=%llu "
                    "old_tick=%llu new_tick=%llu from=%llu to=%llu",
                    right, turned_off, clocks, tick_eip, value, in_handler, next_ticket - 2,
                    old_tick.from, new_tick.from, during.from, during.to);
            return;
        }
    }
}

/* Calls the function with a pair of ticks on the way, and returns how many came during the call. A
 * wrong result is reported, and ends the probe. */
static uint32_t interrupt_twice(uint32_t clocks)
{
    struct span old_tick = aligned_tick();
    skipped += A_LITTLE;
    uint64_t start = true_time();
    ticked = 0;
    probe_tick_after(clocks);
    interrupts_on();
    uint64_t value = call();
    uint32_t in_time = ticked;
    bool turned_off = !probe_interrupts_off();
    probe_wait(&ticked, 2, 10 * CYCLES_PER_MS);

    bool right = within(value, (struct span){start, true_time()});
    if (function == COARSE) {
        right =
            within(value, old_tick) || within(value, pair[0].time) || within(value, pair[1].time);
    } else if (function == TICKET) {
        uint32_t first = pair[0].ticket, second = pair[1].ticket, last = next_ticket + 2;
        right = (value == next_ticket && first == last - 1 && second == last) ||
                (first == next_ticket && value == last - 1 && second == last) ||
                (first == next_ticket && second == last - 1 && value == last);
        next_ticket += 3;
    }
    if (!right || turned_off) {
        OBSERVE("pair_failed turned_off=%u value=%llu first_eip=%u second_eip=%u", turned_off,
                value, pair[0].eip, pair[1].eip);
        probe_end();
    }
    return in_time;
}

/* Tries each pair of instructions. The shortest gaps end before the first handler has returned, so
 * the second tick comes in the same place. Those gaps are tried only once. */
static void interrupt_everywhere_twice(void)
{
    uint32_t shortest_gap = 1, in_time = 1;
    interrupt_set_handler(SETUP[IRQ0_VECTOR], pair_handler);
    for (uint32_t clocks = 1; in_time > 0; clocks++) {
        for (gap_clocks = shortest_gap; (in_time = interrupt_twice(clocks)) == 2; gap_clocks++) {
            if (clocks == 1 && gap_clocks == shortest_gap + 1 && pair[0].eip == pair[1].eip)
                shortest_gap++;
        }
        OBSERVE("pairs more=%u", in_time);
    }
    interrupt_set_handler(SETUP[IRQ0_VECTOR], handler);
}

void probe_main(void)
{
    interrupts_start();
    interrupt_set_handler(SETUP[IRQ0_VECTOR], handler);
    probe_tick_after(1); /* After this the PIT is silent. */
    pic_start(SETUP[IRQ0_VECTOR], SETUP[IRQ0_VECTOR] + 8);
    pic_unmask(IRQ_PIT);
    for (function = TICKET; function <= FINE; function++) {
        if (!probe_wants(function))
            continue;
        try_with_no_interrupt();
        try_both_flags();
        interrupt_everywhere(HALF_A_WRAP);
        interrupt_everywhere(A_LITTLE);
        if (function == FINE)
            try_both_clocks();
        if (SETUP[TRIES_TWO_TICKS])
            interrupt_everywhere_twice();
    }
}
