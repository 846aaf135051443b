#include "labs/addons/retrace.h"
bool retrace_wait(bool *seen_low, uint64_t deadline)
{
    while (!deadline_passed(deadline)) {
        if (!vga_in_retrace())
            *seen_low = true;
        else if (*seen_low)
            return true;
    }
    return false;
}
