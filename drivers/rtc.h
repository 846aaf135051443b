/* The battery-backed real-time clock. Its time is only ever read, never set.
 * Datasheet: Motorola MC146818A Real-Time Clock Plus RAM. */
#ifndef DRIVERS_RTC_H
#define DRIVERS_RTC_H

#include <stdbool.h>
#include <stdint.h>

#define RTC_IRQ 8

enum rtc_event {
    RTC_NO_EVENT = 0,
    RTC_NEW_SECOND = 1 << 4, /* the same bits in registers B and C */
    RTC_PERIOD = 1 << 6,
};

bool rtc_is_present(void);

/* Seconds since midnight. Returns false if there is no RTC, or its time makes no sense. */
bool rtc_read_time(uint32_t *seconds);

struct rtc_date {
    uint32_t year, month, day; /* the year within its century; January and a first day are 1 */
    uint32_t seconds;          /* since midnight */
};

/* The date and the time of one moment. Returns false as rtc_read_time does. */
bool rtc_read_date(struct rtc_date *date);

/* Reads the seconds alone, from 0 to 59. It never waits: during an update it returns false. */
bool rtc_read_second(uint32_t *second);

/* Sets how often RTC_PERIOD happens: a power of two, from 2 to 8192. Returns the old rate. */
unsigned rtc_set_periodic_hz(unsigned hz);

/* Chooses the events that raise IRQ8, and returns the old choice. */
enum rtc_event rtc_watch(enum rtc_event event);

/* Whether the RTC is running, and is set to raise IRQ8 at each RTC_PERIOD. */
bool rtc_has_periodic_irq(void);

/* Looks for new events, which also lets IRQ8 come again. Returns how often `event` has been seen so
 * far. If it happens twice between two looks, it is seen once. */
uint32_t rtc_count(enum rtc_event event);

#endif
