#include "kernel/pacing/pacer.h"

#include "kernel/gfx/display.h"
#include "kernel/gfx/notice.h"
#include "kernel/lib/numbers.h"
#include "kernel/pacing/refresh.h"
#include "kernel/pacing/run_log.h"

#include <timer18/clock.h>

static enum pacing pacing;
static struct refresh_timing fixed_timing;
static bool resuming;
static uint64_t last_shown_ns;
static uint64_t asked_ns;      /* when this frame's time was first asked for; 0 if it was not */
static uint64_t drawing_ns;    /* from that question to pacer_show, in the last frame */
static uint64_t frame_time_ns; /* the last answer */

void pacer_set_pacing(enum pacing new_pacing)
{
    if ((unsigned)new_pacing < PACING_KINDS)
        pacing = new_pacing;
}

enum pacing pacer_pacing(void)
{
    return pacing;
}

void pacer_set_fps(double fps)
{
    fixed_timing.phase_ns = last_shown_ns;
    fixed_timing.period_ns = NS_PER_SECOND / CLAMP(fps, PACER_LOWEST_FPS, PACER_HIGHEST_FPS);
}

const char *pacer_name(enum pacing which)
{
    return (unsigned)which < PACING_KINDS ? pacing_words[which] : "?";
}

void pacer_resume(void)
{
    resuming = true;
    asked_ns = drawing_ns = 0;
}

uint64_t pacer_last_shown_ns(void)
{
    return last_shown_ns;
}

static const struct refresh_timing *timing(void)
{
    return pacing == PACING_FIXED ? &fixed_timing : refresh_timing();
}

static uint64_t plan(uint64_t ready_ns)
{
    return pace_plan(pacing, timing(), resuming ? ready_ns : last_shown_ns, ready_ns);
}

uint64_t pacer_frame_time(void)
{
    if (!asked_ns) { /* expect this frame to take as long as the last */
        asked_ns = clock_ns();
        uint64_t planned_ns = plan(asked_ns + drawing_ns);
        frame_time_ns = MAX(frame_time_ns, planned_ns);
    }
    return frame_time_ns;
}

uint64_t pacer_show(void)
{
    uint64_t ready_ns = clock_ns();
    drawing_ns = asked_ns ? ready_ns - asked_ns : 0;
    asked_ns = 0;

    uint64_t due_ns = plan(ready_ns);
    struct refresh_timing planned_timing = *timing(); /* a copy, because a retrace changes it */
    struct moment shown;
    bool waits_for_refresh = due_ns != ready_ns && pacing != PACING_FIXED;
    if (waits_for_refresh && refresh_probe_again(due_ns)) {
        shown = wait_exactly_until(clock_ns()); /* The probe has just ended at a retrace. */
    } else if (!waits_for_refresh || refresh_retrace() != RETRACE_REAL) {
        shown = wait_exactly_until(due_ns);
    } else {
        uint64_t give_up_ns = refresh_sleep_before(due_ns, pacing == PACING_RETRACE);
        bool was_found = retrace_wait(due_ns, give_up_ns, &shown); /* polls port 0x3DA */
        refresh_learn(was_found, shown.ns);
    }
    display_show();
    notice_expire(shown.ns);

    bool had_a_due_time = !resuming && pacing != PACING_FREE;
    run_log_frame(shown,
                  had_a_due_time ? pace_missed(&planned_timing, last_shown_ns, shown.ns) : 0);
    last_shown_ns = shown.ns;
    resuming = false;
    return shown.ns;
}
