#include "kernel/time/watchdog.h"

#include "drivers/rtc.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"
#include "kernel/time/timeline.h"

#include <stddef.h>
#include <timer18/report.h>

/* ---- The witnesses ----
 * Each chip that tells time is a witness. Its lead is the time that it has counted, less the time
 * that the clock has counted. If either stops, or runs fast or slow, the lead grows and grows. */

#define FORGIVEN_PARTS 1250 /* Each lead shrinks by 800 ppm, more than any sound crystal gains. */

#define START_TRIES        3
#define COUNTER_LIMIT_NS   NS_PER_MS
#define HELD_BEATS         24 /* If these bring no new second, the RTC's time has stopped. */
#define MOST_BEATS_AWAITED 6  /* The watchdog waits this many rounds for a punctual beat. */
#define RTC_LIMIT_NS       (1100 * NS_PER_MS) /* The RTC shows only whole seconds. */

struct witness {
    int64_t lead_ns;
    uint64_t asked_ns; /* The clock's time when the chip was last read, */
    uint64_t delay_ns; /* and how long that read took. A stall makes it long. */
};

static struct witness witnesses[COUNTER_COUNT], rtc, ticks, steady_ticks;
static struct timeline lines[COUNTER_COUNT];
static uint32_t rtc_second;
static int rounds_with_rtc_ahead;

static void add_to_lead(struct witness *witness, uint64_t counted_ns, uint64_t passed_ns)
{
    int64_t forgiven_ns = (int64_t)(passed_ns / FORGIVEN_PARTS);
    witness->lead_ns += (int64_t)(counted_ns - passed_ns);
    witness->lead_ns -= CLAMP(witness->lead_ns, -forgiven_ns, forgiven_ns);
}

/* The chip has counted `counted_ns` more, and was read between `asked_ns` and now. Returns whether
 * its lead is within `limit_ns`, or may be. */
static bool hear(struct witness *witness, uint64_t counted_ns, uint64_t asked_ns, uint64_t limit_ns)
{
    uint64_t delay_ns = clock_ns() - asked_ns;
    add_to_lead(witness, counted_ns, asked_ns - witness->asked_ns);
    limit_ns += delay_ns + witness->delay_ns;
    witness->asked_ns = asked_ns;
    witness->delay_ns = delay_ns;
    return (uint64_t)__builtin_llabs(witness->lead_ns) <= limit_ns;
}

/* A counter that needs a second clock follows the clock, so it proves nothing. */
static bool is_witness(const struct counter *counter)
{
    return counter_is_sound(counter) && counter != clock_counter() && !counter->set_second_clock;
}

static bool counter_is_in_step(int i)
{
    uint64_t before_ns = lines[i].ns, asked_ns = clock_ns();
    uint64_t counted_ns = timeline_read(&lines[i]) - before_ns;
    /* With no TSC, nothing counts this counter's wraps during a long call of a handler. */
    uint64_t passed_ns = asked_ns - witnesses[i].asked_ns;
    if (!lines[i].cycles_per_wrap && passed_ns > counters[i]->mask / 2 * lines[i].whole_ns &&
        lines[i].wraps)
        counted_ns = passed_ns;
    return hear(&witnesses[i], counted_ns, asked_ns, COUNTER_LIMIT_NS);
}

/* The RTC gets ahead if a virtual machine is paused, or if stalls take time from a narrow counter.
 * One punctual beat then shows that both rates are right, so no vote is needed. */
static bool rtc_may_have_jumped(void)
{
    if (rtc.lead_ns < 0 || ++rounds_with_rtc_ahead > MOST_BEATS_AWAITED)
        return false;
    if (heartbeat.was_punctual && rounds_with_rtc_ahead > 1) {
        report("warning about=clock against=rtc message=%s",
               "has fallen a second or more behind, in a pause or in stalls");
        rtc = (struct witness){0};
        rounds_with_rtc_ahead = 0;
    }
    return true;
}

static bool rtc_is_in_step(void)
{
    uint32_t second;
    uint64_t asked_ns = clock_ns();
    if (!rtc_read_second(&second))
        return true;
    uint32_t seconds = (second + 60 - rtc_second) % 60;
    rtc_second = second;
    /* The RTC's beats may go on while its time is held. Its beats and the clock then prove that. */
    static int beats_in_this_second;
    beats_in_this_second = seconds ? 0 : beats_in_this_second + heartbeat.has_come;
    static uint64_t second_began_ns;
    second_began_ns = seconds ? asked_ns : second_began_ns;
    if (beats_in_this_second > HELD_BEATS && asked_ns - second_began_ns > HELD_BEATS * HEARTBEAT_NS)
        heartbeat_give_up("has stopped");
    if (rtc.asked_ns)
        return hear(&rtc, seconds * NS_PER_SECOND, asked_ns, RTC_LIMIT_NS) || rtc_may_have_jumped();
    rtc.asked_ns = clock_ns();
    return true;
}

/* ---- The timers ---- */

/* This many rounds in a row must be bad, because a stall of the CPU can spoil any one round. */
#define BAD_ROUNDS 3

/* Silence needs more rounds, because a beat may be served before a waiting one-shot interrupt. */
#define SILENT_ROUNDS 8

#define POLL_NS    (500 * NS_PER_US)
#define POLL_PARTS 256   /* A poll forgives an error of one part in this many. */
#define MOST_POLLS 20000 /* in case both the timer and the clock have stopped */

/* Lost ticks may still be delivered later, up to this much time in all. */
#define MOST_OWED_NS ((int64_t)NS_PER_SECOND)

static struct {
    uint64_t ns, tick_irqs, lost, arrived_ns;
    uint32_t unsteady_irqs, one_shot_irqs;
    bool had_heartbeat;
} last_round;

static struct rounds {
    int with_no_tick, with_no_one_shot, with_fast_one_shot, out_of_pace;
} rounds; /* in a row */

static bool is_bad_again(int *count, bool is_bad)
{
    *count = is_bad ? *count + 1 : 0;
    return *count >= BAD_ROUNDS;
}

/* Too few ticks prove nothing, because ticks are lost while interrupts are off. But a sound timer
 * never gives too many, although a hypervisor may deliver lost ones later. A new rate starts the
 * count again. */
static bool ticks_are_too_many(uint64_t irqs, uint64_t now_ns)
{
    uint64_t period_ns = tick.schedule.period_ns;
    if (tick.started_ns >= last_round.ns) {
        ticks = (struct witness){.asked_ns = now_ns};
        return false;
    }
    bool is_in_step = hear(&ticks, irqs * period_ns, now_ns, 3 * period_ns + 2 * COUNTER_LIMIT_NS);
    ticks.lead_ns = MAX(ticks.lead_ns, -MOST_OWED_NS);
    return !is_in_step && ticks.lead_ns > 0;
}

/* While all ticks are steady, no tick is lost. So even a small error in the period adds up. Load
 * can also make the ticks later and later, but by less than one period in total. */
static bool steady_ticks_drift(uint64_t irqs, bool all_were_steady)
{
    uint64_t period_ns = tick.schedule.period_ns;
    if (all_were_steady && tick.started_ns < last_round.arrived_ns)
        add_to_lead(&steady_ticks, irqs * period_ns, tick.arrived_ns - last_round.arrived_ns);
    else
        steady_ticks.lead_ns = 0;
    return (uint64_t)__builtin_llabs(steady_ticks.lead_ns) > period_ns + 2 * COUNTER_LIMIT_NS;
}

/* A divisor that is a little too large loses a few ticks, and shows only at the reload. So then a
 * whole period is watched, unless that takes long or the PC is slow. */
static bool should_watch_whole_period(void)
{
    uint32_t period_ns = tick.schedule.period_ns;
    return tick.lost > last_round.lost && period_ns <= NS_PER_MS &&
           clock_read_cost_ns() < period_ns / POLL_PARTS;
}

/* Watches the timer's own count for a moment. If the clock makes a long step, this cannot tell, and
 * returns true. */
static bool tick_keeps_pace(void)
{
    uint32_t poll_ns = MAX(POLL_NS, should_watch_whole_period() ? tick.schedule.period_ns : 0);
    uint64_t start_ns = clock_ns(), now_ns = start_ns, longest_step_ns = 0, counts = 0;
    uint64_t most_counts = UINT64_C(4) * poll_ns * tick.divisor / tick.schedule.period_ns;
    uint32_t phase = tick.timer->read_phase();
    for (int polls = 0; polls < MOST_POLLS && now_ns - start_ns < poll_ns && counts < most_counts;
         polls++) {
        uint64_t before_ns = now_ns;
        uint32_t last_phase = phase;
        phase = tick.timer->read_phase();
        now_ns = clock_ns();
        counts += phase >= last_phase ? phase - last_phase : phase + tick.divisor - last_phase;
        longest_step_ns = MAX(longest_step_ns, now_ns - before_ns);
    }
    int64_t error_ns =
        (int64_t)(counts * tick.schedule.period_ns / tick.divisor - now_ns + start_ns);
    return longest_step_ns >= tick.schedule.period_ns ||
           (uint64_t)__builtin_llabs(error_ns) <=
               longest_step_ns + 2 * NS_PER_US + poll_ns / POLL_PARTS;
}

/* Returns what seems wrong with the periodic timer, or NULL. */
static const char *check_tick(uint64_t now_ns)
{
    uint64_t irqs = tick.irqs - last_round.tick_irqs;
    /* If the clock is made of the ticks, it cannot show for how long they have ceased. */
    bool is_long_ago = now_ns > tick.arrived_ns + BAD_ROUNDS * HEARTBEAT_NS ||
                       (!counters_can_see_lost_ticks() && rounds.with_no_tick >= SILENT_ROUNDS);
    if (is_bad_again(&rounds.with_no_tick, irqs == 0) && is_long_ago)
        return "fell silent";
    if (!counters_can_see_lost_ticks()) /* Then the clock is made of these very ticks. */
        return NULL;
    /* If no tick came one period after the previous tick, the cause is either load or a wrong rate.
     * A stopped PIT may still interrupt each time that the PIT is started. So a round with no tick
     * does not count as a good round. */
    uint32_t unsteady = tick.unsteady_irqs - last_round.unsteady_irqs;
    if (ticks_are_too_many(irqs, now_ns) || steady_ticks_drift(irqs, unsteady == 0) ||
        (irqs && is_bad_again(&rounds.out_of_pace, unsteady == irqs && !tick_keeps_pace())))
        return "has a wrong period";
    return NULL;
}

static const char *check_one_shot(uint64_t now_ns)
{
    /* On a slow bus, the vote cannot see that the clock is a little fast. The timer would get the
     * blame, so the timer may be behind by a few port accesses. */
    enum one_shot_pace pace = one_shot_pace(2 * tick_port_access_ns());
    if (pace == ONE_SHOT_SLOW)
        return "stops or runs slow";
    /* A narrow counter can lose time in a stall, and then the timer seems fast for one wait. */
    if (is_bad_again(&rounds.with_fast_one_shot, pace == ONE_SHOT_FAST))
        return "runs fast";
    bool is_silent = one_shot.irqs == last_round.one_shot_irqs && one_shot_is_overdue(now_ns);
    rounds.with_no_one_shot = is_silent ? rounds.with_no_one_shot + 1 : 0;
    /* A burst of ticks brings many rounds in a short time, and keeps the one-shot interrupt
     * waiting. So the silence must also be long by the clock. */
    static uint64_t silence_began_ns;
    if (rounds.with_no_one_shot == 1)
        silence_began_ns = now_ns;
    bool is_long = now_ns > silence_began_ns + BAD_ROUNDS * HEARTBEAT_NS;
    return rounds.with_no_one_shot >= SILENT_ROUNDS && is_long ? "fell silent" : NULL;
}

/* ---- A round ---- */

static void end_round(uint64_t now_ns)
{
    last_round.ns = now_ns;
    last_round.tick_irqs = tick.irqs;
    last_round.lost = tick.lost;
    last_round.arrived_ns = tick.arrived_ns;
    last_round.unsteady_irqs = tick.unsteady_irqs;
    last_round.one_shot_irqs = one_shot.irqs;
    last_round.had_heartbeat = heartbeat.has_come;
    if (!heartbeat.has_come)
        heartbeat_revive();
    heartbeat.has_come = heartbeat.was_punctual = false;
    deferred.waited_ns = 0;
}

/* The witnesses come last, and so have the last word. If one of them is out of step, the clock may
 * be wrong, and then every timer seems wrong too. */
struct suspicion watchdog_check(void)
{
    struct suspicion found = {0};
    uint64_t now_ns = clock_ns();
    const char *fault = tick.source->is_periodic ? check_tick(now_ns) : NULL;
    if (fault)
        found = (struct suspicion){tick.source->name, tick.source, fault};
    bool is_relied_on = one_shot.timer && (!one_shot.timer->fault || one_shot.timer == tick.source);
    fault = is_relied_on ? check_one_shot(now_ns) : NULL;
    if (fault)
        found = (struct suspicion){one_shot.timer->name, one_shot.timer, fault};

    if (!rtc_is_sound())
        rtc = (struct witness){0};
    else if (!rtc_is_in_step())
        found = (struct suspicion){.chip = "rtc"};
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (is_witness(counters[i]) && !counter_is_in_step(i))
            found = (struct suspicion){.chip = counters[i]->name};
    end_round(now_ns);
    return found;
}

/* A stall during the first reading would stay in the counter's lead for ever. So a reading that
 * took long is made again. */
static void start_witness(int i)
{
    for (int tries = 0; tries < START_TRIES; tries++) {
        uint64_t asked_ns = clock_ns();
        if (is_witness(counters[i]))
            timeline_start(&lines[i], counters[i], 0);
        witnesses[i] = (struct witness){0, asked_ns, clock_ns() - asked_ns};
        if (witnesses[i].delay_ns < COUNTER_LIMIT_NS / 2 + 2 * (uint64_t)clock_read_cost_ns())
            return;
    }
}

void watchdog_start(void)
{
    for (int i = 0; i < COUNTER_COUNT; i++)
        start_witness(i);
    rtc = (struct witness){0};
    if (rtc_is_sound())
        rtc_is_in_step(); /* This is its first reading. */
    ticks = (struct witness){.asked_ns = clock_ns()};
    rounds = (struct rounds){0};
    rounds_with_rtc_ahead = 0;
    steady_ticks = (struct witness){0};
    end_round(ticks.asked_ns);
}

uint64_t watchdog_lost_ns(void)
{
    int64_t least_ns = rtc_is_sound() ? rtc.lead_ns - (int64_t)RTC_LIMIT_NS : 0;
    int64_t lost_ns = 0;
    if (tick.source->counter && !tick.source->counter->fault)
        lost_ns = ticks.lead_ns;
    for (int i = COUNTER_COUNT - 1; i >= 0; i--)
        if (counter_is_sound(counters[i]) && witnesses[i].lead_ns)
            lost_ns = witnesses[i].lead_ns; /* A counter knows best. */
    /* But a counter can wrap unseen during a long call of a handler, and the RTC cannot. */
    return (uint64_t)MAX(MAX(lost_ns, least_ns), 0);
}

uint64_t watchdog_lost_by_counters_ns(void)
{
    int64_t least_ns = INT64_MAX;
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (is_witness(counters[i]))
            least_ns = MIN(least_ns, witnesses[i].lead_ns);
    return least_ns == INT64_MAX ? 0 : (uint64_t)MAX(least_ns, 0);
}

bool watchdog_allows_halt(uint64_t now_ns)
{
    if (tick.source->is_periodic && one_shot.timer && !one_shot.timer->fault)
        return true;
    /* The heartbeat is the second timer. A program can stop it together with the tick, for example
     * by masking every line. So the chips are asked before each halt. */
    bool tick_is_overdue = now_ns > tick.arrived_ns + 2 * (uint64_t)tick.schedule.period_ns;
    bool has_timer = tick.source->is_periodic ? !tick_is_overdue
                                              : !tick.source->fault && !one_shot_is_overdue(now_ns);
    return has_timer && last_round.had_heartbeat && heartbeat_is_armed();
}
