/* Each run spends its time in another way, until its time is up. It reports how long that took,
 * and how much of it went into fades. tests/boot/test_time_limit.py names the runs in order. */
#include <timer18.h>
#include <timer18/canvas.h>
#include <timer18/clock.h>
#include <timer18/pacer.h>
#include <timer18/palette.h>
#include <timer18/report.h>
#include <timer18/run.h>
#include <timer18/timer.h>

#define FADE_NS    (50 * NS_PER_MS)
#define GIVE_UP_NS (2 * NS_PER_SECOND)

static uint64_t start_ns, faded_ns;
static volatile bool callback_saw_time_up;

static void fade(uint64_t ns)
{
    uint64_t before_ns = clock_ns();
    palette_fade_in(ns);
    faded_ns += clock_ns() - before_ns;
}

static bool goes_on(void)
{
    return !run_time_is_up() && clock_ns() - start_ns < GIVE_UP_NS;
}

static void frames(void)
{
    while (goes_on())
        pacer_show();
}

static void sleeps(void)
{
    while (goes_on())
        clock_sleep(NS_PER_MS);
}

static void slides(void)
{
    while (goes_on()) {
        fade(FADE_NS);
        for (int ms = 0; ms < 70 && goes_on(); ms++)
            clock_sleep(NS_PER_MS);
    }
}

static void immediate_changes(void)
{
    for (uint8_t color = 0; goes_on(); color++) {
        canvas_fill(0, 0, CANVAS_WIDTH, CANVAS_HEIGHT, color);
        palette_fade_in(0);
    }
}

static void mixed(void)
{
    clock_sleep(100 * NS_PER_MS);
    fade(FADE_NS);
    pacer_show();
    fade(FADE_NS);
    frames();
}

static void ask(void *unused)
{
    (void)unused;
    if (run_time_is_up())
        callback_saw_time_up = true;
}

static void callback_in_a_long_fade(void)
{
    timer_after(400 * NS_PER_MS, ask, 0);
    fade(500 * NS_PER_MS);
    if (!callback_saw_time_up)
        sleeps();
}

int app_main(void)
{
    static void (*const ways[])(void) = {
        slides, frames, sleeps, immediate_changes, mixed, callback_in_a_long_fade,
    };
    static int run;

    start_ns = clock_ns();
    faded_ns = 0;
    ways[run++]();
    report("limit took_ns=%llu faded_ns=%llu", clock_ns() - start_ns, faded_ns);
    return 0;
}
