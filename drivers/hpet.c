/* The high precision event timer (HPET): a counter of 10 MHz or more, with comparators that
 * interrupt. Datasheet: Intel's IA-PC HPET Specification, revision 1.0a.
 *
 * The kernel's counter is the low 32 bits, because one read gets them all at once. The kernel's
 * timer is comparator 0. While that timer runs, it takes IRQ0 from the PIT and IRQ8 from the RTC.
 */
#include "drivers/acpi.h"
#include "drivers/chips.h"
#include "drivers/cpu.h"
#include "drivers/pic.h"
#include "drivers/x86.h"

#define REG_CAPABILITIES    0x000
#define REG_PERIOD_FS       0x004
#define REG_CONFIG          0x010
#define REG_COUNTER         0x0F0
#define REG_TIMER_CONFIG(n) (0x100 + 0x20 * (n))
#define REG_COMPARATOR(n)   (0x108 + 0x20 * (n))

#define LAST_TIMER(capabilities) ((capabilities) >> 8 & 0x1F)
#define CAN_ROUTE_LEGACY         (1U << 15)

#define CONFIG_RUN    (1U << 0)
#define CONFIG_LEGACY (1U << 1) /* timer 0 replaces the PIT on IRQ0, timer 1 the RTC on IRQ8 */

#define TIMER_LEVEL_TRIGGERED (1U << 1)
#define TIMER_INTERRUPTS      (1U << 2)
#define TIMER_PERIODIC        (1U << 3)
#define TIMER_CAN_REPEAT      (1U << 4)
#define TIMER_SET_FIRST_MATCH (1U << 6)
#define TIMER_32_BITS         (1U << 8)
#define TIMER_SENDS_MESSAGES  (1U << 14)

#define FS_PER_SECOND      1e15
#define LONGEST_PERIOD_FS  100000000 /* the specification's limit: 10 MHz */
#define SHORTEST_PERIOD_FS 1000000   /* 1 GHz: no real one comes near */
#define DETECT_READS       1000
#define START_TRIES        5

static uintptr_t base;
static uint32_t tick_period;

static void change(uint32_t reg, uint32_t clear, uint32_t set)
{
    mmio_write(base + reg, (mmio_read(base + reg) & ~clear) | set);
}

/* An HPET that has been switched off reads as all ones. That must not pass for a jump ahead. */
static uint64_t read(void)
{
    static uint32_t count;
    uint32_t value = mmio_read(base + REG_COUNTER);
    if (value != UINT32_MAX)
        count = value;
    return count;
}

static void take_sample(struct sample *sample)
{
    sample->before = (uint32_t)rdtsc();
    sample->count = mmio_read(base + REG_COUNTER);
    sample->after = (uint32_t)rdtsc_after_read();
}

/* On AMD's SB700 the first access starts up firmware that emulates the HPET, and until that is done
 * the configuration reads as all ones. Written back, they would set every reserved bit. */
static bool wait_until_awake(void)
{
    for (int reads = 0; reads < DETECT_READS; reads++)
        if (mmio_read(base + REG_CONFIG) != UINT32_MAX)
            return true;
    return false;
}

static bool can_tick(void)
{
    return (mmio_read(base + REG_CAPABILITIES) & CAN_ROUTE_LEGACY) &&
           (mmio_read(base + REG_TIMER_CONFIG(0)) & TIMER_CAN_REPEAT);
}

/* Starts the counter, with every comparator off and IRQ0 given back to the PIT. Returns its rate in
 * Hz, or 0 if the device at `base` is no HPET or does not count. */
static double start_counter(void)
{
    if (!wait_until_awake())
        return 0;
    uint32_t period_fs = mmio_read(base + REG_PERIOD_FS);
    if (period_fs < SHORTEST_PERIOD_FS || period_fs > LONGEST_PERIOD_FS)
        return 0;

    uint32_t last_timer = LAST_TIMER(mmio_read(base + REG_CAPABILITIES));
    for (uint32_t timer = 0; timer <= last_timer; timer++)
        change(REG_TIMER_CONFIG(timer),
               TIMER_INTERRUPTS | TIMER_LEVEL_TRIGGERED | TIMER_SENDS_MESSAGES, 0);
    change(REG_CONFIG, CONFIG_LEGACY, CONFIG_RUN);
    return counter_is_moving(&hpet_counter) ? FS_PER_SECOND / period_fs : 0;
}

static void detect(void)
{
    base = acpi()->timers.hpet_address;
    hpet_counter.hz = base ? start_counter() : 0;
    hpet_counter.fault = base && !hpet_counter.hz ? "in ACPI, but dead" : NULL;
    hpet_timer.hz = hpet_counter.hz && can_tick() ? hpet_counter.hz : 0;
}

/* On many of Intel's laptop chips, the HPET stops in the sleep state C10. A halt does not reach
 * that state, so no measurement here can show it. */
static const struct risk *find_risk(void)
{
    static const struct risk c10 = {"may stop in C10",
                                    "The HPET may stop in this CPU's sleep state C10, so Linux "
                                    "does not use it. That does no harm while the TSC is sound."};
    return cpu_may_enter_c10() ? &c10 : NULL;
}

struct counter hpet_counter = {
    .name = "hpet",
    .mask = UINT32_MAX,
    .quality = 300,
    .reference_quality = 200,
    .detect = detect,
    .read = read,
    .sample = take_sample,
    .advice = "An OS that reads the HPET keeps wrong time. Turn it off in the setup. Linux: boot "
              "with hpet=disable. Windows: bcdedit /set useplatformclock false",
    .is_listed_in_acpi = true,
    .find_risk = find_risk,
};

static void stop_ticks(void)
{
    change(REG_TIMER_CONFIG(0), TIMER_INTERRUPTS, 0);
    change(REG_CONFIG, CONFIG_LEGACY, 0);
}

static bool start_ticks(uint32_t period)
{
    tick_period = period;
    /* The counter keeps running, because the clock may use it. With SET_FIRST_MATCH, the first
     * write is the time of the first interrupt and the second is the period. */
    change(REG_CONFIG, 0, CONFIG_LEGACY);
    change(REG_TIMER_CONFIG(0), 0, TIMER_INTERRUPTS | TIMER_PERIODIC | TIMER_32_BITS);
    for (int tries = 0; tries < START_TRIES; tries++) {
        change(REG_TIMER_CONFIG(0), 0, TIMER_SET_FIRST_MATCH);
        mmio_write(base + REG_COMPARATOR(0), (uint32_t)read() + period);
        mmio_read(base + REG_COMPARATOR(0)); /* some chipsets are slow to take the first write */
        mmio_write(base + REG_COMPARATOR(0), period);
        /* A stall of the CPU can leave the next match minutes away. During a stall before the first
         * write, the counter passes the comparator. During a stall between the two writes, a match
         * adds the first value in place of the period. So check the result. */
        uint32_t now = (uint32_t)read();
        uint32_t until_match = mmio_read(base + REG_COMPARATOR(0)) - now;
        if (until_match > 0 && until_match <= period)
            return true;
    }
    stop_ticks();
    return false;
}

/* At each match the comparator moves on by one period, though it may not have done so yet. */
static uint32_t latest_match(uint32_t *now)
{
    uint32_t some_match = mmio_read(base + REG_COMPARATOR(0)) - tick_period;
    *now = (uint32_t)read();
    return *now - (*now - some_match) % tick_period;
}

static uint32_t read_phase(void)
{
    uint32_t now;
    uint32_t match = latest_match(&now);
    return now - match;
}

/* QEMU's HPET can raise two interrupts for one match. Only the first of them is a tick. */
static bool is_new_match(void)
{
    static uint32_t last_match;
    uint32_t now, before = last_match;
    last_match = latest_match(&now);
    return last_match != before;
}

struct timer hpet_timer = {
    .name = "hpet",
    .counter = &hpet_counter,
    .quality = 200,
    .is_periodic = true,
    .takes_irq8 = true,
    .start = start_ticks,
    .stop = stop_ticks,
    .read_phase = read_phase,
    .accept = is_new_match,
    .acknowledge = pic_acknowledge_irq0,
};
