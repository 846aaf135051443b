#include "labs/addons/retrace.h"
bool retrace_wait(bool *seen_low, uint64_t deadline)
{
    while (!*seen_low && clock_ns() < deadline)
        *seen_low = !vga_in_retrace();
    while (clock_ns() < deadline)
        if (vga_in_retrace())
            return true;
    return false;
}
