#include "labs/addons/slowticks.h"
void slow_ticks_add(struct slow_ticks *slow, uint64_t length)
{
    uint64_t sum = slow->remainder + length;
    while (sum >= SLOW_TICK_LENGTH) {
        sum -= SLOW_TICK_LENGTH;
        slow->count++;
    }
    slow->remainder = sum;
}
