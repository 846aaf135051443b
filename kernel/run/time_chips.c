#include "kernel/run/time_chips.h"

#include "drivers/x86.h"
#include "kernel/cpu/fpu.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/panic.h"
#include "kernel/run/settings.h"
#include "kernel/time/alarm.h"
#include "kernel/time/callbacks.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/crystals.h"
#include "kernel/time/faults.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/share.h"
#include "kernel/time/sleep.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"
#include "kernel/time/watchdog.h"

#include <stddef.h>
#include <timer18/report.h>
#include <timer18/text.h>

#define MESSAGE_SIZE  300
#define ROUND_SPACING 8 /* On a very slow PC, rounds are this many times their cost apart. */

/* A round of the watchdog takes less than this many times tick_cost_ns(). */
#define ROUND_TICKS UINT64_C(16)

/* A round waits no longer for a tick when the timers' waits add up to this much. A one-shot
 * interrupt and a beat can both come between two ticks, so there is room for the waits of both. */
#define LATEST_ROUND_NS (OVERDUE_NS + LONGEST_TIMER_WAIT_NS + HEARTBEAT_NS)

/* The run ends after this many votes that blame nobody, unless there is a quiet time between. */
#define MOST_VOTES_IN_VAIN 8
#define QUIET_NS           (10 * NS_PER_SECOND)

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

static struct suspicion suspicion; /* `chip` stays set until the timers have been mended too. */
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
    /* A program can stop the PIT's count. The PIT's crystal is then sound, but time was lost. */
    if (!chip_was_blamed() && clock_counter()->set_second_clock)
        lost_ns = watchdog_lost_by_counters_ns();
    /* A TSC that is still trusted has counted the whole vote, even a stall at either end of it. */
    if (clock_counter() != &tsc_counter || !counter_is_sound(&tsc_counter))
        counters_choose(settings_wanted_counter(), before_ns + result.took_ns + lost_ns);
    tick_reload_clocks_timer();
}

/* If a program writes a divisor to the PIT, a clock that reads the PIT becomes unsteady. The PIT is
 * programmed again after the vote, and the vote cannot see that fault. So such a clock must accuse
 * another timer twice before the kernel believes the clock. */
static bool clock_is_believed_against(const struct timer *timer)
{
    static const struct timer *accused_before;
    bool is_second_time = timer == accused_before;
    accused_before = timer;
    return is_second_time || !clock_counter()->set_second_clock ||
           timer->counter == clock_counter();
}

/* Each fault leaves the clock a little wrong, so a fault that keeps coming back must end the run.
 * That is the case if a program writes to the PIT in every frame, on a PC with no other counter. */
static void count_vote_in_vain(void)
{
    static int votes_in_a_row;
    static uint64_t last_ns;
    votes_in_a_row = clock_ns() - last_ns < QUIET_NS ? votes_in_a_row + 1 : 1;
    last_ns = clock_ns();
    if (votes_in_a_row == MOST_VOTES_IN_VAIN && !counters_can_see_lost_ticks())
        give_up("The only counter, the PIT, gains or loses time again and again. Does the program "
                "write to ports 0x40 and 0x43? Use tick_set_hz.");
}

/* A timer is blamed only after the clock, which accused it, has passed every test. */
static void mend_timers(void)
{
    struct timer *source = tick.source;
    double hz = tick_wanted_hz();
    uint64_t lost_ns = watchdog_lost_ns();
    deferred.is_held = true;
    start_timers(source);
    if (!vote_was_spoiled) /* The test needs a reference that is known to be sound. */
        test_halt(source, lost_ns);
    if (!chip_was_blamed() && suspicion.timer && !vote_was_spoiled &&
        clock_is_believed_against(suspicion.timer)) {
        fault_record(suspicion.chip, &suspicion.timer->fault, suspicion.fault);
        start_timers(source);
    } else if (!chip_was_blamed()) {
        if (suspicion.timer) /* Its new start may have mended it, so it cannot be tested again. */
            suspicion.timer->doubt = suspicion.fault;
        report("warning about=clock against=%s message=%s", suspicion.chip,
               vote_was_spoiled ? "has gained or lost time, and stalls spoiled the vote"
                                : "has gained or lost time, but every crystal is sound");
        /* A clock that has only fallen behind may be due to stalls, or to long use of irq_hold. */
        if (!vote_was_spoiled && (suspicion.timer || !lost_ns))
            count_vote_in_vain();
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

/* ---- The watchdog's rounds ---- */

/* A round takes a while. Unless it is overdue, it waits if it could make a tick, an alarm or a
 * frame late. */
static bool round_is_in_the_way(uint64_t now_ns)
{
    if (callbacks_alarm_has_rung && !watchdog_is_overdue()) /* A callback is waiting already. */
        return true;
    if (deferred.waited_ns / ROUND_SPACING < ROUND_TICKS * tick_cost_ns())
        return true;
    uint64_t round_ns = ROUND_TICKS * tick_cost_ns();
    uint64_t next_tick_ns = tick_last_due_ns() + tick.schedule.period_ns;
    /* An overdue round starts right after a fast tick, where it has the most time before a tick is
     * lost. If that tick does not come, a later beat starts the round. */
    if (watchdog_is_overdue())
        return now_ns != tick.arrived_ns && now_ns < next_tick_ns + tick.schedule.period_ns &&
               tick.schedule.period_ns < round_ns && deferred.waited_ns < LATEST_ROUND_NS;
    uint64_t next_ns = MIN(alarms_next_due_ns(), sleep_deadline_ns(now_ns));
    return MIN(next_ns, next_tick_ns) < now_ns + round_ns;
}

void time_chips_watch(void)
{
    tick_count_slow_ticks(deferred.since_ns); /* Clock goes on even if the ticks have ceased. */
    if (round_is_in_the_way(deferred.since_ns))
        return;
    uint64_t start_ns = clock_ns(); /* A long call of a handler may have followed the interrupt. */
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
    share_add_kernels_time(clock_ns() - start_ns);
}

/* ---- At boot ---- */

void time_chips_start(void)
{
    deferred.is_held = true;
    start_timers(settings_wanted_timer());
    test_halt(settings_wanted_timer(), 0);
    settings_check_chips();
    run_at(options.hz);
    clock_on_standstill(on_standstill);
    deferred.is_held = false;
}
