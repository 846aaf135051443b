#include "labs/addons/retrace.h"
#include "labs/addons/critical.h"
bool retrace_wait(bool *seen_low, uint64_t deadline)
{
    uint32_t eflags = critical_begin();
    bool found = false;
    do {
        bool high = in8(0x3DA) & 8;
        found = high && *seen_low;
        *seen_low |= !high;
    } while (!found && !deadline_passed(deadline));
    critical_end(eflags);
    return found;
}
