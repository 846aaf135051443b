#include "kernel/time/heartbeat.h"

#include "drivers/pic.h"
#include "drivers/rtc.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/faults.h"

#define PUNCTUAL_NS ((int64_t)HEARTBEAT_NS / 1024)

struct heartbeat heartbeat;

bool rtc_is_sound(void)
{
    return heartbeat.has_rtc && !heartbeat.fault && !interrupts_has_program_handler(RTC_IRQ);
}

static bool was_borrowed, is_hurried;
static uint64_t hurry_end_ns;
static void (*irq8_listener)(void);

void heartbeat_on_irq8(void (*listener)(void))
{
    irq8_listener = listener;
}

void heartbeat_hurry_until(uint64_t end_ns)
{
    if (!rtc_is_sound() || was_borrowed)
        return;
    rtc_set_periodic_hz(HURRIED_HZ);
    is_hurried = true;
    hurry_end_ns = end_ns;
}

static void set_usual_rate(void)
{
    rtc_set_periodic_hz(HEARTBEAT_HZ);
    is_hurried = false;
}

/* Each of these two returns the time that the interrupt stands for. */

static uint32_t take_beat(uint64_t interval_ns)
{
    heartbeat.has_come = true;
    heartbeat.was_punctual |= __builtin_llabs((int64_t)(interval_ns - HEARTBEAT_NS)) < PUNCTUAL_NS;
    return HEARTBEAT_NS;
}

static uint32_t take_hurried_irq(uint64_t now_ns)
{
    if (now_ns >= hurry_end_ns)
        set_usual_rate();
    return HURRIED_NS;
}

static void rtc_interrupt(void)
{
    static uint64_t last_ns;
    uint64_t now_ns = clock_ns(), interval_ns = now_ns - last_ns;
    last_ns = now_ns;
    bool is_borrowed = interrupts_has_program_handler(RTC_IRQ);
    was_borrowed |= is_borrowed;
    if (was_borrowed)
        interrupts_defer(now_ns, (uint32_t)MIN(interval_ns, HEARTBEAT_NS));
    else
        interrupts_defer(now_ns, is_hurried ? take_hurried_irq(now_ns) : take_beat(interval_ns));
    if (!is_borrowed)
        rtc_count(RTC_PERIOD); /* Until its flags are read, the RTC does not interrupt again. */
    if (irq8_listener)
        irq8_listener();
    pic_acknowledge(RTC_IRQ);
    interrupts_run_program_handler(RTC_IRQ);
}

static void set_up_rtc(void)
{
    set_usual_rate();
    rtc_watch(RTC_PERIOD);
}

void heartbeat_start(void)
{
    heartbeat.has_rtc = rtc_is_present();
    if (!heartbeat.has_rtc)
        return;
    interrupts_set_handler(PIC_FIRST_VECTOR + RTC_IRQ, rtc_interrupt);
    set_up_rtc();
    pic_enable(RTC_IRQ, true);
}

bool heartbeat_is_armed(void)
{
    return pic_is_enabled(RTC_IRQ) && rtc_has_periodic_irq();
}

void heartbeat_revive(void)
{
    if (!rtc_is_sound())
        return;
    if (was_borrowed)
        set_up_rtc();
    was_borrowed = false;
    rtc_count(RTC_PERIOD); /* If a beat was lost, IRQ8 is still high. */
}

void heartbeat_give_up(const char *reason)
{
    fault_record("rtc", &heartbeat.fault, reason);
    rtc_watch(RTC_NO_EVENT);
}
