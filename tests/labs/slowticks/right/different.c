#include "labs/addons/slowticks.h"
void slow_ticks_add(struct slow_ticks *slow, uint64_t length)
{
    slow->remainder += (uint32_t)length;
    slow->count += (length >> 32) + (slow->remainder < (uint32_t)length);
}
