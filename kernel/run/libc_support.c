/* What malloc, time and exit need from the kernel, in a program that is built with LIBC=newlib. */
#include "kernel/run/libc_support.h"

#include "drivers/rtc.h"
#include "kernel/cpu/free_ram.h"
#include "kernel/cpu/program_call.h"
#include "kernel/time/timer18.h"

#define FIRST_YEAR 80 /* the RTC has two digits: as in DOS, they stand for 1980 to 2079 */

// NOLINTBEGIN(bugprone-reserved-identifier)

void *__timer18_take_memory(size_t size)
{
    return free_ram_take_for_heap(size);
}

bool __timer18_read_calendar(int64_t *seconds)
{
    static const uint16_t days_before_month[] = {0,   31,  59,  90,  120, 151,
                                                 181, 212, 243, 273, 304, 334};
    struct rtc_date date;
    if (!rtc_read_date(&date))
        return false;
    uint32_t year = date.year + (date.year >= FIRST_YEAR ? 1900 : 2000);
    /* In these years, every fourth is a leap year. Its extra day counts from March on. */
    uint32_t leap_days = (year - (date.month <= 2) - 1968) / 4;
    int64_t days =
        (year - 1970) * 365 + leap_days + days_before_month[date.month - 1] + date.day - 1;
    *seconds = days * SECONDS_PER_DAY + date.seconds;
    return true;
}

void __timer18_leave_handler(void (*next)(void))
{
    program_call_abandon(next);
}

// NOLINTEND(bugprone-reserved-identifier)
