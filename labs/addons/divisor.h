/* The lab `divisor`. labs/divisor.c tells what its function must do. */
#pragma once
#include "labs/tiny/tiny.h"

#define PIT_MIN_DIVISOR 2 /* tiny.h has PIT_MAX_DIVISOR and PIT_HZ. */

uint32_t pit_divisor_for(double hz);
