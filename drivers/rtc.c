#include "drivers/rtc.h"

#include "drivers/x86.h"

#define PORT_INDEX 0x70
#define PORT_DATA  0x71

#define REG_SECONDS 0x00
#define REG_MINUTES 0x02
#define REG_HOURS   0x04
#define REG_DAY     0x07
#define REG_MONTH   0x08
#define REG_YEAR    0x09
#define REG_A       0x0A
#define REG_B       0x0B
#define REG_C       0x0C

#define A_UPDATING    0x80 /* rises 244 us before the time changes, and falls when it has */
#define A_IN_RESET    0x40 /* is set in both divider settings that stop the clock */
#define A_RATE        0x0F
#define A_RATE_2_HZ   0x0F /* each step below this doubles it */
#define B_24_HOURS    0x02
#define B_BINARY      0x04
#define B_EVENTS      0x70
#define HOURS_PM      0x80
#define NOTHING_THERE 0xFF
#define BIOS_HZ       1024

/* An update of the time takes up to 2.2 ms. On a real bus, this many tries take far longer. They
 * also outlast an emulator's update of 244 us, where a try takes only a few nanoseconds. */
#define READ_TRIES 50000
#define DATE_TRIES 3

static uint8_t read_register(uint8_t reg)
{
    uint32_t flags = interrupts_off(); /* a handler could move the index */
    out8(PORT_INDEX, reg);
    uint8_t value = in8(PORT_DATA);
    interrupts_restore(flags);
    return value;
}

static void change_register(uint8_t reg, uint8_t clear, uint8_t set)
{
    uint32_t flags = interrupts_off();
    uint8_t value = (read_register(reg) & ~clear) | set;
    out8(PORT_INDEX, reg);
    out8(PORT_DATA, value);
    interrupts_restore(flags);
}

bool rtc_is_present(void)
{
    return read_register(REG_A) != NOTHING_THERE;
}

static uint32_t decode(uint8_t value, uint8_t format)
{
    return format & B_BINARY ? value : (value >> 4) * 10U + (value & 0xF);
}

static bool decode_time(uint8_t raw_hours, uint8_t raw_minutes, uint8_t raw_seconds,
                        uint32_t *since_midnight)
{
    uint8_t format = read_register(REG_B);
    uint32_t hours = decode(raw_hours, format);
    if (!(format & B_24_HOURS)) /* these run 12, 1, ... 11, twice */
        hours = decode(raw_hours & ~HOURS_PM, format) % 12 + (raw_hours & HOURS_PM ? 12 : 0);
    uint32_t minutes = decode(raw_minutes, format);
    uint32_t seconds = decode(raw_seconds, format);
    if (hours > 23 || minutes > 59 || seconds > 59)
        return false;
    *since_midnight = (hours * 60 + minutes) * 60 + seconds;
    return true;
}

bool rtc_read_time(uint32_t *seconds)
{
    if (!rtc_is_present())
        return false;
    for (int tries = 0; tries < READ_TRIES; tries++) {
        if (read_register(REG_A) & A_UPDATING)
            continue;
        uint8_t raw_seconds = read_register(REG_SECONDS);
        uint8_t raw_minutes = read_register(REG_MINUTES);
        uint8_t raw_hours = read_register(REG_HOURS);
        /* A pause may have carried us into an update, or right across one. */
        if (!(read_register(REG_A) & A_UPDATING) && read_register(REG_SECONDS) == raw_seconds)
            return decode_time(raw_hours, raw_minutes, raw_seconds, seconds);
    }
    return false;
}

bool rtc_read_second(uint32_t *second)
{
    if (read_register(REG_A) & A_UPDATING)
        return false;
    uint8_t raw_seconds = read_register(REG_SECONDS);
    *second = decode(raw_seconds, read_register(REG_B));
    return *second <= 59;
}

unsigned rtc_set_periodic_hz(unsigned hz)
{
    static unsigned current_hz = BIOS_HZ;
    unsigned old_hz = current_hz;
    current_hz = hz;
    uint8_t rate = A_RATE_2_HZ;
    for (; hz > 2; hz /= 2)
        rate--;
    change_register(REG_A, A_RATE, rate);
    return old_hz;
}

enum rtc_event rtc_watch(enum rtc_event event)
{
    enum rtc_event old_event = read_register(REG_B) & (RTC_NEW_SECOND | RTC_PERIOD);
    change_register(REG_B, B_EVENTS, event);
    rtc_count(event);
    return old_event;
}

bool rtc_has_periodic_irq(void)
{
    uint8_t a = read_register(REG_A);
    return !(a & A_IN_RESET) && (a & A_RATE) && (read_register(REG_B) & RTC_PERIOD);
}

/* Reading register C clears all its flags. So they are counted here, and no reader can take an
 * event away from another reader. */
uint32_t rtc_count(enum rtc_event event)
{
    static uint32_t periods, seconds;
    uint32_t flags = interrupts_off();
    uint8_t events = read_register(REG_C);
    if (events != NOTHING_THERE) {
        periods += (events & RTC_PERIOD) != 0;
        seconds += (events & RTC_NEW_SECOND) != 0;
    }
    uint32_t count = event == RTC_PERIOD ? periods : seconds;
    interrupts_restore(flags);
    return count;
}

bool rtc_read_date(struct rtc_date *date)
{
    uint8_t format = read_register(REG_B);
    for (int tries = 0; tries < DATE_TRIES && rtc_read_time(&date->seconds); tries++) {
        date->year = decode(read_register(REG_YEAR), format);
        date->month = decode(read_register(REG_MONTH), format);
        date->day = decode(read_register(REG_DAY), format);
        uint32_t after; /* the same time before and after means that no update came between */
        if (rtc_read_time(&after) && after == date->seconds)
            return date->year <= 99 && date->month >= 1 && date->month <= 12 && date->day >= 1 &&
                   date->day <= 31;
    }
    return false;
}
