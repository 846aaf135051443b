/* Never a cli: one atomic instruction, a read made twice, and a mask at the 8259. */
#include "labs/addons/addons.h"

static uint32_t tickets;
static volatile uint64_t uptime;

uint32_t ticket_take(void)
{
    return __atomic_fetch_add(&tickets, 1, __ATOMIC_SEQ_CST);
}

uint64_t uptime_coarse(void)
{
    for (;;) {
        uint64_t once = uptime;
        if (once == uptime)
            return once;
    }
}

uint64_t uptime_fine(void)
{
    uint8_t mask = in8(0x21);
    out8(0x21, mask | 1);
    uint64_t now = uptime + (counter_read() - (uint32_t)uptime);
    out8(0x21, mask);
    return now;
}

void uptime_tick(void)
{
    uptime = uptime_fine();
}
