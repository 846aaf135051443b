/* The lab `slowticks`. labs/slowticks.c tells what its function must do. */
#pragma once
#include "labs/tiny/tiny.h"

/* A slow tick is one of the BIOS's 18.2 ticks a second, and lasts 65,536 clocks of the PIT. The
 * unit of a length is 1/65,536 of such a clock, so the length of a slow tick is exactly 2^32. */
#define LENGTH_PER_PIT_CLOCK 65536
#define SLOW_TICK_LENGTH     (UINT64_C(1) << 32)

struct slow_ticks {
    uint32_t count;
    uint32_t remainder; /* the length gathered toward the next slow tick */
};

void slow_ticks_add(struct slow_ticks *slow, uint64_t length);
