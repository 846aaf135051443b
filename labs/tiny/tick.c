/* The one place where the tiny kernel sets the rate of its tick. */
#include "tick.h"

#include "tiny.h"

uint32_t tick_divisor = PIT_MAX_DIVISOR;

void tick_start(uint32_t divisor)
{
    tick_divisor = divisor;
    pit_start(divisor);
}
