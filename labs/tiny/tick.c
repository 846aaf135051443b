/* The tick's rate. Whatever turns a count of ticks into a time needs to know it. */
#include "tiny.h"

uint32_t tick_divisor = PIT_MAX_DIVISOR;

/* The PIT will tick PIT_HZ / divisor times a second. Call this once, before tsc_calibrate. */
void tick_start(uint32_t divisor)
{
    tick_divisor = divisor;
    pit_start(divisor);
}
