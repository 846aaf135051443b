#include "kernel/io/usb_keyboards.h"

#include "drivers/pci.h"
#include "drivers/usb/usb.h"
#include "kernel/cpu/free_ram.h"
#include "kernel/cpu/paging.h"
#include "kernel/io/keys.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/alarm.h"
#include "kernel/time/sleep.h"

#include <timer18/clock.h>
#include <timer18/report.h>

/* The search for controllers waits this long, so that it does not slow the first picture. */
#define START_DELAY_NS (300 * NS_PER_MS)

#define LONGEST_STEP_NS (300 * NS_PER_US)
#define MOST_GIVING_WAY 3

/* As lspci and lsusb write them. */
#define CONTROLLER_FIELDS "controller=%02x:%02x.%x id=%04x:%04x"
#define CONTROLLER_VALUES(place, id)                                                               \
    PCI_BUS(place), PCI_DEVICE(place), PCI_FUNCTION(place), (uint16_t)(id), (unsigned)((id) >> 16)

_Static_assert(USB_PAGE_SIZE == FREE_RAM_PAGE_SIZE, "the driver asks for pages of this size");

static void note(unsigned controller, uint32_t id, const char *text)
{
    report("usb " CONTROLLER_FIELDS " note=%s", CONTROLLER_VALUES(controller, id), text);
}

static void keyboard_found(unsigned controller, uint32_t id, const char *speed)
{
    report("keyboard kind=usb " CONTROLLER_FIELDS " speed=%s", CONTROLLER_VALUES(controller, id),
           speed);
}

/* A step runs with interrupts off, so an alarm that fell due meanwhile would be late, and a retrace
 * could go unseen. The step goes after such a moment instead, but gives way only a few times. */
static bool give_way(struct alarm *alarm, uint64_t now_ns)
{
    static unsigned times;
    uint64_t others_ns = MIN(alarms_next_due_ns(), sleep_deadline_ns(now_ns));
    if (others_ns > now_ns + LONGEST_STEP_NS || times == MOST_GIVING_WAY) {
        times = 0;
        return false;
    }
    times++;
    alarm_set(alarm, MAX(others_ns, now_ns) + LONGEST_STEP_NS);
    return true;
}

static void poll(struct alarm *alarm)
{
    uint64_t now_ns = clock_ns();
    if (give_way(alarm, now_ns))
        return;
    uint64_t next_ns = usb_poll(now_ns);
    for (uint8_t byte; usb_read_scancode(&byte);)
        keys_take_byte(KEYS_FROM_USB, byte);
    if (next_ns != USB_NEVER) /* The pause counts from now, so a slow PC has time for other work. */
        alarm_set(alarm, deadline_after(MAX(next_ns, now_ns) - now_ns));
}

static struct alarm poll_alarm = {.ring = poll};

void usb_keyboards_start(void)
{
    static const struct usb_services services = {paging_map_registers, free_ram_take_pages, note,
                                                 keyboard_found};
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    usb_start(&services);
    alarm_set(&poll_alarm, deadline_after(START_DELAY_NS));
}
