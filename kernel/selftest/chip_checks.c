/* Turns each chip's worst stretch, or the fault for which the kernel gave it up, into a check. */
#include "drivers/rtc.h"
#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/selftest/check.h"
#include "kernel/selftest/duration.h"
#include "kernel/selftest/stretches.h"
#include "kernel/time/crystals.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/tick.h"

#include <stddef.h>

#define SHOW_PERCENT_PPM 10000

/* Shares of the ticks that were due. Lost ticks are made up, so a loss only makes things late. */
#define FEWEST_PROMPT_TICKS 0.99
#define MOST_TICKS          1.05

static const char battery_advice[] =
    "Your OS will start with a wrong time of day. Set the clock in the firmware's setup. If that "
    "does not last, replace the battery.";
static const char rtc_rate_advice[] =
    "The RTC runs at a wrong rate, or not at all, so the time of day is off after a boot. Let NTP "
    "set it. In QEMU on exact time, use -rtc clock=vm.";
static const char rtc_jump_advice[] =
    "The RTC and the counters parted once. The RTC was set, or the PC or VM was paused and its "
    "counters stood still. Let NTP set the time.";
static const char dead_advice[] =
    "ACPI lists this timer, but it does not count. An OS that notices uses another timer. Update "
    "the firmware, or look for a switch in its setup.";
static const char wrong_ticks_advice[] =
    "An OS that counts ticks keeps wrong time, and may hang. Update the firmware. In a VM, let the "
    "host go idle.";
static const char lost_ticks_advice[] =
    "Time stays right, but an OS's timers fire late. The stalls line may show why. In a VM, let "
    "the host go idle.";
static const char busy_advice[] =
    "Long stalls spoiled this measurement, so the chip may well be sound. Run the self-test again. "
    "In a VM, let the host go idle first.";

/* Adds the time to the detail, if there is room for it. */
static struct check at_time(struct check check, double seconds)
{
    double shown = seconds < 600 ? seconds : seconds < 36000 ? seconds / 60 : seconds / 3600;
    struct check time = check_detail(" at %.0f %s", shown,
                                     seconds < 600     ? "s"
                                     : seconds < 36000 ? "min"
                                                       : "h");
    bool fits = strlen(check.detail) + strlen(time.detail) <= CHECK_DETAIL_LENGTH;
    return seconds >= 0 && fits ? check_detail("%s%s", check.detail, time.detail) : check;
}

static struct check describe_error(double ppm)
{
    return absolute(ppm) < SHOW_PERCENT_PPM ? check_detail("%+.*f ppm", absolute(ppm) < 100, ppm)
                                            : check_detail("%+.1f%%", ppm / PPM * 100);
}

/* The time is that of the stretch's middle. If the line is too long, the other chip is left out. */
static struct check describe(const struct stretch *stretch)
{
    double middle_s = (stretch->from_s + stretch->to_s) / 2;
    if (stretch->kind == STRETCH_STOPPED)
        return at_time(check_detail("has stopped"), middle_s);
    if (stretch->kind == STRETCH_JUMPED || stretch->kind == STRETCH_UNCLEAR)
        return at_time(check_detail("%s %c%s",
                                    stretch->kind == STRETCH_JUMPED ? "jumped" : "seemed",
                                    stretch->gain_ns < 0 ? '-' : '+',
                                    duration_in_ascii(absolute(stretch->gain_ns)).text),
                       middle_s);
    struct check error = describe_error(stretch->ppm);
    struct check compared = check_detail("%s vs %s", error.detail, voter_name(stretch->against));
    struct check whole = at_time(compared, middle_s);
    return strlen(whole.detail) > strlen(compared.detail) ? whole : at_time(error, middle_s);
}

static struct check describe_fault(const char *const *fault, double error_ppm)
{
    struct check check = error_ppm ? check_detail("runs %s", describe_error(error_ppm).detail)
                                   : check_detail("%s", *fault);
    return at_time(check, stretches_fault_s(fault));
}

static struct check judge_stretch(int voter, const char *advice)
{
    const struct stretch *stretch = stretches_worst(voter);
    switch (stretch->kind) {
    case STRETCH_NONE:
        return check_skip(check_detail("runs; no other to compare"));
    case STRETCH_SPOILED:
        return check_warn(check_detail("no stretch was clean"), "cannot tell", busy_advice);
    case STRETCH_UNCLEAR:
        return check_warn(describe(stretch), "cannot tell", busy_advice);
    case STRETCH_SOUND:
        return describe(stretch);
    default:
        return check_fail(describe(stretch), advice);
    }
}

static struct check check_rtc(void)
{
    if (!rtc_is_present())
        return check_skip(check_detail("not on this PC"));
    if (!rtc_read_time(&(uint32_t){0}))
        return check_fail(check_detail("holds no valid time"), battery_advice);
    if (heartbeat.fault)
        return check_fail(describe_fault(&heartbeat.fault, crystals_error_ppm[VOTER_RTC]),
                          rtc_rate_advice);
    bool has_jumped = stretches_worst(VOTER_RTC)->kind == STRETCH_JUMPED;
    return judge_stretch(VOTER_RTC, has_jumped ? rtc_jump_advice : rtc_rate_advice);
}

/* Returns the chip's timer if that has ever worked, or else NULL. */
static const struct timer *timer_of(const struct counter *counter)
{
    for (int i = 0; i < TIMER_COUNT; i++)
        if (timers[i]->counter == counter && timers[i]->has_ticked)
            return timers[i];
    return NULL;
}

struct check check_chip(enum survey_id id)
{
    if (id == SURVEY_RTC)
        return check_rtc();
    const struct counter *counter = counters[id];
    if (counter->fault && !counter->hz && counter->is_listed_in_acpi)
        return check_warn(check_detail("%s", counter->fault), "it does not count", dead_advice);
    if (counter->fault)
        return check_fail(describe_fault(&counter->fault, crystals_error_ppm[id]), counter->advice);
    if (!counter->hz)
        return check_skip(
            check_detail(counter->may_be_switched_off ? "off; the %s ticks" : "not on this PC",
                         tick.source->name));
    const struct timer *timer = timer_of(counter);
    if (timer && timer->fault)
        return check_fail(describe_fault(&timer->fault, 0), wrong_ticks_advice);

    struct check check = judge_stretch(id, counter->advice);
    if (timer && timer->doubt && check.result != CHECK_FAIL)
        return check_warn(check_detail("perhaps %s", timer->doubt), "cannot tell", busy_advice);
    const struct risk *risk = counter->find_risk ? counter->find_risk() : NULL;
    return risk && check.result == CHECK_PASS ? check_warn(check, risk->warning, risk->advice)
                                              : check;
}

struct check check_ticks(const struct timer *source, double arrived, double due)
{
    if (source->fault && source->is_periodic && source->has_ticked)
        return check_fail(check_detail("%s %s", source->name, source->fault), wrong_ticks_advice);
    struct check check = check_detail("%.0f of %.0f from %s", arrived, due, source->name);
    if (arrived > due * MOST_TICKS + 1)
        return check_fail(check, wrong_ticks_advice);
    bool some_lost = arrived + 1 < due * FEWEST_PROMPT_TICKS; /* One tick may be just about due. */
    return some_lost ? check_warn(check, "over 1% of ticks lost", lost_ticks_advice) : check;
}
