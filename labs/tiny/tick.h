/* The tick's rate. Whatever turns a count of ticks into a time needs to know it. */
#pragma once
#include <stdint.h>

/* The PIT ticks PIT_HZ / tick_divisor times a second. */
extern uint32_t tick_divisor;

/* Calls pit_start, and notes the divisor. Call this once, before tsc_calibrate. */
void tick_start(uint32_t divisor);
