/* The lab `calibration`. labs/calibration.c tells what its function must do. */
#pragma once
#include "labs/tiny/tiny.h"

/* The rate that a datasheet gives for a reference is itself only this exact. */
#define NOMINAL_RATE_PPM 0.2

/* A count, with the low half of the TSC just before and just after the chip gave that count. */
struct sample {
    uint32_t before, after;
    uint32_t count;
};

/* A counter is a chip that tells the time when it is read. Its count goes up at a steady rate, and
 * wraps to 0 after the largest value. */
struct counter {
    const char *name;
    double hz;     /* counts in a second */
    uint64_t mask; /* the largest count */
    uint64_t (*read)(void);
    void (*sample)(struct sample *sample);
};

struct calibration {
    double hz;        /* 0 if the calibration failed */
    double error_ppm; /* how far off `hz` could be, in parts per million */
    double took_us;
    const char *reference;
};

struct calibration calibrate_tsc(const struct counter *reference);
