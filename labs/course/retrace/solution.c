/* The solution of the lab `retrace`. Each turn of the loop reads the bit only once. With two reads,
 * the retrace could begin between them. */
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
