/* The RTC's flag is polled often, so each edge is known to lie between two looks. IRQ8 adds a look
 * right after the edge. Polling alone must be enough, because an HPET that gives the tick takes
 * that line away from the RTC. */
#include "kernel/selftest/rtc_edges.h"

#include "drivers/rtc.h"

#include <stddef.h>
#include <timer18/clock.h>
#include <timer18/irq.h>
#include <timer18/timer.h>

#define POLL_NS (500 * NS_PER_US) /* or one tick, on a PC with no one-shot timer */

static struct rtc_edge latest;
static uint64_t last_look_ns;
static uint32_t seconds_seen;
static enum rtc_event usual_events;
static int poll_timer;

static void look(void)
{
    uint64_t now_ns = clock_ns();
    struct rtc_edge edge = {now_ns, now_ns - last_look_ns, 0};
    last_look_ns = now_ns;
    uint32_t seconds_before = seconds_seen;
    seconds_seen = rtc_count(RTC_NEW_SECOND);
    if (seconds_seen != seconds_before && rtc_read_time(&edge.day_seconds))
        latest = edge;
}

static void poll(void *unused)
{
    look();
    poll_timer = timer_after(POLL_NS, poll, unused);
}

void rtc_edges_start(void)
{
    bool was_on = irq_hold();
    latest = (struct rtc_edge){0};
    last_look_ns = clock_ns();
    usual_events = rtc_watch(RTC_NEW_SECOND | RTC_PERIOD);
    seconds_seen = rtc_count(RTC_NEW_SECOND);
    irq_install(RTC_IRQ, look);
    poll_timer = timer_after(POLL_NS, poll, NULL);
    irq_release(was_on);
}

void rtc_edges_stop(void)
{
    bool was_on = irq_hold();
    timer_cancel(poll_timer);
    irq_install(RTC_IRQ, NULL);
    rtc_watch(usual_events);
    irq_release(was_on);
}

struct rtc_edge rtc_latest_edge(void)
{
    bool was_on = irq_hold();
    struct rtc_edge copy = latest;
    irq_release(was_on);
    return copy;
}
