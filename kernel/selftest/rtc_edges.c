/* The RTC's seconds are polled, so each edge is known to lie between two looks. IRQ8 adds a look
 * right after the edge. Polling alone must be enough, because an HPET that gives the tick takes
 * that line away from the RTC. */
#include "kernel/selftest/rtc_edges.h"

#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/alarm.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/tick_source.h"

#include <stddef.h>

/* This is no whole part of a tick, so that the looks seldom delay one. On a PC with no one-shot
 * timer, they come with each tick. */
#define POLL_NS (430 * NS_PER_US)

/* On a very slow PC, the pause between two looks is at least this many times the cost of a tick and
 * a port access. Otherwise the looks would leave no time for anything else. */
#define POLL_COSTS UINT64_C(4)

/* After an edge, the looks pause until shortly before the next one. So they disturb little. */
#define PAUSE_NS (996 * NS_PER_MS)

/* Nobody watches the RTC during a stall. So a gap between two looks counts only up to a limit. */
#define CEASED_NS      (1500 * NS_PER_MS)
#define LONGEST_GAP_NS (250 * NS_PER_MS)

/* While the RTC says that it is updating, its new second is still to come. But an emulator on a
 * busy host may go on saying so. So that is believed only for as long as a real update can take. */
#define UPDATE_NS (3 * NS_PER_MS)

static struct rtc_edge latest;
static uint64_t last_look_ns;
static uint64_t last_read_ns; /* of the last look that could read the second */
static uint32_t watched_ns;   /* since the second last changed, up to CEASED_NS */
static uint32_t last_second;
static enum rtc_event usual_events;

static void look(void)
{
    uint64_t before_ns = clock_ns();
    watched_ns = MIN(watched_ns + MIN(before_ns - last_look_ns, LONGEST_GAP_NS), CEASED_NS);
    uint32_t second;
    bool was_read = rtc_read_second(&second);
    if (was_read && second != last_second) {
        uint64_t now_ns = clock_ns();
        struct rtc_edge edge = {now_ns, now_ns - MIN(last_look_ns, last_read_ns + UPDATE_NS), 0};
        last_second = second;
        watched_ns = 0;
        if (rtc_read_time(&edge.day_seconds))
            latest = edge;
    }
    last_look_ns = before_ns;
    last_read_ns = was_read ? before_ns : last_read_ns;
}

static void poll(struct alarm *alarm)
{
    look();
    uint64_t least_pause_ns = POLL_COSTS * (tick_cost_ns() + tick_port_access_ns());
    uint64_t soon_ns = deadline_after(MAX(POLL_NS, least_pause_ns));
    alarm_set(alarm,
              latest.ns ? MAX(soon_ns, latest.ns - latest.uncertainty_ns + PAUSE_NS) : soon_ns);
}

static struct alarm poll_alarm = {.ring = poll};

void rtc_edges_start(void)
{
    uint32_t flags = interrupts_off();
    latest = (struct rtc_edge){0};
    last_look_ns = last_read_ns = clock_ns();
    watched_ns = 0;
    rtc_read_time(&last_second);
    last_second %= 60;
    usual_events = rtc_watch(rtc_is_sound() ? RTC_NEW_SECOND | RTC_PERIOD : RTC_NO_EVENT);
    heartbeat_on_irq8(look);
    poll(&poll_alarm);
    interrupts_restore(flags);
}

void rtc_edges_stop(void)
{
    uint32_t flags = interrupts_off();
    alarm_cancel(&poll_alarm);
    heartbeat_on_irq8(NULL);
    rtc_watch(rtc_is_sound() ? usual_events : RTC_NO_EVENT);
    interrupts_restore(flags);
}

struct rtc_edge rtc_latest_edge(void)
{
    uint32_t flags = interrupts_off();
    struct rtc_edge copy = latest;
    interrupts_restore(flags);
    return copy;
}

bool rtc_edges_have_ceased(void)
{
    return watched_ns == CEASED_NS;
}
