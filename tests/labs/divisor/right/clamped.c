#include "labs/addons/divisor.h"
#define MIN(a, b)               ((a) < (b) ? (a) : (b))
#define MAX(a, b)               ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
static int64_t nearest(double value)
{
    return (int64_t)(value + 0.5);
}
uint32_t pit_divisor_for(double hz)
{
    return CLAMP(nearest(PIT_HZ / hz), PIT_MIN_DIVISOR, PIT_MAX_DIVISOR);
}
