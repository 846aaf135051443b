#include "kernel/io/keyboard.h"

#include "drivers/pic.h"
#include "drivers/ps2.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/io/keys.h"
#include "kernel/io/usb_keyboards.h"
#include "kernel/time/alarm.h"

#include <timer18/clock.h>
#include <timer18/report.h>

/* IRQ1 brings the keys. The 8042 is also polled, for a PC on which IRQ1 never comes. The polls are
 * rare, because each read of an 8042 that the firmware emulates may stall the whole PC. */
#define QUIET_POLL_NS (50370 * NS_PER_US) /* not whole ticks, so it seldom delays a tick */
#define BUSY_POLL_NS  (2 * NS_PER_MS)

static bool may_use_usb;
static bool has_ps2;

static void take_ps2_byte(uint8_t byte)
{
    if (!has_ps2 && (byte == PS2_ACCEPTED || byte < PS2_RELEASED)) {
        has_ps2 = true;
        report("keyboard kind=ps2");
        if (byte == PS2_ACCEPTED) /* the answer to the driver's own command */
            return;
    }
    keys_take_byte(KEYS_FROM_PS2, byte);
}

bool keyboard_has_ps2(void)
{
    return has_ps2;
}

static void on_irq1(void)
{
    pic_acknowledge(PS2_KEYBOARD_IRQ);
    ps2_poll(clock_ns());
}

static void poll_ps2(struct alarm *alarm)
{
    uint64_t now_ns = clock_ns();
    enum ps2_state state = ps2_poll(now_ns);
    if (state == PS2_SILENT && may_use_usb)
        usb_keyboards_start();
    alarm_set(alarm, now_ns + (state == PS2_BUSY ? BUSY_POLL_NS : QUIET_POLL_NS));
}

void keyboard_start(const struct boot_info *boot, bool usb_allowed, bool usb_forced)
{
    static struct alarm ps2_alarm = {.ring = poll_ps2};
    may_use_usb = usb_allowed;
    bool has_8042 = ps2_start(take_ps2_byte);
    if (has_8042) {
        interrupts_set_handler(PIC_FIRST_VECTOR + PS2_KEYBOARD_IRQ, on_irq1);
        pic_enable(PS2_KEYBOARD_IRQ, true);
        alarm_set(&ps2_alarm, clock_ns());
    }
    /* A BIOS usually makes USB keyboards look like PS/2 ones, and does so on every kind of
     * controller. Taking a controller over would end that. */
    if (usb_forced || (usb_allowed && (boot->uefi || !has_8042)))
        usb_keyboards_start();
}
