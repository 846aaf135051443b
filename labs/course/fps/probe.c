/* Lab fps: frames at made-up times. */
#include "labs/addons/fps.h"
#include "labs/course/probe_call.h"

#define TICKS_PER_DAY 1573040

static struct {
    struct fence before;
    struct fps_window window;
    struct fence after;
} fenced;

/* Counts `frames` frames, all at the time `clock`. */
static void count(int frames, int32_t clock)
{
    static bool interrupts;
    float fps = 0;
    call_begin(interrupts = !interrupts);
    for (int i = 0; i < frames; i++)
        fps = fps_window_count(&fenced.window, clock);
    call_end();
    OBSERVE("counted fps=%llu fenced=%u", bits_of(fps),
            fence_stands(&fenced.before) && fence_stands(&fenced.after));
}

void probe_main(void)
{
    call_prepare();
    fence_build(&fenced.before);
    fence_build(&fenced.after);

    count(35, 17);
    count(1, 18);

    count(77, 35);
    count(1, 43);
    count(71999, 60);
    count(1, 61);

    count(10, 62);
    fenced.window = (struct fps_window){0};
    count(1, 0);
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
