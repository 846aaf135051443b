/* A stall is time that the CPU spends away from our code even though interrupts are off: in the
 * firmware, called by a system management interrupt (SMI), or waiting for a hypervisor. It shows as
 * a gap between two readings of a counter. */
#ifndef KERNEL_SELFTEST_STALLS_H
#define KERNEL_SELFTEST_STALLS_H

#include "kernel/lib/histogram.h"
#include "kernel/selftest/check.h"

struct stalls {
    struct histogram lengths;
    uint64_t watched_ns;
    uint64_t shortest_ns; /* the shortest gap that counts as a stall */
    uint32_t smis;        /* 0 if the CPU does not count them */
};

/* Forgets all stalls so far. Each later stalls_watch reads `counter`. */
void stalls_start(const struct counter *counter);

/* Watches until `deadline` on the nanosecond clock. Interrupts are let in between short windows. */
void stalls_watch(uint64_t deadline);

/* Counts a long stall at any other time, by the ticks that it held up. Call between all steps. */
void stalls_look_at_ticks(void);

const struct stalls *stalls_so_far(void);
struct check stalls_judge(void);
void stalls_write_records(void);

#endif
