/* The solution of the lab `slowticks`. Nothing is rounded, so nothing drifts. */
#include "labs/addons/slowticks.h"

void slow_ticks_add(struct slow_ticks *slow, uint64_t length)
{
    uint64_t gathered = slow->remainder + length;
    slow->count += (uint32_t)(gathered / SLOW_TICK_LENGTH);
    slow->remainder = (uint32_t)(gathered % SLOW_TICK_LENGTH);
}
