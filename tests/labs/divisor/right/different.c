#include "labs/addons/divisor.h"
uint32_t pit_divisor_for(double hz)
{
    uint32_t divisor = 2;
    for (uint32_t step = 1 << 16; step > 0; step /= 2)
        if (divisor + step <= 65536 && (divisor + step - 0.5) * hz <= 1193182)
            divisor += step;
    return divisor;
}
