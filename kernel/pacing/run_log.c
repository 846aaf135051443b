#include "kernel/pacing/run_log.h"

#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/lib/memory.h"
#include "kernel/pacing/frame_stats.h"
#include "kernel/report/report.h"
#include "kernel/time/clock.h"
#include "kernel/time/sleep.h"
#include "kernel/time/tick.h"
#include "kernel/time/timer18.h"

#include <timer18/run.h>

typedef unsigned long long wide; /* the type that %llu takes */

static struct {
    const char *screen; /* NULL before the first run */
    bool trace_frames;
    uint64_t start_ns;       /* The `second` records count from here. A pause moves it. */
    uint64_t next_second_ns; /* since the start */
    uint64_t frames, dropped;
    uint64_t last_shown_ns, last_halted_ns; /* at the last frame; 0 after a pause */
    bool has_sprite;                        /* in this frame */
    int x, y;
    double moved_px;
    struct frame_stats stats;
} run;

static uint64_t boot_fade_ns;

void run_log_start(bool trace_frames)
{
    memset(&run, 0, sizeof run);
    run.screen = "app";
    run.trace_frames = trace_frames;
    run.start_ns = clock_ns();
}

void run_log_set_screen(const char *name)
{
    run.screen = name;
    run.x = run.y = 0;
}

void run_track(int x, int y, double moved_px)
{
    run.has_sprite = true;
    run.x = x;
    run.y = y;
    run.moved_px = moved_px;
}

void run_log_pause(uint64_t ns)
{
    if (!run.screen)
        boot_fade_ns = ns;
    run.start_ns = run.frames ? run.start_ns + ns : clock_ns();
    run.last_shown_ns = 0;
    run.stats.last_interval_ns = 0;
}

void run_log_picture_shown(void)
{
    static bool reported;
    if (run.screen && !reported) {
        reported = true;
        report("ready t_ns=%llu tsc=%llu fade_out_ns=%llu", (wide)clock_ns(), (wide)clock_tsc(),
               (wide)boot_fade_ns);
    }
}

void run_log_nmis(void)
{
    static uint32_t reported;
    if (interrupts_nmi_count() != reported) {
        reported = interrupts_nmi_count();
        report("nmi count=%u", reported);
    }
}

static void report_second(void)
{
    uint32_t flags = interrupts_off(); /* so that all the figures are of one moment */
    struct moment now = {clock_ns(), clock_tsc()};
    struct tick_state ticks = tick;
    int clock = timer18_clock();
    unsigned day_ticks = timer18_day_ticks();
    interrupts_restore(flags);
    report("second screen=%s t_ns=%llu counter=%s tsc=%llu clock=%d day_ticks=%u irqs=%llu "
           "lost=%llu fps=%.2f",
           run.screen, (wide)now.ns, clock_counter()->name, (wide)now.tsc, clock, day_ticks,
           (wide)ticks.irqs, (wide)ticks.lost, timer18_last_fps());
}

void run_log_frame(struct moment shown, uint32_t missed)
{
    uint64_t halted_ns = sleep_halted_ns();
    /* The pacer cannot predict the first frame's time, so the first step is left out of the speed.
     */
    bool is_first_step = !run.stats.last_interval_ns;
    if (run.last_shown_ns) {
        frame_stats_add(&run.stats, shown.ns - run.last_shown_ns, halted_ns - run.last_halted_ns);
        if (run.has_sprite && !is_first_step)
            frame_stats_add_move(&run.stats, run.moved_px);
    }
    run.stats.missed += missed;
    run.last_shown_ns = shown.ns;
    run.last_halted_ns = halted_ns;
    run.has_sprite = false;

    run_log_picture_shown();
    uint64_t elapsed_ns = clock_ns() - run.start_ns;
    if (elapsed_ns >= run.next_second_ns) {
        run.next_second_ns = (elapsed_ns / NS_PER_SECOND + 1) * NS_PER_SECOND;
        report_second();
        run_log_nmis();
    }
    if (run.trace_frames && report_is_behind())
        run.dropped++;
    else if (run.trace_frames)
        report("frame n=%llu t_ns=%llu tsc=%llu x=%d y=%d", (wide)run.frames, (wide)shown.ns,
               (wide)shown.tsc, run.x, run.y);
    run.frames++;
    report_pump();
}

struct run_summary run_log_finish(void)
{
    run_log_nmis();
    const struct frame_stats *stats = &run.stats;
    struct run_summary summary = {
        .frames = run.frames,
        .dropped = run.dropped,
        .missed = stats->missed,
        .fps = frame_stats_per_second(stats, (double)stats->intervals),
        .jitter_p99_us = frame_stats_jitter_p99_us(stats),
        .idle_pct = frame_stats_per_second(stats, (double)stats->halted_ns / NS_PER_SECOND) * 100,
        .speed_px_s = frame_stats_speed_px_s(stats),
    };
    report("summary frames=%llu dropped=%llu fps=%.4f missed=%llu jitter_p99_us=%.2f idle_pct=%.1f "
           "speed_px_s=%.3f",
           summary.frames, summary.dropped, summary.fps, summary.missed, summary.jitter_p99_us,
           summary.idle_pct, summary.speed_px_s);
    return summary;
}
