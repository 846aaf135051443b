#include "kernel/selftest/latency.h"

#include "kernel/lib/memory.h"
#include "kernel/report/report.h"
#include "kernel/selftest/duration.h"
#include "kernel/selftest/tick_meter.h"
#include "kernel/time/clock.h"
#include "kernel/time/sleep.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"

/* At a round rate, the ticks could meet the kernel's other interrupts again and again. */
#define LATENCY_HZ 997

#define MOST_SHARE 0.2 /* of the CPU for the handler, so that each tick finds the CPU halted */

static const char late_advice[] =
    "Sleeps and timers in your OS will end late. Limit the C-states in the firmware's setup. Give "
    "a VM a core of its own.";
static const char fault_advice[] =
    "An OS that waits for such a timer may hang, but most choose another, as timer18 did. Update "
    "the firmware, and reset its settings.";

static struct histogram results[TIMER_COUNT];
static struct histogram *delays; /* of the chosen timer */
static struct timer *usual_source;
static double usual_hz;
static uint64_t watch_end_ns;

void latency_start(void)
{
    memset(results, 0, sizeof results);
    usual_source = tick.source;
    usual_hz = tick_hz();
}

bool latency_choose(int timer)
{
    if (!timers[timer]->hz || (timers[timer]->fault && timers[timer] != tick.source))
        return false;
    delays = &results[timer];
    if (tick.source != timers[timer] && !tick_start(timers[timer]))
        return false;
    tick_set_rate(tick_meter_affordable_hz(LATENCY_HZ, MOST_SHARE));
    return tick.source == timers[timer];
}

/* The alarm that ends the watch can delay a tick. That is not the PC's latency, so the ticks near
 * the end are left out. */
static void observe(uint64_t latency_ns, uint64_t handler_ns)
{
    (void)handler_ns;
    if (tick.arrived_ns - latency_ns + tick.schedule.period_ns / 4 < watch_end_ns)
        histogram_add(delays, latency_ns);
}

void latency_watch(uint64_t deadline)
{
    report_flush(); /* otherwise the serial port's interrupts would delay the timer's */
    watch_end_ns = deadline;
    tick_meter_set(observe);
    sleep_until_near(deadline);
    tick_meter_set(NULL);
    clock_spin_until(deadline);
}

void latency_stop(void)
{
    if (tick.source != usual_source) /* A needless new start could lose a tick. */
        tick_start(usual_source);
    tick_set_rate(usual_hz);
}

const struct histogram *latency_so_far(int timer)
{
    return &results[timer];
}

/* Names each timer that has a fault, from that one on, and the fault if they all have the same. */
static struct check name_faulty_timers(int first)
{
    const char *fault = timers[first]->fault;
    struct check check = check_detail("%s", timers[first]->name);
    for (int i = first + 1; i < TIMER_COUNT; i++) {
        if (!timers[i]->fault)
            continue;
        check = check_detail("%s+%s", check.detail, timers[i]->name);
        fault = timers[i]->fault == fault ? fault : "given up";
    }
    return check_detail("%s: %s", check.detail, fault);
}

/* The 99th percentile is judged, not the worst case. A single late interrupt is due to a stall. */
struct check latency_judge(void)
{
    const char *worst = NULL;
    uint64_t worst_ns = 0;
    for (int i = 0; i < TIMER_COUNT; i++) {
        uint64_t ns = histogram_percentile(&results[i], 99);
        if (results[i].count && ns >= worst_ns) {
            worst = timers[i]->name;
            worst_ns = ns;
        }
    }
    /* A timer with a counter is judged on that counter's line too. The APIC's has only this line.
     */
    for (int i = 0; i < TIMER_COUNT; i++)
        if (timers[i]->fault && !timers[i]->hz)
            return check_fail(name_faulty_timers(i), fault_advice);
    for (int i = 0; i < TIMER_COUNT; i++)
        if (timers[i]->fault)
            return check_warn(name_faulty_timers(i), "a timer is not used", fault_advice);
    if (!worst)
        return check_warn(check_detail("too slow to measure"), "cannot tell", late_advice);
    struct check check =
        check_detail("99%% within %s, %s", duration_in_ascii((double)worst_ns).text, worst);
    return worst_ns > CHECK_LATE_NS ? check_warn(check, "1% over 150 us late", late_advice) : check;
}

void latency_write_records(void)
{
    for (int i = 0; i < TIMER_COUNT; i++)
        if (results[i].count)
            report("latency source=%s samples=%u p50_us=%.2f p99_us=%.2f max_us=%.2f",
                   timers[i]->name, results[i].count,
                   (double)histogram_percentile(&results[i], 50) / NS_PER_US,
                   (double)histogram_percentile(&results[i], 99) / NS_PER_US,
                   (double)results[i].longest_ns / NS_PER_US);
}
