/* Counts the RTC's interrupts in a handler, after it has written a divisor to the PIT. Then it
 * removes the handler for a moment, again and again, and counts after each new install. */
#include "truth.h"

enum { PIT_CHANNEL_0 = 0x40, PIT_COMMAND = 0x43, PIT_MODE_2 = 0x34, DIVISOR_FOR_8_KHZ = 149 };
enum { RTC_IRQ = 8, RTC_INDEX = 0x70, RTC_DATA, RTC_A = 0x0A, RTC_C = 0x0C, A_256_HZ = 0x28 };

static volatile int calls;

static void on_rtc(void)
{
    port_write(RTC_INDEX, RTC_C);
    port_read(RTC_DATA);
    calls++;
}

int app_main(void)
{
    bool was_on = irq_hold();
    irq_install(RTC_IRQ, on_rtc);
    port_write(RTC_INDEX, RTC_A);
    port_write(RTC_DATA, A_256_HZ);
    port_write(PIT_COMMAND, PIT_MODE_2);
    port_write(PIT_CHANNEL_0, DIVISOR_FOR_8_KHZ);
    port_write(PIT_CHANNEL_0, 0);
    irq_release(was_on);
    clock_sleep(2 * NS_PER_SECOND);
    calls = 0;
    clock_sleep(NS_PER_SECOND);
    report("handler calls=%d", calls);
    for (int pause_ms = 5; pause_ms < 300; pause_ms *= 2) {
        irq_install(RTC_IRQ, 0);
        clock_sleep(pause_ms * NS_PER_MS);
        calls = 0;
        irq_install(RTC_IRQ, on_rtc);
        clock_sleep(NS_PER_SECOND / 4);
        report("again calls=%d", calls);
    }
    return 0;
}
