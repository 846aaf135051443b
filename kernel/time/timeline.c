#include "kernel/time/timeline.h"

#include "drivers/chips.h"
#include "drivers/x86.h"
#include "kernel/lib/numbers.h"

#include <timer18/clock.h>

#define TWO_TO_THE_32 4294967296.0
#define WRAP_PARTS    16 /* Long steps are measured in sixteenths of a wrap. */
#define READ_TRIES    3

/* Reads the counter, and the TSC at the same moment. A long stall between the two could pass for a
 * wrap, so then both are read again. */
static void read_with_tsc(struct timeline *line)
{
    for (int tries = 0; tries < READ_TRIES; tries++) {
        line->tsc = line->cycles_per_wrap ? rdtsc() : 0;
        line->count = line->counter->read();
        if (!line->cycles_per_wrap || rdtsc() - line->tsc < line->cycles_per_wrap / WRAP_PARTS)
            return;
    }
}

void timeline_start(struct timeline *line, const struct counter *counter, uint64_t ns)
{
    double count_ns = NS_PER_SECOND / counter->hz;
    uint32_t whole_ns = (uint32_t)count_ns + 1;
    *line = (struct timeline){
        .counter = counter,
        .ns = ns,
        .whole_ns = whole_ns,
        .scale =
            (uint32_t)MIN(count_ns / whole_ns * TWO_TO_THE_32 + 1, UINT32_MAX), /* rounded up */
        .short_counts = UINT32_MAX / whole_ns,
        .wraps = counter->mask < UINT64_MAX,
    };
    if (line->wraps && tsc_counter.hz && !tsc_counter.fault)
        line->cycles_per_wrap = nearest((double)counter->mask / counter->hz * tsc_counter.hz);
    read_with_tsc(line);
}

/* The time that really passed, less the time that the count shows, is close to a whole number of
 * wraps. So the TSC needs to be only roughly right. */
static uint64_t unseen_wraps(const struct timeline *line, uint64_t gap_cycles, uint64_t step)
{
    uint64_t parts_passed = gap_cycles / (line->cycles_per_wrap / WRAP_PARTS);
    uint64_t parts_shown = step / (line->counter->mask / WRAP_PARTS + 1);
    return (parts_passed + WRAP_PARTS / 2 - parts_shown) / WRAP_PARTS;
}

static void add_any_step(struct timeline *line, uint64_t counts)
{
    uint64_t unscaled_ns = counts * line->whole_ns;
    uint64_t length = (unscaled_ns & UINT32_MAX) * line->scale + line->ns_fraction;
    line->ns_fraction = (uint32_t)length;
    line->ns += (unscaled_ns >> 32) * line->scale + (length >> 32);
}

bool timeline_advance(struct timeline *line)
{
    uint64_t mask = line->counter->mask;
    uint64_t last_count = line->count, last_tsc = line->tsc;
    for (int tries = 0; tries < READ_TRIES; tries++) {
        read_with_tsc(line);
        uint64_t step = (line->count - last_count) & mask;
        uint64_t gap_cycles = line->tsc - last_tsc;
        /* If nothing can have set the count back, and no TSC knows better, the last read is true.
         */
        bool is_believed =
            tries == READ_TRIES - 1 && line->counter->is_read_only && !line->cycles_per_wrap;
        if (gap_cycles > line->cycles_per_wrap / 2 && gap_cycles <= INT64_MAX)
            step += unseen_wraps(line, gap_cycles, step) * (mask + 1);
        else if (step > mask - mask / WRAP_PARTS && !is_believed)
            continue; /* A small step back looks like nearly a whole wrap, so read again. */
        add_any_step(line, step);
        return true;
    }
    return false;
}

uint64_t timeline_read(struct timeline *line)
{
    timeline_advance(line);
    return line->ns;
}
