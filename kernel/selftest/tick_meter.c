#include "kernel/selftest/tick_meter.h"

#include "kernel/lib/numbers.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"

#define PHASE_ACCESSES 3 /* Reading the PIT's count takes this many port accesses. */

static tick_observer *observe;

static void metered_tick(void)
{
    /* The timer went on counting after its pulse, so its count is the latency. */
    uint32_t phase = tick.timer->read_phase();
    uint64_t irqs_before = tick.irqs;
    uint64_t oldest_pulse_ns = tick_last_due_ns() + tick.schedule.period_ns;
    tick_interrupt();
    if (tick.irqs == irqs_before) /* The timer did not accept this interrupt as a tick. */
        return;
    uint64_t handler_ns = clock_ns() - tick.arrived_ns;

    /* The count does not show whole periods. If interrupts were off for that long, the schedule
     * says how many periods lie between the oldest pulse that waited and the latest pulse. */
    uint32_t period_ns = tick.schedule.period_ns;
    uint64_t latency_ns = (uint64_t)phase * period_ns / tick.divisor;
    int64_t unseen_ns = (int64_t)(tick.arrived_ns - latency_ns - oldest_pulse_ns) + period_ns / 4;
    if (unseen_ns >= period_ns)
        latency_ns += unseen_ns / period_ns * period_ns;
    observe(latency_ns, handler_ns);
}

double tick_meter_affordable_hz(double hz, double share)
{
    uint32_t access_ns = tick_port_access_ns() / 2; /* That is one read and one write. */
    uint32_t cost_ns = MAX(tick_cost_ns(), PHASE_ACCESSES * access_ns);
    return MIN(hz, share * NS_PER_SECOND / cost_ns);
}

void tick_meter_set(tick_observer *observer)
{
    if (observer)
        observe = observer;
    tick_set_handler(observer ? metered_tick : tick_interrupt);
}
