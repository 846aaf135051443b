/* Brightness follows the clock, not a count of steps, so a fade takes as long on a slow display as
 * on a fast one. */
#include "kernel/pacing/fade.h"

#include "drivers/x86.h"
#include "kernel/gfx/display.h"
#include "kernel/gfx/palette.h"
#include "kernel/pacing/pacer.h"
#include "kernel/pacing/refresh.h"
#include "kernel/pacing/run_log.h"

#include <timer18/clock.h>

#define TIMED_STEP_NS (10 * NS_PER_MS)
#define TEXT_FADE_NS  (200 * NS_PER_MS)

/* A callback may read these at any moment, so they change only while interrupts are off. */
static bool is_fading;
static uint64_t fade_start_ns; /* of the fade that is running */
static uint64_t faded_ns;      /* the sum of the fades that have ended */

uint64_t time_outside_fades_ns(void)
{
    return (is_fading ? fade_start_ns : clock_ns()) - faded_ns;
}

void fades_forget(void)
{
    uint32_t flags = interrupts_off();
    is_fading = false;
    faded_ns = 0;
    interrupts_restore(flags);
}

static void begin_fade(void)
{
    uint32_t flags = interrupts_off();
    is_fading = true;
    fade_start_ns = clock_ns();
    interrupts_restore(flags);
}

/* Returns how long the fade took. */
static uint64_t end_fade(void)
{
    uint32_t flags = interrupts_off();
    uint64_t took_ns = clock_ns() - fade_start_ns;
    is_fading = false;
    faded_ns += took_ns;
    interrupts_restore(flags);
    return took_ns;
}

static void sleep_one_step(void)
{
    clock_sleep(TIMED_STEP_NS);
}

/* Old VGAs show flickering dots when the palette is written outside the retrace. */
static void wait_one_step(void)
{
    if (refresh_retrace() != RETRACE_REAL) {
        sleep_one_step();
        return;
    }
    uint64_t due_ns = refresh_after(refresh_timing(), clock_ns());
    struct moment end;
    bool was_found = retrace_wait(due_ns, refresh_sleep_before(due_ns, true), &end);
    refresh_learn(was_found, end.ns);
}

static void show_step(bool in, int done)
{
    palette_set_brightness(in ? done : FULL_BRIGHTNESS - done);
    display_show();
    run_log_picture_shown();
}

static void fade(bool in, uint64_t ns, void (*wait)(void))
{
    uint64_t took_ns = 0;
    if (ns == 0) {
        /* An immediate change is not a fade, so its time counts as the program's own. A program may
         * show all its pictures in this way, and its time must still run out. */
        show_step(in, FULL_BRIGHTNESS);
    } else {
        begin_fade();
        for (int done = 0; done < FULL_BRIGHTNESS;) {
            wait();
            uint64_t elapsed = clock_ns() - fade_start_ns;
            done = elapsed < ns ? (int)(elapsed * FULL_BRIGHTNESS / ns) : FULL_BRIGHTNESS;
            show_step(in, done);
        }
        took_ns = end_fade();
    }
    run_log_pause(took_ns);
    pacer_resume();
}

void palette_fade_in(uint64_t ns)
{
    fade(true, ns, wait_one_step);
}

void palette_fade_out(uint64_t ns)
{
    fade(false, ns, wait_one_step);
}

void fade_out_text_screen(void)
{
    if (display()->kind != DISPLAY_VGA)
        return;
    display_adopt_text_palette();
    fade(false, TEXT_FADE_NS, sleep_one_step);
}
