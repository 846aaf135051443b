/* The RTC shows only whole seconds, but the moment at which a second begins can be timed finely. */
#ifndef KERNEL_SELFTEST_RTC_EDGES_H
#define KERNEL_SELFTEST_RTC_EDGES_H

#include <stdbool.h>
#include <stdint.h>

/* An edge is the moment at which the RTC begins a new second. */
struct rtc_edge {
    uint64_t ns;             /* on the nanosecond clock */
    uint64_t uncertainty_ns; /* the edge came at most this long before `ns` */
    uint32_t day_seconds;    /* what the RTC showed after the edge */
};

void rtc_edges_start(void);
void rtc_edges_stop(void);

/* Returns all zeros until the first edge has come. */
struct rtc_edge rtc_latest_edge(void);

/* Returns whether the RTC has been watched for well over a second, and has begun no new one. */
bool rtc_edges_have_ceased(void);

#endif
