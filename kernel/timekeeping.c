/* Starts the parts of kernel/time/ in order (see timekeeping_start, at the end), and says what
 * follows each interrupt of a timer. If a
 * chip fails later, the same steps start the time again on the chips that are left. */
#include "kernel/timekeeping.h"

#include "drivers/chips.h"
#include "drivers/pit.h"
#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "kernel/calibration/references.h"
#include "kernel/cpu/fpu.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/cpu/program_call.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/panic.h"
#include "kernel/run/settings.h"
#include "kernel/time/alarm.h"
#include "kernel/time/callbacks.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/crystals.h"
#include "kernel/time/faults.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/share.h"
#include "kernel/time/sleep.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"
#include "kernel/time/timer18.h"
#include "kernel/time/watchdog.h"

#include <stddef.h>
#include <timer18/report.h>
#include <timer18/text.h>

#define MESSAGE_SIZE  300
#define ROUND_SPACING 8 /* On a very slow PC, rounds are this many times their cost apart. */
#define ROUND_TICKS   UINT64_C(16) /* A round of the watchdog costs less than this many ticks. */

static _Noreturn void give_up(const char *what)
{
    char message[MESSAGE_SIZE];
    text_format(message, sizeof message, faults_count() ? "%s The faults: %s." : "%s", what,
                faults_so_far());
    panic(message);
}

/* ---- The timers ---- */

static void start_timers(const struct timer *wanted)
{
    tick_stop();
    one_shot_start();
    if (!tick_start(wanted))
        give_up("No tick source: no interrupt arrives from the PIT, the HPET or the local APIC.");
}

/* The tick must end each halt, so a one-shot timer with a fault will not do. If the TSC is given
 * up, the clock moves forward by what it has lost in this test, and by `earlier_loss_ns`. */
static void test_halt(const struct timer *wanted, uint64_t earlier_loss_ns)
{
    bool may_halt = tick.source->is_periodic || !tick.source->fault;
    uint64_t loss_ns = may_halt ? crystals_judge_halted() : 0;
    if (!loss_ns)
        return;
    uint64_t lost_ns = clock_counter() == &tsc_counter ? earlier_loss_ns + loss_ns : 0;
    counters_choose(settings_wanted_counter(), clock_ns() + lost_ns);
    start_timers(wanted); /* They were measured with the TSC. */
}

static void run_at(double hz)
{
    interrupts_on(); /* Writing a record takes longer than a fast tick. */
    tick_set_hz(hz);
    bool has_one_shot = one_shot.is_punctual || tick.source == one_shot.timer;
    report("alarm source=%s", has_one_shot ? one_shot.timer->name : "tick");
    interrupts_off();
    watchdog_start();
    interrupts_defer(clock_ns(), 0); /* Alarms may have fallen due meanwhile. */
}

/* ---- When a chip fails ----
 * First the clock is mended, with interrupts off. Then the timers are, which needs interrupts. */

static struct suspicion suspicion; /* It has a chip until the timers are mended too. */
static int faults_before;
static bool vote_was_spoiled, is_mending;

static bool chip_was_blamed(void)
{
    return faults_count() != faults_before;
}

/* Holds a vote, and moves the clock to a sound counter. */
static void mend_clock(struct suspicion found)
{
    suspicion = found;
    faults_before = faults_count();
    uint64_t before_ns = clock_ns();
    struct crystals_result result = crystals_judge();
    if (chip_was_blamed() && !counter_is_sound(counters_best()))
        give_up("No counter is left that keeps time.");
    if (result.verdict == CRYSTALS_TIED) {
        char message[MESSAGE_SIZE];
        text_format(message, sizeof message,
                    "The %s and the %s run at different rates, and no third chip can tell which "
                    "is right.",
                    result.tied[0], result.tied[1]);
        give_up(message);
    }
    vote_was_spoiled = result.verdict == CRYSTALS_SPOILED;
    uint64_t lost_ns = chip_was_blamed() ? watchdog_lost_ns() : 0;
    counters_choose(settings_wanted_counter(), before_ns + result.took_ns + lost_ns);
    tick_reload_clocks_timer();
}

/* A timer is blamed only after the clock, which accused it, has passed every test. */
static void mend_timers(void)
{
    struct timer *source = tick.source;
    double hz = tick_wanted_hz();
    uint64_t lost_ns = watchdog_lost_ns();
    deferred.is_held = true;
    start_timers(source);
    test_halt(source, lost_ns);
    if (!chip_was_blamed() && suspicion.timer && !vote_was_spoiled) {
        fault_record(suspicion.chip, &suspicion.timer->fault, suspicion.fault);
        start_timers(source);
    } else if (!chip_was_blamed()) {
        report("warning about=clock against=%s message=%s", suspicion.chip,
               vote_was_spoiled ? "has gained or lost time, and stalls spoiled the vote"
                                : "has gained or lost time, but every crystal is sound");
    }
    run_at(hz);
    deferred.is_held = false;
    suspicion.chip = NULL;
}

/* Any reader of the clock may come here, so the timers have to wait for the next round. */
static void on_standstill(void)
{
    if (is_mending)
        return;
    is_mending = true;
    if (!counter_is_moving(clock_counter())) {
        struct fpu_state state;
        fpu_save(&state);
        watchdog_check();
        mend_clock((struct suspicion){.chip = clock_counter()->name});
        fpu_restore(&state);
    }
    is_mending = false;
}

/* ---- After each interrupt of a timer ---- */

/* A round takes a while. Unless it is overdue, it waits if it could make a tick, an alarm or a
 * frame late.
 */
static bool round_is_in_the_way(uint64_t now_ns)
{
    if (deferred.waited_ns / ROUND_SPACING < ROUND_TICKS * tick_cost_ns())
        return true;
    uint64_t next_ns = MIN(alarms_next_due_ns(), sleep_deadline_ns(now_ns));
    next_ns = MIN(next_ns, tick_last_due_ns() + tick.schedule.period_ns);
    return !watchdog_is_overdue() &&
           (callbacks_alarm_has_rung || next_ns < now_ns + ROUND_TICKS * tick_cost_ns());
}

static void watch(void)
{
    uint64_t start_ns = deferred.since_ns;
    tick_count_slow_ticks(start_ns); /* Clock goes on even if the ticks have ceased. */
    if (round_is_in_the_way(start_ns))
        return;
    struct suspicion found = suspicion.chip ? suspicion : watchdog_check();
    if (found.chip) {
        struct fpu_state state;
        fpu_save(&state);
        if (!suspicion.chip) {
            is_mending = true;
            mend_clock(found);
            is_mending = false;
        }
        mend_timers();
        fpu_restore(&state);
    }
    if (start_ns < share_rest_end_ns())
        share_extend_rest(clock_ns() - start_ns);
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
            watch();
        if (tick_has_new_rate)
            tick_try_new_rate();
        if (callbacks_may_be_due())
            callbacks_serve();
    }
}

/* ---- The start ---- */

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
    deferred.is_held = true;
    interrupts_let_in(); /* An interrupt that the firmware left waiting must not pass for a tick. */
    interrupts_set_handler(IRQ0_VECTOR, tick_interrupt);
    interrupts_set_deferred_work(do_deferred_work);
    heartbeat_start();
    start_timers(settings_wanted_timer());
    test_halt(settings_wanted_timer(), 0);
    settings_check_chips();
    run_at(options.hz);
    clock_on_standstill(on_standstill);
    deferred.is_held = false;
    interrupts_finish();
    interrupts_on();

    set_time_of_day(); /* It needs the tick's 18.2 Hz count. */
}
