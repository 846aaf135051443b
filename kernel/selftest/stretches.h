/* Judges every chip for as long as the self-test runs. The test is cut into stretches of about
 * three seconds, and in each stretch the chips vote. Each chip keeps the record of its worst
 * stretch. */
#ifndef KERNEL_SELFTEST_STRETCHES_H
#define KERNEL_SELFTEST_STRETCHES_H

#include "kernel/time/vote.h"

/* From the best to the worst. */
enum stretch_kind {
    STRETCH_NONE,    /* The chip has had no other chip to be compared with. */
    STRETCH_SPOILED, /* The clock that timed the chip was itself wrong. */
    STRETCH_SOUND,
    STRETCH_UNCLEAR, /* The chip seemed wrong, but a stall could explain that. */
    STRETCH_JUMPED,  /* The chip was wrong in this stretch, but right in the next one. */
    STRETCH_WRONG,
    STRETCH_STOPPED,
};

struct stretch {
    enum stretch_kind kind;
    double ppm;     /* how much faster the chip ran than the voter `against` */
    double gain_ns; /* how much more time it counted than that voter */
    int against;
    double from_s, to_s; /* since the start of the self-test */
};

/* Call when the survey has been started, and has seen the RTC begin a second. */
void stretches_start(void);

/* Call at least every 25 ms. */
void stretches_update(void);

/* Call again and again at the end, in place of stretches_update, until it returns true. It may take
 * a few more stretches, to measure again what was spoiled or wrong. */
bool stretches_finish(void);

/* Returns the worst stretch of that voter. */
const struct stretch *stretches_worst(int voter);

/* Returns when the kernel gave that counter, that timer or the RTC up, in seconds since the start
 * of the self-test. It is negative if that happened before the start, or not at all. For an RTC
 * that has stopped, it is the time of the first second that did not come. */
double stretches_fault_s(const char *const *fault);

/* Writes a `stretch` record for each chip that was measured. */
void stretches_write_records(void);

#endif
