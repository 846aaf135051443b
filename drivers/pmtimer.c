/* The ACPI power management timer (PM timer): a counter of 24 or 32 bits behind one port. In spite
 * of its name, the kernel takes no interrupts from it.
 * Datasheet: the ACPI Specification, "Power Management Timer". */
#include "drivers/acpi.h"
#include "drivers/chips.h"
#include "drivers/pic.h"
#include "drivers/x86.h"

#define PMTIMER_HZ   3579545
#define MASK_24_BITS 0xFFFFFF
#define READ_TRIES   5

static uint16_t timer_port;

/* The chipsets PIIX4 and ICH4 can return a very wrong value while the count is changing. A read is
 * good if it lies between the reads before and after it. Equal reads are good too. */
static bool lies_between(uint32_t first, uint32_t middle, uint32_t last)
{
    uint32_t mask = (uint32_t)pmtimer_counter.mask;
    uint32_t span = (last - first) & mask;
    return ((middle - first) & mask) <= span && span <= mask / 2;
}

static uint64_t read(void)
{
    uint32_t middle = 0;
    for (int tries = 0; tries < READ_TRIES; tries++) {
        uint32_t first = in32(timer_port);
        middle = in32(timer_port);
        if (lies_between(first, middle, in32(timer_port)))
            break;
    }
    /* A port that has been switched off reads as all ones. That must not pass for a jump ahead. */
    static uint32_t count;
    if (middle != UINT32_MAX)
        count = middle & (uint32_t)pmtimer_counter.mask;
    return count;
}

static void take_sample(struct sample *sample)
{
    for (int tries = 0; tries < READ_TRIES; tries++) {
        uint32_t first = in32(timer_port);
        sample->before = (uint32_t)rdtsc();
        sample->count = in32(timer_port);
        sample->after = (uint32_t)rdtsc_after_read();
        if (lies_between(first, sample->count, in32(timer_port)))
            break;
    }
}

static void detect(void)
{
    timer_port = acpi()->timers.pmtimer_port;
    pmtimer_counter.mask = acpi()->timers.pmtimer_has_32_bits ? UINT32_MAX : MASK_24_BITS;
    pmtimer_counter.hz = timer_port && counter_is_moving(&pmtimer_counter) ? PMTIMER_HZ : 0;
    pmtimer_counter.fault = timer_port && !pmtimer_counter.hz ? "in ACPI, but dead" : NULL;
}

struct counter pmtimer_counter = {
    .name = "pmtimer",
    .quality = 200,
    .reference_quality = 100,
    .detect = detect,
    .read = read,
    .sample = take_sample,
    .advice = "An OS may blame a good TSC for this. Update the firmware. Linux: boot with "
              "tsc=nowatchdog. Windows: bcdedit /set useplatformclock false",
    .is_read_only = true,
    .is_listed_in_acpi = true,
};
