/* Times every tick interrupt: how late it comes, how long it takes, and whether any is lost. */
#include "demo/laboratory/histogram_chart.h"
#include "demo/laboratory/look.h"
#include "demo/screen.h"
#include "demo/workload.h"
#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/settings.h"
#include "kernel/selftest/duration.h"
#include "kernel/selftest/tick_meter.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"

#include <timer18/canvas.h>
#include <timer18/clock.h>
#include <timer18/irq.h>
#include <timer18/keys.h>
#include <timer18/report.h>
#include <timer18/speaker.h>

#define HOLD_NS   (50 * NS_PER_MS)
#define TONE_HZ   440
#define SAME_RATE 1.02 /* a timer can make only some rates; within this ratio they count as one */

#define TABLE_Y      32
#define ROW_HEIGHT   11
#define VALUE_X      (4 + 9 * TEXT_CELL)
#define ROW_COLUMNS  30
#define LINE_COLUMNS 39
#define MOST_SHARE   0.33 /* of the CPU for the handler: the meter doubles its cost */

static const double rates_hz[] = {TICK_LOWEST_HZ, 100,  500,   1000,
                                  2000,           5000, 10000, TICK_HIGHEST_HZ};

enum row { RATE, HANDLER, LATENCY, LOST, SPEAKER, ROWS };

struct timing {
    uint64_t sum_ns;   /* in this window */
    uint64_t worst_ns; /* since the rate was set */
};

/* The handler changes this: hold interrupts off to use it. */
static struct meter {
    uint32_t ticks; /* in this window */
    struct timing latency, handler;
} meter;
static struct histogram latencies;

static uint64_t window_start_ns;
static uint64_t lost_before; /* the rate was set */
static bool rate_changed;
static unsigned tone_hz;

static void add_time(struct timing *timing, uint64_t ns)
{
    timing->sum_ns += ns;
    timing->worst_ns = MAX(timing->worst_ns, ns);
}

static void observe_tick(uint64_t latency_ns, uint64_t handler_ns)
{
    meter.ticks++;
    add_time(&meter.latency, latency_ns);
    add_time(&meter.handler, handler_ns);
    histogram_add(&latencies, latency_ns);
}

static int row_y(enum row row)
{
    return TABLE_Y + (int)row * ROW_HEIGHT;
}

static uint8_t row_paper(enum row row)
{
    return row % 2 ? LOOK_PAPER : LOOK_PANEL;
}

#define DRAW_ROW(row, ink, ...)                                                                    \
    look_field(VALUE_X, row_y(row), ROW_COLUMNS, ink, row_paper(row), __VA_ARGS__)

static void draw_timing(enum row row, double mean_ns, uint64_t worst_ns)
{
    DRAW_ROW(row, LOOK_TEXT, "%s, at worst %s", duration_for_screen(mean_ns).text,
             duration_for_screen((double)worst_ns).text);
}

static void draw_lost(uint64_t lost)
{
    if (lost)
        DRAW_ROW(LOST, LOOK_WARN, "%llu, made up by the clock", (unsigned long long)lost);
    else if (counters_can_see_lost_ticks())
        DRAW_ROW(LOST, LOOK_GOOD, "none");
    else
        DRAW_ROW(LOST, LOOK_TEXT, "none seen: only the PIT counts");
}

static void draw_speaker(void)
{
    if (!pit_timer.hz)
        DRAW_ROW(SPEAKER, LOOK_TEXT, "silent: it needs the PIT");
    else if (tone_hz)
        DRAW_ROW(SPEAKER, LOOK_ACCENT, "%u Hz, with no interrupts", tone_hz);
    else
        DRAW_ROW(SPEAKER, LOOK_TEXT, "off");
}

static void publish_window(void)
{
    bool was_on = irq_hold();
    struct meter seen = meter;
    uint64_t now_ns = clock_ns();
    uint64_t tsc = clock_tsc();
    uint64_t lost = tick.lost > lost_before ? tick.lost - lost_before : 0;
    meter.ticks = 0;
    meter.latency.sum_ns = meter.handler.sum_ns = 0;
    irq_release(was_on);

    double cpu_pct = 100 * (double)seen.handler.sum_ns / (double)(now_ns - window_start_ns);
    double handler_ns = (double)seen.handler.sum_ns / MAX(seen.ticks, 1);
    double latency_ns = (double)seen.latency.sum_ns / MAX(seen.ticks, 1);
    window_start_ns = now_ns;

    look_field(4, LOOK_TOP + 1, LINE_COLUMNS, LOOK_BRIGHT, LOOK_PAPER, "%s each, %.3f%% of the CPU",
               duration_for_screen(handler_ns).text, cpu_pct);
    draw_timing(HANDLER, handler_ns, seen.handler.worst_ns);
    draw_timing(LATENCY, latency_ns, seen.latency.worst_ns);
    draw_lost(lost);
    report("interrupts tsc=%llu hz=%.3f irqs=%u handler_ns=%.0f handler_max_ns=%llu "
           "latency_ns=%.0f latency_max_ns=%llu cpu_pct=%.4f lost=%llu speaker_hz=%u",
           (unsigned long long)tsc, tick_hz(), seen.ticks, handler_ns,
           (unsigned long long)seen.handler.worst_ns, latency_ns,
           (unsigned long long)seen.latency.worst_ns, cpu_pct, (unsigned long long)lost, tone_hz);
}

static void start_measuring(void)
{
    tick_meter_set(NULL); /* Clearing takes too long to do with interrupts off. */
    memset(&latencies, 0, sizeof latencies);
    bool was_on = irq_hold();
    meter = (struct meter){0};
    tick_meter_set(observe_tick);
    lost_before = tick.lost;
    window_start_ns = clock_ns();
    irq_release(was_on);

    look_field(4, LOOK_TOP + 1, LINE_COLUMNS, LOOK_DIM, LOOK_PAPER, "Measuring…");
    DRAW_ROW(RATE, LOOK_TEXT, "%.2f Hz, from the %s", tick_hz(), tick.source->name);
    for (enum row row = HANDLER; row <= LOST; row++)
        DRAW_ROW(row, LOOK_DIM, "…");
}

static void set_rate(double hz)
{
    tick_set_hz(tick_meter_affordable_hz(hz, MOST_SHARE));
    rate_changed = true;
}

static void step_rate(bool up)
{
    size_t step = 0;
    while (step < COUNT_OF(rates_hz) - 1 && (up ? rates_hz[step] < tick_hz() * SAME_RATE
                                                : rates_hz[step + 1] * SAME_RATE < tick_hz()))
        step++;
    set_rate(rates_hz[step]);
    start_measuring();
}

/* The 8259 remembers one tick, which then comes late. The others are lost. */
static void hold_interrupts(void)
{
    bool was_on = irq_hold();
    clock_spin_until(deadline_after(HOLD_NS));
    irq_release(was_on);
    report("hold ms=%u", (unsigned)(HOLD_NS / NS_PER_MS));
}

static void enter(void)
{
    static const struct look_key keys[] = {{"↑↓", "rate"}, {"H", "hold"}, {"S", "tone"}, {0}};
    static const char *const labels[ROWS] = {"Rate", "Handler", "Latency", "Lost", "Speaker"};
    rate_changed = false;
    if (tick_meter_affordable_hz(tick_hz(), MOST_SHARE) < tick_hz())
        set_rate(tick_hz()); /* first, or a slow PC would have no time to draw */
    look_page("What does a tick cost?", keys);
    for (enum row row = RATE; row < ROWS; row++) {
        canvas_fill(0, row_y(row) - 2, CANVAS_WIDTH, ROW_HEIGHT, row_paper(row));
        text_draw(4, row_y(row), LOOK_DIM, TEXT_NO_PAPER, "%s", labels[row]);
    }
    tone_hz = 0;
    draw_speaker();
    histogram_chart_paint("Ticks, by latency");
    start_measuring();
}

static void draw(float fps)
{
    (void)fps;
    workload_run();
    if (clock_ns() - window_start_ns >= NS_PER_SECOND)
        publish_window();
    histogram_chart_update(&latencies);
}

static bool handle_key(int key)
{
    if (key == KEY_UP || key == KEY_DOWN) {
        step_rate(key == KEY_UP);
    } else if (key == 'h') {
        hold_interrupts();
    } else if (key == 's') {
        tone_hz = tone_hz || !pit_timer.hz ? 0 : TONE_HZ;
        speaker_tone(tone_hz, 0);
        draw_speaker();
    } else {
        return false;
    }
    return true;
}

static void leave(void)
{
    tick_meter_set(NULL);
    speaker_tone(0, 0);
    if (rate_changed)
        tick_set_hz(options.hz);
}

const struct screen interrupts_screen = {
    .enter = enter, .draw = draw, .handle_key = handle_key, .leave = leave};
