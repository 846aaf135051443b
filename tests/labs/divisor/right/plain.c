#include "labs/addons/divisor.h"
uint32_t pit_divisor_for(double hz)
{
    double divisor = PIT_HZ / hz + 0.5;
    if (divisor > PIT_MAX_DIVISOR)
        return PIT_MAX_DIVISOR;
    return divisor < PIT_MIN_DIVISOR ? PIT_MIN_DIVISOR : (uint32_t)divisor;
}
