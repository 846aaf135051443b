/* Lab fps: frames at made-up times. */
#include "labs/addons/fps.h"
#include "labs/course/probe_call.h"

#define TICKS_PER_DAY 1573040

static struct {
    struct fence before;
    struct fps_window window;
    struct fence after;
} fenced;

/* Counts `frames` frames, all at the time `clock`. Each of them should return the same rate. */
static void count(int frames, int32_t clock)
{
    static bool interrupts;
    call_begin(interrupts = !interrupts);
    float first = fps_window_count(&fenced.window, clock), fps = first;
    for (int i = 1; i < frames; i++)
        fps = fps_window_count(&fenced.window, clock);
    call_end();
    OBSERVE("counted first=%llu fps=%llu fenced=%u", bits_of(first), bits_of(fps),
            fence_stands(&fenced.before) && fence_stands(&fenced.after));
}

void probe_main(void)
{
    call_prepare();
    fence_build(&fenced.before);
    fence_build(&fenced.after);

    count(35, 17);
    count(1, 18);

    count(2, 18);
    count(75, 35);
    count(1, 43);
    count(71999, 60);
    count(1, 61);

    count(10, 62);
    fenced.window = (struct fps_window){0};
    count(1, 0);
    struct fps_window other = {0}; /* It must not disturb the first. */
    call_begin(false);
    for (int i = 0; i < 3; i++)
        fps_window_count(&other, 10);
    call_end();
    count(1, 20);

    /* Each of these windows begins before a moment at which a narrower number wraps, and ends after
     * that moment. A float holds whole numbers only up to 2^24. */
    const int32_t moments[] = {1 << 8, 1 << 15, 1 << 16, TICKS_PER_DAY, 1 << 24, 1 << 30};
    for (unsigned i = 0; i < sizeof moments / sizeof *moments; i++) {
        count(1, moments[i] - 7);
        count(56, moments[i] + 10);
        count(1, moments[i] + 12);
    }
}
