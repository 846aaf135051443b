/* The lab `retrace`. labs/retrace.c tells what its function must do. */
#pragma once
#include "labs/tiny/tiny.h"

#define VGA_PORT_STATUS    0x3DA
#define VGA_STATUS_RETRACE 0x08 /* It is set while the beam returns to the top of the screen. */

static inline bool vga_in_retrace(void)
{
    return in8(VGA_PORT_STATUS) & VGA_STATUS_RETRACE;
}

/* Nanoseconds since some moment in the past. The clock comes from whoever uses the add-on. */
uint64_t clock_ns(void);

static inline bool deadline_passed(uint64_t deadline)
{
    return clock_ns() >= deadline;
}

bool retrace_wait(bool *seen_low, uint64_t deadline);
