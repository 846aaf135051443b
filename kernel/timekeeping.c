/* Starts the parts of kernel/time/ in order, and says what follows each interrupt of a timer. */
#include "kernel/timekeeping.h"

#include "drivers/chips.h"
#include "drivers/pit.h"
#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "kernel/calibration/references.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/cpu/program_call.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/panic.h"
#include "kernel/run/settings.h"
#include "kernel/run/time_chips.h"
#include "kernel/time/alarm.h"
#include "kernel/time/callbacks.h"
#include "kernel/time/counters.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/share.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"
#include "kernel/time/timer18.h"
#include "kernel/time/watchdog.h"

#include <stddef.h>

/* Handlers can ask for a new rate at every tick, so the time to start it counts as theirs. */
static void try_new_rate(void)
{
    uint64_t old_start_ns = tick.started_ns;
    tick_try_new_rate();
    if (tick.started_ns != old_start_ns)
        share_add_kernels_time(clock_ns() - deferred.since_ns);
}

static void do_deferred_work(void)
{
    /* An interrupt inside a program's handler only keeps the time. The rest has to wait. */
    if (program_has_tick_let_in && program_call_is_interrupted()) {
        tick_count_slow_ticks(deferred.since_ns);
        return;
    }
    while (deferred.is_waiting) {
        deferred.is_waiting = false;
        if (deferred.since_ns >= alarms_ring_from_ns || (one_shot.timer && !one_shot.is_running))
            alarms_ring(deferred.since_ns);
        if (deferred.is_held)
            return;
        if (watchdog_is_due())
            time_chips_watch();
        if (tick_has_new_rate)
            try_new_rate();
        if (callbacks_may_be_due())
            callbacks_serve();
    }
}

static void set_time_of_day(void)
{
    uint32_t seconds = 0; /* with no RTC, it is midnight */
    rtc_read_time(&seconds);
    timer18_set_day_seconds(seconds);
    if (!boot.uefi)
        timer18_keep_bios_count();
}

void timekeeping_start(uint64_t entry_tsc)
{
    /* The counters and the clock. */
    pit_start(PIT_MAX_DIVISOR);                   /* 18.2 Hz, until the tick sets another rate */
    chips_detect();                               /* Which counters and timers does this PC have? */
    calibration_adopt(calibration_measure(NULL)); /* How fast does rdtsc count? */
    if (!counters_best())
        panic("No timer counts on this PC (PIT, HPET, PM timer), and the TSC has no reference.");
    double seconds = tsc_counter.hz ? (double)(clock_tsc() - entry_tsc) / tsc_counter.hz : 0;
    counters_choose(settings_wanted_counter(), nearest(seconds * NS_PER_SECOND));

    /* The timers and the tick. They need the clock. */
    interrupts_let_in(); /* An interrupt that the firmware left waiting must not pass for a tick. */
    interrupts_set_handler(IRQ0_VECTOR, tick_interrupt);
    interrupts_set_deferred_work(do_deferred_work);
    heartbeat_start();
    time_chips_start(); /* chooses the timer that gives the tick, and sets its rate */
    interrupts_finish();
    interrupts_on();

    set_time_of_day(); /* It needs the tick's 18.2 Hz count. */
}
