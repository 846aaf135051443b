/* The simulated PC's timer chips. Each one counts the pulses of its own crystal. */
#include "tests/unit/pc_chips.h"

#include "drivers/x86.h"
#include "kernel/lib/numbers.h"
#include "tests/unit/unit.h"

const char *const pc_chip_names[] = {"tsc", "hpet", "pmtimer", "pit", "lapic", "rtc"};

/* ---- The crystals ---- */

#define HPET_PERIOD_FS 69841279
#define RTC_HZ         32768

static const double nominal_hz[] = {PC_TSC_HZ, 1e15 / HPET_PERIOD_FS, 3579545, 105e6 / 88, 25e6,
                                    RTC_HZ};

static struct crystal {
    double pace, counts_per_ns, count_at_start;
    uint64_t start_ns;
} crystals[PC_CHIPS];

static double exact_count(const struct crystal *crystal)
{
    return crystal->count_at_start +
           (double)(int64_t)(pc.now_ns - crystal->start_ns) * crystal->counts_per_ns;
}

uint64_t chip_count(enum pc_chip chip)
{
    return (uint64_t)(int64_t)exact_count(&crystals[chip]);
}

static uint64_t time_of_count(enum pc_chip chip, uint64_t count)
{
    const struct crystal *crystal = &crystals[chip];
    if (count == PC_NEVER || !crystal->counts_per_ns)
        return PC_NEVER;
    double ns = ((double)count - crystal->count_at_start) / crystal->counts_per_ns;
    return crystal->start_ns + (uint64_t)((int64_t)ns + 2);
}

static void run_at(enum pc_chip chip, double share)
{
    struct crystal *crystal = &crystals[chip];
    crystal->count_at_start = exact_count(crystal);
    crystal->start_ns = pc.now_ns;
    crystal->counts_per_ns =
        nominal_hz[chip] / 1e9 * (1 + pc.ppm[chip] / PPM) * crystal->pace * share;
}

void pc_set_pace(enum pc_chip chip, double pace)
{
    crystals[chip].pace = pace;
    run_at(chip, 1);
    cpu_plan();
}

void pc_jump(enum pc_chip chip, int64_t ns)
{
    crystals[chip].count_at_start += (double)ns * crystals[chip].counts_per_ns;
    cpu_plan();
}

void chips_set_halted(bool is_halted)
{
    if (pc.tsc_halt_loss)
        run_at(PC_TSC, is_halted ? 1 - pc.tsc_halt_loss : 1);
    if (pc.apic_stops_in_halt) {
        run_at(PC_LAPIC, is_halted ? 0 : 1);
        cpu_plan();
    }
}

/* ---- The 8254 ---- */

enum { PIT = 0x40, PIT_COMMAND = 0x43 };

static struct pit_channel {
    uint64_t started; /* in input clocks */
    uint32_t divisor; /* 0 while it waits for one */
    uint16_t held;    /* the latched count, or the divisor's low byte */
    bool high_next;
} channels[3];
static uint64_t next_reload = PC_NEVER; /* of channel 0, in input clocks */

static void load(struct pit_channel *channel, uint32_t divisor)
{
    channel->divisor = divisor;
    channel->started = chip_count(PC_PIT);
    if (channel == channels)
        next_reload = divisor ? channel->started + divisor : PC_NEVER;
    cpu_plan();
}

void pc_overwrite_divisor(uint32_t divisor)
{
    load(channels, divisor);
}

static void command_pit(uint8_t command)
{
    struct pit_channel *channel = &channels[command >> 6];
    bool is_tick = channel == channels;
    channel->high_next = false;
    if (command & 0x30) { /* a new mode */
        load(channel, 0);
        if (is_tick && pc.irq0_on_reprogram && pc.pit == PIT_WORKS)
            cpu_request_line(0);
        return;
    }
    assert_false(is_tick && eflags()); /* a handler could read between the two bytes */
    if (!channel->divisor)
        return;
    uint64_t clocks = chip_count(PC_PIT) - channel->started;
    channel->held = (uint16_t)(channel->divisor - clocks % channel->divisor);

    static bool last_was_bad;
    last_was_bad = !last_was_bad && pc.bad_count_odds && !random_below(pc.bad_count_odds);
    if (last_was_bad && channel->held) { /* it may even be above the divisor */
        uint32_t too_high = channel->held + 1 + random_below(channel->divisor / 8);
        channel->held = MIN(too_high, UINT16_MAX);
    }
}

static void write_pit(struct pit_channel *channel, uint8_t byte)
{
    channel->high_next = !channel->high_next;
    if (channel->high_next)
        channel->held = byte;
    else
        load(channel, byte || channel->held ? byte << 8 | channel->held : 65536);
}

static uint8_t read_pit(struct pit_channel *channel)
{
    channel->high_next = !channel->high_next;
    return (uint8_t)(channel->high_next ? channel->held : channel->held >> 8);
}

static uint64_t irq0_due_ns(void)
{
    uint64_t reload_ns = time_of_count(PC_PIT, next_reload);
    return reload_ns == PC_NEVER ? PC_NEVER : reload_ns + pc.irq0_delay_ns;
}

/* ---- The HPET, with comparator 0 only ---- */

enum { HPET_CAPABILITIES = 0, HPET_PERIOD = 4, HPET_CONFIG = 0x10, HPET_COUNTER = 0xF0 };
enum { HPET_TIMER = 0x100, HPET_COMPARATOR = 0x108 };
enum { HPET_CAN_ROUTE = 1 << 15, HPET_LEGACY = 2 };
enum { HPET_INTERRUPTS = 1 << 2, HPET_CAN_REPEAT = 1 << 4, HPET_SET_FIRST_MATCH = 1 << 6 };

static struct {
    uint32_t config, timer, period;
    uint64_t next_match;
} hpet = {.next_match = PC_NEVER};

uint32_t hpet_read(uint32_t reg)
{
    switch (reg) {
    case HPET_CAPABILITIES:
        return HPET_CAN_ROUTE;
    case HPET_PERIOD:
        return HPET_PERIOD_FS;
    case HPET_CONFIG:
        return hpet.config;
    case HPET_TIMER:
        return hpet.timer | HPET_CAN_REPEAT;
    case HPET_COMPARATOR:
        return (uint32_t)hpet.next_match;
    default:
        assert_int_equal(reg, HPET_COUNTER);
        return (uint32_t)chip_count(PC_HPET);
    }
}

void hpet_write(uint32_t reg, uint32_t value)
{
    if (reg == HPET_CONFIG) {
        hpet.config = value;
    } else if (reg == HPET_TIMER) {
        hpet.timer = value;
    } else {
        assert_int_equal(reg, HPET_COMPARATOR);
        uint64_t count = chip_count(PC_HPET);
        if (hpet.timer & HPET_SET_FIRST_MATCH)
            hpet.next_match = count + 1 + (uint32_t)(value - count - 1);
        hpet.period = value;
        hpet.timer &= ~HPET_SET_FIRST_MATCH;
    }
    cpu_plan();
}

/* ---- The RTC, in binary and with 24 hours. Its update normally takes no time. ---- */

enum { RTC_INDEX = 0x70, RTC_DATA, RTC_SECONDS = 0, RTC_MINUTES = 2, RTC_HOURS = 4 };
enum { RTC_UPDATING = 0x80 };
enum { RTC_A = 10, RTC_B, RTC_C, RTC_NEW_SECOND = 0x10, RTC_PERIOD = 0x40, RTC_IRQ_IS_HIGH = 0x80 };

static struct {
    uint8_t index, a, b, c;
    uint64_t seen_count;
} rtc = {.a = 0x26, .b = 0x06};

static uint64_t rtc_period(void)
{
    return 1U << (rtc.a & 0xF) >> 1;
}

static void update_rtc(void)
{
    uint64_t count = chip_count(PC_RTC);
    if (count / rtc_period() != rtc.seen_count / rtc_period())
        rtc.c |= RTC_PERIOD;
    if (count / RTC_HZ != rtc.seen_count / RTC_HZ)
        rtc.c |= RTC_NEW_SECOND;
    rtc.seen_count = count;
    if (rtc.c & rtc.b & (RTC_PERIOD | RTC_NEW_SECOND) && !(rtc.c & RTC_IRQ_IS_HIGH)) {
        rtc.c |= RTC_IRQ_IS_HIGH;
        if (!(hpet.config & HPET_LEGACY))
            cpu_request_line(8);
    }
}

static uint64_t irq8_due_ns(void)
{
    if (!(rtc.b & (RTC_PERIOD | RTC_NEW_SECOND)) || rtc.c & RTC_IRQ_IS_HIGH)
        return PC_NEVER;
    uint64_t period = rtc.b & RTC_PERIOD ? rtc_period() : RTC_HZ;
    return time_of_count(PC_RTC, (rtc.seen_count / period + 1) * period);
}

static uint8_t read_rtc(void)
{
    update_rtc();
    uint64_t seconds = rtc.seen_count / RTC_HZ;
    uint8_t events = rtc.c;
    switch (rtc.index) {
    case RTC_SECONDS:
        return seconds % 60;
    case RTC_MINUTES:
        return seconds / 60 % 60;
    case RTC_HOURS:
        return seconds / 3600 % 24;
    case RTC_A:
        return rtc.a | (pc.now_ns < pc.rtc_updates_until_ns ? RTC_UPDATING : 0);
    case RTC_B:
        return rtc.b;
    case RTC_C:
        rtc.c = 0;
        if (events)
            cpu_plan();
        return events;
    default:
        return 1; /* the date */
    }
}

static void write_rtc(uint8_t value)
{
    assert_true(rtc.index == RTC_A || rtc.index == RTC_B); /* The time is never set. */
    update_rtc();
    *(rtc.index == RTC_A ? &rtc.a : &rtc.b) = value;
    cpu_plan();
}

/* ---- The local APIC's timer ---- */

static uint64_t apic_end = PC_NEVER;

void apic_timer_start(uint32_t counts)
{
    apic_end = counts ? chip_count(PC_LAPIC) + counts + 1 : PC_NEVER;
    cpu_plan();
}

uint32_t apic_timer_count(void)
{
    uint64_t count = chip_count(PC_LAPIC) + 1;
    return apic_end == PC_NEVER || count > apic_end ? 0 : apic_end - count;
}

/* ---- All of them ---- */

void chips_power_on(void)
{
    crystals[PC_RTC].count_at_start = 12.5 * 3600 * RTC_HZ + random_below(RTC_HZ);
    for (int chip = 0; chip < PC_CHIPS; chip++)
        pc_set_pace(chip, chip == PC_PIT && pc.pit == PIT_FROZEN ? 0 : 1);
}

uint64_t chips_interrupt(void)
{
    if (irq0_due_ns() <= pc.now_ns) {
        if (pc.pit == PIT_WORKS && !(hpet.config & HPET_LEGACY))
            cpu_request_line(0);
        uint64_t count = chip_count(PC_PIT); /* A long stall is skipped in one step. */
        if (count > next_reload + 2 * (uint64_t)channels[0].divisor)
            next_reload += ((count - next_reload) / channels[0].divisor - 1) * channels[0].divisor;
        while (irq0_due_ns() <= pc.now_ns)
            next_reload += channels[0].divisor;
    }
    for (; time_of_count(PC_HPET, hpet.next_match) <= pc.now_ns; hpet.next_match += hpet.period)
        if (hpet.config & HPET_LEGACY && hpet.timer & HPET_INTERRUPTS)
            cpu_request_line(0);
    if (time_of_count(PC_LAPIC, apic_end) <= pc.now_ns) {
        apic_end = PC_NEVER;
        if (!pc.apic_timer_silent)
            cpu_request_apic_timer();
    }
    if (irq8_due_ns() <= pc.now_ns)
        update_rtc();
    uint64_t old_chips_ns = MIN(irq0_due_ns(), irq8_due_ns());
    uint64_t hpet_ns = time_of_count(PC_HPET, hpet.next_match);
    uint64_t apic_ns = time_of_count(PC_LAPIC, apic_end);
    return MIN(old_chips_ns, MIN(hpet_ns, apic_ns));
}

uint8_t chips_read_port(uint16_t port)
{
    if (port >= PIT && port < PIT_COMMAND && pc.pit != PIT_ABSENT)
        return read_pit(&channels[port - PIT]);
    return port == RTC_DATA && !pc.lacks_rtc ? read_rtc() : UINT8_MAX;
}

void chips_write_port(uint16_t port, uint8_t value)
{
    if (port == PIT_COMMAND)
        command_pit(value);
    else if (port >= PIT && port < PIT_COMMAND)
        write_pit(&channels[port - PIT], value);
    else if (port == RTC_INDEX)
        rtc.index = value;
    else if (port == RTC_DATA && !pc.lacks_rtc)
        write_rtc(value);
}
