#include "kernel/selftest/stretches.h"

#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/selftest/rtc_edges.h"
#include "kernel/selftest/survey.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/crystals.h"
#include "kernel/time/faults.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/tick.h"

#include <timer18/report.h>

#define STRETCH_NS        (2500 * NS_PER_MS) /* at least; it then ends at the RTC's next second */
#define LAST_STRETCH_NS   (200 * NS_PER_MS)
#define RTC_PATIENCE_NS   (2200 * NS_PER_MS)
#define SHARP_EDGE_NS     (2 * NS_PER_MS)
#define MOST_EXTRA        3
#define RTC_TOLERANCE_PPM 2000 /* Firmware or a hypervisor can delay the RTC's second a little. */

static struct stretch worst[VOTERS];
static uint64_t started_ns, stretch_began_ns, finish_began_ns;
static int extra_stretches;
static unsigned votes_before_reading; /* A vote after that may belong to the next stretch too. */

/* A stretch is filed only when the next one is known too. */
static struct result {
    struct stretch of[VOTERS];
    bool upsets_clock;  /* The clock's own counter was outvoted, or the RTC might have done so. */
    bool has_vote;      /* The kernel has held a vote, */
    bool has_new_fault; /* and has given a voter up. */
    int wrong_voters, sound_counters;
    bool lacks_ballot; /* There was no winner, and an empty ballot might have decided. */
} waiting;
static bool clock_was_upset_before;

static double seconds_at(uint64_t ns)
{
    return (double)(int64_t)(ns - started_ns) / NS_PER_SECOND;
}

/* ---- One stretch ---- */

static double limit_ppm(int one, int other)
{
    return one == VOTER_RTC || other == VOTER_RTC ? RTC_TOLERANCE_PPM : VOTE_TOLERANCE_PPM;
}

/* This is true for the PIT, whose count wraps so soon that the clock has to count its wraps. */
static bool leans_on_clock(int voter)
{
    return voter != VOTER_RTC && counters[voter]->set_second_clock;
}

static struct pace pace_of(int voter)
{
    struct finding chip = survey_finding(voter);
    if (voter == VOTER_RTC ? heartbeat.fault : counters[voter]->fault)
        return (struct pace){0};
    double margin = (chip.error_ppm + limit_ppm(voter, voter) - VOTE_TOLERANCE_PPM) / PPM;
    /* The RTC is read at moments of its own. A jump of the clock is a larger share of a shorter
     * span, so the paces of two sound chips differ as much as their spans do. */
    if (chip.pace)
        margin +=
            absolute((chip.pace - 1) * (survey_finding(survey_best()).span_ns / chip.span_ns - 1));
    return (struct pace){chip.pace - margin, chip.pace ? chip.pace + margin : 0};
}

/* A voter is compared with the winner, and the winner with a voter that agrees with it. */
static int partner_of(const struct pace paces[], int voter, int winner)
{
    if (winner != NO_WINNER && voter != winner)
        return winner;
    for (int other = 0; other < VOTERS; other++)
        if (other != voter && paces[other].high &&
            (winner == NO_WINNER || vote_agree(paces[voter], paces[other])))
            return other;
    return NO_WINNER;
}

static struct stretch judge_voter(const struct pace paces[], int voter, int winner)
{
    struct finding chip = survey_finding(voter);
    struct stretch result = {.from_s = seconds_at(stretch_began_ns),
                             .to_s = seconds_at(clock_ns())};
    if (chip.state == SURVEY_STOPPED)
        result.kind = STRETCH_STOPPED;
    result.against = partner_of(paces, voter, winner);
    if (!paces[voter].high || result.against == NO_WINNER)
        return result;
    struct finding partner = survey_finding(result.against);
    result.ppm = survey_drift_ppm(&chip, &partner);
    result.gain_ns = chip.gain_ns - partner.gain_ns;
    if (!vote_agree(paces[voter], paces[result.against]))
        result.kind = STRETCH_WRONG;
    else if (absolute(result.ppm) > limit_ppm(voter, result.against))
        result.kind = STRETCH_UNCLEAR;
    else
        result.kind = STRETCH_SOUND;
    return result;
}

static int faulty_voters(void)
{
    int count = heartbeat.fault != NULL;
    for (int i = 0; i < COUNTER_COUNT; i++)
        count += counters[i]->fault != NULL;
    return count;
}

static void read_clocks(void)
{
    votes_before_reading = crystals_votes;
    survey_read_clocks();
}

/* The RTC misses a jump of the clock that comes just after the RTC's second. So the RTC cannot make
 * the clock's counter win against two counters that agree. */
static int count_ballots(const struct pace ballots[VOTERS])
{
    int winner = vote_winner(ballots);
    struct pace without_rtc[VOTERS] = {0};
    memcpy(without_rtc, ballots, COUNTER_COUNT * sizeof *ballots);
    int other = vote_winner(without_rtc);
    bool clock_has_won = winner != NO_WINNER && counters[winner] == clock_counter();
    return clock_has_won && other != NO_WINNER ? other : winner;
}

static struct result judge_stretch(bool rtc_saw_end)
{
    static int faults_before;
    static unsigned votes_before;
    struct result result = {.has_vote = crystals_votes != votes_before};
    result.has_new_fault = result.has_vote && faulty_voters() != faults_before;
    votes_before = votes_before_reading;
    faults_before = faulty_voters();
    /* Two voters may only repeat an error of the clock. These are the PIT, whose time during the
     * kernel's vote is taken from the clock, and an RTC that has not seen the stretch's end. They
     * are judged, but their ballots are empty. */
    struct pace paces[VOTERS], ballots[VOTERS];
    for (int voter = 0; voter < VOTERS; voter++) {
        bool is_empty =
            voter == VOTER_RTC ? !rtc_saw_end : result.has_vote && leans_on_clock(voter);
        paces[voter] = pace_of(voter);
        ballots[voter] = is_empty ? (struct pace){0} : paces[voter];
    }
    int winner = count_ballots(ballots);
    for (int voter = 0; voter < VOTERS; voter++) {
        result.of[voter] = judge_voter(paces, voter, winner);
        if (!ballots[voter].high) {
            result.lacks_ballot |= paces[voter].high && winner == NO_WINNER;
            continue;
        }
        bool is_wrong = result.of[voter].kind == STRETCH_WRONG;
        result.wrong_voters += is_wrong;
        result.sound_counters += voter != VOTER_RTC && !is_wrong;
        result.upsets_clock |= is_wrong && winner != NO_WINNER && voter != VOTER_RTC &&
                               counters[voter] == clock_counter();
    }
    result.upsets_clock |= result.lacks_ballot && !rtc_saw_end;
    return result;
}

/* ---- Filing a stretch ---- */

static enum stretch_kind kind_in_hindsight(int voter, const struct result *next)
{
    const struct stretch *stretch = &waiting.of[voter];
    if (stretch->kind != STRETCH_WRONG && stretch->kind != STRETCH_UNCLEAR)
        return stretch->kind;

    /* Each chip is timed by the clock, and the RTC at moments of its own. So while the clock is
     * wrong, a sound RTC looks wrong too. So does a sound PIT, whose wraps the clock counts,
     * and whose time during a vote is taken from the clock. */
    bool is_lasting = next->of[voter].kind == STRETCH_WRONG;
    if (leans_on_clock(voter) && !is_lasting && (waiting.wrong_voters > 1 || waiting.has_vote))
        return STRETCH_SPOILED;
    bool involves_rtc = voter == VOTER_RTC || stretch->against == VOTER_RTC;
    bool clock_was_upset = clock_was_upset_before || waiting.upsets_clock || next->upsets_clock;
    if (involves_rtc && clock_was_upset)
        return STRETCH_SPOILED;
    if (stretch->kind == STRETCH_UNCLEAR || (waiting.lacks_ballot && !is_lasting))
        return STRETCH_UNCLEAR;

    /* A jump of the clock just after the RTC's second shows in the RTC's next stretch. So if the
     * RTC has decided between two counters, the RTC must be sound in both stretches. */
    if (!involves_rtc && !is_lasting && waiting.sound_counters == 1 &&
        MAX(waiting.of[VOTER_RTC].kind, next->of[VOTER_RTC].kind) > STRETCH_SOUND)
        return STRETCH_UNCLEAR;

    /* With no TSC, a stall takes time from the clock. The RTC is then ahead of every counter, and
     * the counters' wraps may have been counted wrongly. With no RTC, such a stall is not seen. */
    const struct stretch *rtc = &waiting.of[VOTER_RTC];
    bool rtc_is_ahead = involves_rtc ? (voter == VOTER_RTC) == (stretch->ppm > 0)
                                     : rtc->kind == STRETCH_WRONG && rtc->ppm > 0;
    if (!counter_is_sound(&tsc_counter) && (rtc_is_ahead || (!rtc_is_sound() && !is_lasting)))
        return voter == VOTER_RTC ? STRETCH_UNCLEAR : STRETCH_SPOILED;
    return next->of[voter].kind == STRETCH_SOUND ? STRETCH_JUMPED : STRETCH_WRONG;
}

/* The first stretch in which a chip had stopped is kept. Otherwise the largest error is. */
static void file_waiting_stretch(const struct result *next)
{
    for (int voter = 0; voter < VOTERS; voter++) {
        struct stretch stretch = waiting.of[voter];
        stretch.kind = kind_in_hindsight(voter, next);
        /* The chip that the kernel gave up may have been behind the clock all that while. */
        if ((waiting.has_new_fault || next->has_new_fault) && stretch.kind > STRETCH_SOUND)
            stretch.kind = STRETCH_SPOILED;
        if (stretch.kind > worst[voter].kind ||
            (stretch.kind == worst[voter].kind &&
             absolute(stretch.ppm) > absolute(worst[voter].ppm)))
            worst[voter] = stretch;
    }
    clock_was_upset_before = waiting.upsets_clock || waiting.has_new_fault;
    waiting = *next;
}

/* Ends the stretch at the RTC's first second after `least_ns`, if that has come. */
static bool try_to_end_stretch(uint64_t least_ns)
{
    bool has_rtc = survey_finding(SURVEY_RTC).state != SURVEY_ABSENT && !heartbeat.fault;
    /* If the second's start was timed badly, the next one is waited for. */
    struct rtc_edge edge = rtc_latest_edge();
    uint64_t look_ns = one_shot.is_punctual ? 0 : tick.schedule.period_ns;
    bool has_new_second = edge.ns >= least_ns && survey_rtc_read_ns() == edge.ns &&
                          edge.uncertainty_ns < look_ns + SHARP_EDGE_NS;
    if (!deadline_passed(has_rtc && !has_new_second ? least_ns + RTC_PATIENCE_NS : least_ns))
        return false;
    struct result result = judge_stretch(has_new_second);
    file_waiting_stretch(&result);
    survey_start_afresh();
    stretch_began_ns = clock_ns();
    return true;
}

void stretches_start(void)
{
    read_clocks();
    survey_start_afresh();
    memset(worst, 0, sizeof worst);
    started_ns = stretch_began_ns = clock_ns();
    finish_began_ns = 0;
    extra_stretches = 0;
    judge_stretch(false); /* The faults so far are not new. */
    waiting = (struct result){0};
    clock_was_upset_before = false;
}

void stretches_update(void)
{
    read_clocks();
    try_to_end_stretch(stretch_began_ns + STRETCH_NS);
}

static bool needs_another_stretch(void)
{
    for (int voter = 0; voter < VOTERS; voter++) {
        enum stretch_kind kind = waiting.of[voter].kind;
        bool was_never_measured = MAX(kind, worst[voter].kind) == STRETCH_SPOILED;
        if (was_never_measured || (kind == STRETCH_WRONG && worst[voter].kind < STRETCH_WRONG))
            return true;
    }
    return false;
}

bool stretches_finish(void)
{
    if (!finish_began_ns)
        finish_began_ns = clock_ns();
    read_clocks();
    uint64_t least_ns = stretch_began_ns + (extra_stretches ? STRETCH_NS : LAST_STRETCH_NS);
    if (!try_to_end_stretch(MAX(least_ns, finish_began_ns)))
        return false;
    if (needs_another_stretch() && extra_stretches++ < MOST_EXTRA)
        return false;
    file_waiting_stretch(&(struct result){0});
    return true;
}

const struct stretch *stretches_worst(int voter)
{
    return &worst[voter];
}

double stretches_fault_s(const char *const *fault)
{
    uint64_t ns = fault_time_ns(fault);
    if (fault == &heartbeat.fault) /* Stalls can put the kernel's verdict off for a long time. */
        ns = MIN(ns, rtc_latest_edge().ns + NS_PER_SECOND);
    return *fault ? seconds_at(ns) : -1;
}

void stretches_write_records(void)
{
    for (int voter = 0; voter < VOTERS; voter++) {
        const struct stretch *stretch = &worst[voter];
        if (stretch->kind >= STRETCH_SOUND && stretch->kind < STRETCH_STOPPED)
            report("stretch name=%s ppm=%.1f against=%s from_s=%.1f to_s=%.1f", voter_name(voter),
                   stretch->ppm, voter_name(stretch->against), stretch->from_s, stretch->to_s);
    }
}
