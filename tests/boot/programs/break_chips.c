/* Breaks the tick, and perhaps the heartbeat at the same moment. Then it waits for eight seconds.
 * The option delay=, in milliseconds, is the sum of the flags below. */
#include "truth.h"

#include <timer18/run.h>

enum {
    STOP_PIT = 1,
    MASK_LINES = 2,
    END_RTC_IRQ = 4,
    RESET_RTC = 8,
    WAIT_FOR_CLOCK = 16, /* in place of a sleep */
    DO_IT_AGAIN = 32,    /* after each wait */
};

enum { PIT_CHANNEL_0 = 0x40, PIT_COMMAND = 0x43, PIT_MODE_0 = 0x30, MASTER_MASK = 0x21 };
enum { RTC_INDEX = 0x70, RTC_DATA, RTC_A = 0x0A, RTC_B, A_DIVIDER_RESET = 0x76, B_24_HOURS = 2 };

static void write_rtc(uint8_t index, uint8_t value)
{
    port_write(RTC_INDEX, index);
    port_write(RTC_DATA, value);
}

static void break_chips(int flags)
{
    bool was_on = irq_hold();
    if (flags & STOP_PIT) {
        port_write(PIT_COMMAND, PIT_MODE_0);
        port_write(PIT_CHANNEL_0, 1);
        port_write(PIT_CHANNEL_0, 0);
    }
    if (flags & MASK_LINES)
        port_write(MASTER_MASK, 0xFF);
    if (flags & END_RTC_IRQ)
        write_rtc(RTC_B, B_24_HOURS);
    if (flags & RESET_RTC)
        write_rtc(RTC_A, A_DIVIDER_RESET);
    irq_release(was_on);
}

int app_main(void)
{
    int flags = (int)((run_delay_ns() + NS_PER_MS / 2) / NS_PER_MS);
    clock_sleep(NS_PER_SECOND / 2);
    report_clocks("before");
    break_chips(flags);
    int seconds = flags & DO_IT_AGAIN ? 30 : 8;
    for (int64_t end_ns = true_ns() + seconds * (int64_t)NS_PER_SECOND; true_ns() < end_ns;) {
        if (flags & WAIT_FOR_CLOCK) {
            for (int start = timer18_clock(); timer18_clock() == start;) {
            }
        } else {
            clock_sleep(20 * NS_PER_MS);
        }
        if (flags & DO_IT_AGAIN)
            break_chips(flags);
    }
    report_clocks("after");
    return 0;
}
