/* Finds out which crystals are sound, by measuring them all against each other. This takes up to a
 * second with interrupts off, so it is done only after the watchdog has found something wrong. */
#ifndef KERNEL_TIME_CRYSTALS_H
#define KERNEL_TIME_CRYSTALS_H

#include "kernel/time/vote.h"

struct crystals_result {
    enum {
        CRYSTALS_JUDGED,  /* Each chip that is wrong now has a fault. */
        CRYSTALS_SPOILED, /* There were too many stalls to tell. */
        CRYSTALS_TIED,    /* The chips disagree, and none has a second chip on its side. */
    } verdict;
    uint64_t took_ns;
    const char *tied[2]; /* the names of two chips that disagree */
};

/* Call with interrupts off. Uses floating point, and silences the speaker. */
struct crystals_result crystals_judge(void);

/* The calls of crystals_judge and crystals_judge_halted so far. Each starts a stopwatch again. */
extern unsigned crystals_votes;

/* For each chip that has a wrong rate, this says how much too fast the chip ran. */
extern double crystals_error_ppm[VOTERS];

/* An old TSC may stop or slow down while the CPU is halted. This function halts for a few ticks to
 * find that out. If the TSC fails, it gets a fault, and the result is the time that it has lost in
 * this test. Otherwise the result is 0. Needs a tick of 100 Hz or more, and interrupts off. */
uint64_t crystals_judge_halted(void);

#endif
