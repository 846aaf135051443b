/* A counter is a chip that tells the time when it is read. Its count goes up at a steady rate, and
 * wraps to 0. Each driver describes its counter here, so the kernel need not know the chip. */
#ifndef DRIVERS_COUNTER_H
#define DRIVERS_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

/* A count, with the TSC just before and just after the instant at which the chip gave it. */
struct sample {
    uint32_t before, after; /* the TSC's low half */
    uint32_t count;
};

/* A reason why a counter that passes the self-test may still fail under an OS. */
struct risk {
    const char *warning, *advice;
};

struct counter {
    const char *name;
    double hz;     /* 0 if this PC has no such counter that works */
    uint64_t mask; /* the largest count */

    /* Why the counter is not used although the PC has it, in at most 25 letters. Usually NULL. */
    const char *fault;

    int quality;           /* The clock uses the working counter with the highest quality. */
    int reference_quality; /* The same for calibrating the TSC. 0 means that it is no reference. */

    void (*detect)(void); /* Optional. Looks for the chip and starts it. Sets `hz` or `fault`. */
    uint64_t (*read)(void);
    void (*sample)(struct sample *sample); /* A reference, or its stopwatch, needs this. */

    /* For the self-test: what a failure of this counter means for an OS, and what to try. */
    const char *advice;

    /* The remaining fields describe quirks. Most counters leave them out. */

    bool is_read_only;        /* Nothing can set its count back. */
    bool is_listed_in_acpi;   /* So an OS can do without it, if it is dead from the start. */
    bool may_be_switched_off; /* Firmware switches this chip off on many healthy PCs. */

    /* For the self-test. Returns NULL if this PC has no such risk. */
    const struct risk *(*find_risk)(void);

    /* Some counters show only the position within a short period, and need another clock, the
     * "second clock", to count the whole periods. This function names that clock, or NULL if there
     * is none. */
    void (*set_second_clock)(uint64_t (*read_ns)(void));

    /* Such a counter follows its second clock, so comparing the two proves nothing. This function
     * starts and returns an independent counter on the same crystal. */
    const struct counter *(*start_stopwatch)(void);
};

/* For `detect`: whether the count changes within a bounded number of reads. */
static inline bool counter_is_moving(const struct counter *counter)
{
    enum { MOST_READS = 1000 };
    uint64_t first = counter->read();
    for (int reads = 0; reads < MOST_READS; reads++)
        if (counter->read() != first)
            return true;
    return false;
}

/* Returns the counter to read in order to compare this chip with other chips. */
static inline const struct counter *counter_stopwatch(const struct counter *counter)
{
    return counter->start_stopwatch ? counter->start_stopwatch() : counter;
}

#endif
