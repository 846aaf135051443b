#include "kernel/run/settings.h"

#include "drivers/acpi.h"
#include "drivers/chips.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/errors.h"
#include "kernel/time/clock.h"
#include "kernel/time/tick.h"

#include <timer18/report.h>
#include <timer18/run.h>
#include <timer18/text.h>

#define MESSAGE_SIZE 200

struct boot_info boot;
struct options options;

void settings_read_boot_info(uint32_t magic, uint32_t address)
{
    boot_info_read(&boot, magic, address);
    report("boot version=%s multiboot=%d firmware=%s", TIMER18_VERSION, boot.multiboot,
           boot.uefi ? "uefi" : "bios");
    if (!boot.multiboot) {
        char message[MESSAGE_SIZE];
        text_format(message, sizeof message,
                    "wrong multiboot magic %08x: running with no options; boot with GRUB or "
                    "qemu -kernel",
                    (unsigned)magic);
        error_add(message);
    }
}

void settings_read_acpi(void)
{
    acpi_read(boot.rsdp);
    if (acpi()->bad_checksums[0])
        report("warning about=acpi tables=%s message=%s", acpi()->bad_checksums,
               "wrong checksum; used all the same");
}

void settings_read_options(void)
{
    options = options_parse(boot.command_line, boot.multiboot == 1, error_add);
}

/* The first word of clock= and of tick= is "auto". The chips follow, in the order of their list. */
struct counter *settings_wanted_counter(void)
{
    return options.clock ? counters[options.clock - 1] : NULL;
}

static void complain(const char *option, const char *wanted, const char *lack, const char *used)
{
    char message[MESSAGE_SIZE];
    text_format(message, sizeof message, "%s=%s: this PC has no %s, so %s is used", option, wanted,
                lack, used);
    error_add(message);
}

struct timer *settings_wanted_timer(void)
{
    return options.tick ? timers[options.tick - 1] : NULL;
}

void settings_check_chips(void)
{
    const struct counter *counter = settings_wanted_counter();
    const struct timer *timer = settings_wanted_timer();
    if (counter && counter != clock_counter())
        complain("clock", counter->name, "such counter that works", clock_counter()->name);
    if (timer && timer != tick.source)
        complain("tick", timer->name, "such timer that interrupts", tick.source->name);
}

uint64_t run_delay_ns(void)
{
    return nearest(options.delay_ms * NS_PER_MS);
}

enum motion run_motion(void)
{
    return options.motion;
}
