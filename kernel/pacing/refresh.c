/* Finds out whether the retrace is real, learns its period, and halts until just before it. */
#include "kernel/pacing/refresh.h"

#include "kernel/gfx/display.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/share.h"
#include "kernel/time/sleep.h"

#include <timer18/clock.h>
#include <timer18/irq.h>
#include <timer18/report.h>

/* No monitor has a refresh period outside these limits. */
#define SHORTEST_REFRESH_NS (NS_PER_SECOND / 400)
#define LONGEST_REFRESH_NS  (NS_PER_SECOND / 40)
#define PROBE_TRIES         30

/* The bit counts as stuck after this many looks, which take half a second if nothing stalls. */
#define STUCK_LOOKS 2000
#define LOOK_NS     (250 * NS_PER_US)

/* The CPU wakes this long before a retrace, and then polls. It wakes earlier if recent halts have
 * ended late, as they do in an emulator on a busy computer. If only the tick can end a halt, the
 * CPU wakes so early that one lost tick does no harm. */
#define LEAST_EARLY_NS     (150 * NS_PER_US)
#define MOST_EARLY_NS      (2 * NS_PER_MS)
#define BY_TICK_EARLY_NS   (1100 * NS_PER_US)
#define EARLY_DECAY        256  /* In each frame, the margin shrinks by one part in this many. */
#define PERIOD_UNCERTAINTY 4096 /* The period is known to one part in this many, or better. */

#define TRUSTED_REFRESHES 128 /* A retrace can be predicted this many refreshes ahead. */
#define OLD_PERIOD_WEIGHT 15  /* The old period counts as much as this many new measurements. */

static enum retrace_kind kind;
static struct refresh_timing timing; /* With a real retrace, its phase is the last retrace seen. */
static bool saw_last_retrace;
static double assumed_period_ns;
static uint64_t early_ns;

/* The user can change the monitor, and a stall can spoil the first probe. But a probe costs several
 * frames. So it is repeated only if there is a reason, and the pause before it doubles each time.
 */
#define MOST_MISPREDICTIONS 8 /* in a row */
#define FIRST_RETRY_NS      NS_PER_SECOND
#define LAST_RETRY_NS       (64 * NS_PER_SECOND)

static int mispredictions;
static uint64_t retry_at_ns, retry_after_ns;

/* The CPU sees nothing during a stall, so one long wait could end before it had watched the bit at
 * all. This makes many short waits instead. A stall of any length spoils only one of them. */
static bool find_first_edge(struct moment *edge)
{
    for (int looks = 0; looks < STUCK_LOOKS; looks++) {
        if (retrace_wait(0, deadline_after(LOOK_NS), edge))
            return true;
    }
    return false;
}

/* The retrace is real if two intervals in a row have nearly the same, plausible length. A stall can
 * spoil an interval, so there are many tries. */
static enum retrace_kind probe(void)
{
    struct moment edge;
    if (!find_first_edge(&edge))
        return RETRACE_ABSENT;
    uint64_t last_edge_ns = edge.ns;
    uint64_t last_interval = 0;
    for (int tries = 1; tries < PROBE_TRIES; tries++) {
        if (!retrace_wait(0, deadline_after(LONGEST_REFRESH_NS), &edge))
            continue;
        uint64_t interval = edge.ns - last_edge_ns;
        if (interval >= SHORTEST_REFRESH_NS && interval <= LONGEST_REFRESH_NS &&
            MAX(interval, last_interval) - MIN(interval, last_interval) < interval / 100) {
            timing = (struct refresh_timing){edge.ns, (double)(interval + last_interval) / 2};
            return RETRACE_REAL;
        }
        last_edge_ns = edge.ns;
        last_interval = interval;
    }
    return RETRACE_FAKE;
}

static void probe_and_report(void)
{
    struct refresh_timing before = timing;
    kind = display()->kind == DISPLAY_VGA ? probe() : RETRACE_ABSENT;
    saw_last_retrace = kind == RETRACE_REAL;
    mispredictions = 0;
    if (!saw_last_retrace && before.period_ns != assumed_period_ns)
        timing = (struct refresh_timing){clock_ns(), assumed_period_ns};
    if (timing.period_ns != before.period_ns)
        report("display kind=%s width=%d height=%d retrace=%s refresh_hz=%.3f", display()->name,
               display()->width, display()->height, refresh_retrace_name(), refresh_hz());
}

void refresh_start(double assumed_hz)
{
    assumed_period_ns = NS_PER_SECOND / assumed_hz;
    timing = (struct refresh_timing){0};
    probe_and_report();
    retry_after_ns = FIRST_RETRY_NS;
    retry_at_ns = deadline_after(retry_after_ns);
}

enum retrace_kind refresh_retrace(void)
{
    return kind;
}

const char *refresh_retrace_name(void)
{
    static const char *const names[] = {"absent", "fake", "real"};
    return names[kind];
}

double refresh_hz(void)
{
    return NS_PER_SECOND / timing.period_ns;
}

const struct refresh_timing *refresh_timing(void)
{
    return &timing;
}

/* Polls the bit where the pacer would halt. A real pulse is not followed by another at once. */
static bool sees_single_pulse(uint64_t until_ns)
{
    struct moment edge;
    return retrace_wait(0, until_ns, &edge) &&
           !retrace_wait(0, edge.ns + SHORTEST_REFRESH_NS, &edge);
}

bool refresh_probe_again(uint64_t due_ns)
{
    if (display()->kind != DISPLAY_VGA || due_ns < retry_at_ns ||
        (kind == RETRACE_REAL && mispredictions < MOST_MISPREDICTIONS))
        return false;
    retry_after_ns = MIN(2 * retry_after_ns, LAST_RETRY_NS);
    retry_at_ns = due_ns + retry_after_ns;
    if (kind != RETRACE_REAL && !sees_single_pulse(due_ns - LEAST_EARLY_NS))
        return false;
    probe_and_report();
    return true;
}

uint64_t refresh_sleep_before(uint64_t due_ns, bool is_patient)
{
    uint64_t period_ns = (uint32_t)timing.period_ns;
    uint64_t ahead_ns = due_ns - timing.phase_ns;
    uint64_t give_up_ns = due_ns + refresh_tolerance_ns(&timing);
    if (!saw_last_retrace || ahead_ns >= TRUSTED_REFRESHES * period_ns)
        return give_up_ns + period_ns; /* The prediction is unsure, so poll for a whole refresh. */

    uint64_t least_ns = one_shot.is_punctual ? LEAST_EARLY_NS : BY_TICK_EARLY_NS;
    uint64_t wake_ns = due_ns - MAX(early_ns, least_ns) - ahead_ns / PERIOD_UNCERTAINTY;
    if (!deadline_passed(wake_ns)) {
        sleep_until_near(wake_ns);
        uint64_t now_ns = clock_ns();
        uint64_t overslept_ns = now_ns > wake_ns ? now_ns - wake_ns : 0;
        early_ns = MIN(MAX(early_ns - early_ns / EARLY_DECAY, 2 * overslept_ns), MOST_EARLY_NS);
    }
    return give_up_ns + (is_patient ? period_ns : 0);
}

/* Returns whether a handler of the program has run since this was last asked. */
static bool handler_has_run(void)
{
    static uint64_t last_ns;
    bool was_on = irq_hold();
    bool has_run = share_calls_began_ns() != last_ns;
    last_ns = share_calls_began_ns();
    irq_release(was_on);
    return has_run;
}

void refresh_learn(bool was_found, uint64_t ns)
{
    double elapsed = (double)(int64_t)(ns - timing.phase_ns);
    double refreshes = (double)nearest(elapsed / timing.period_ns);
    double error = elapsed - refreshes * timing.period_ns;
    bool was_predicted = was_found && absolute(error) < (double)refresh_tolerance_ns(&timing);
    if (was_predicted && refreshes <= TRUSTED_REFRESHES)
        timing.period_ns += error / (refreshes + OLD_PERIOD_WEIGHT);
    if (was_found)
        timing.phase_ns = ns;
    saw_last_retrace = was_found;

    /* A handler can hide the retrace in many frames in a row, and would hide it from a probe too.
     */
    bool may_be_hidden = handler_has_run() && !was_found;
    mispredictions = was_predicted ? 0 : mispredictions + !may_be_hidden;
}
