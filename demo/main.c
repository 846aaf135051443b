/* The built-in program: runs one screen after another until a key or the clock ends it. */
#include "demo/screen.h"
#include "demo/shared_sprite.h"
#include "demo/workload.h"
#include "kernel/lib/numbers.h"
#include "kernel/pacing/run_log.h"
#include "kernel/run/settings.h"
#include "kernel/run/time_limit.h"

#include <timer18.h>
#include <timer18/clock.h>
#include <timer18/keys.h>
#include <timer18/pacer.h>
#include <timer18/palette.h>
#include <timer18/report.h>
#include <timer18/run.h>

#define FADE_NS     (400 * NS_PER_MS)
#define SLOW_KEY_NS (25 * NS_PER_MS) /* a keyboard repeats up to 30 times a second */

static const struct {
    const struct screen *screen;
    unsigned tour_seconds;
} screens[] = {
    [SCREEN_DEMO] = {&sprite_screen, 20},          [SCREEN_RACE] = {&race_screen, 8},
    [SCREEN_CLOCKS] = {&clocks_screen, 8},         [SCREEN_CALIBRATION] = {&calibration_screen, 8},
    [SCREEN_INTERRUPTS] = {&interrupts_screen, 8}, [SCREEN_SELFTEST] = {&selftest_screen, 10},
};

enum outcome { GO_ON, NEXT_SCREEN, ENDED_BY_KEY, TIME_IS_UP };

/* A key that is held down can repeat faster than a screen handles it, and no frame would ever be
 * drawn. So a key that took long counts only once in a frame. */
static enum outcome handle_keys(const struct screen *screen)
{
    int slow_key = KEY_NONE;
    for (int key; (key = key_pressed()) != KEY_NONE;) {
        if (key == KEY_TAB)
            return NEXT_SCREEN;
        if (key == slow_key)
            continue;
        uint64_t quick_until = deadline_after(SLOW_KEY_NS);
        if (!screen->handle_key || !screen->handle_key(key))
            return ENDED_BY_KEY;
        if (deadline_passed(quick_until))
            slow_key = key;
    }
    return GO_ON;
}

/* The `stay_ns` start when the screen is no longer busy. */
static enum outcome show_frames(const struct screen *screen, uint64_t stay_ns)
{
    uint64_t move_on_at = deadline_after(stay_ns);
    for (;;) {
        screen->draw(timer18_get_fps());
        pacer_show();
        enum outcome outcome = handle_keys(screen);
        if (outcome != GO_ON)
            return outcome;
        if (screen->is_busy && screen->is_busy())
            move_on_at = deadline_after(stay_ns);
        else if (run_time_is_up())
            return TIME_IS_UP;
        else if (deadline_passed(move_on_at))
            return NEXT_SCREEN;
    }
}

bool tour_is_running(void)
{
    return options.screen == SCREEN_TOUR;
}

int app_main(void)
{
    bool touring = tour_is_running();
    size_t index = touring ? SCREEN_DEMO : options.screen;
    shared_sprite_load();
    workload_reset();
    sprite_screen_reset();

    enum outcome outcome = NEXT_SCREEN;
    for (bool first = true; outcome == NEXT_SCREEN; first = false) {
        const struct screen *screen = screens[index].screen;
        run_log_set_screen(options_screen_words[index]);
        report("setting screen=%s", options_screen_words[index]);
        screen->enter();
        palette_fade_in(first ? FADE_NS : 0);
        if (first) {
            timer18_reset_time();              /* Otherwise the first FPS would include the fade. */
            time_limit_start(options.seconds); /* The demo shows frames for all of that time. */
        }

        uint64_t stay_ns = touring ? screens[index].tour_seconds * NS_PER_SECOND : UINT64_MAX;
        outcome = show_frames(screen, stay_ns);
        if (screen->leave)
            screen->leave();
        if (outcome == TIME_IS_UP && screen->stay) {
            screen->stay();
            return 0;
        }
        index = (index + 1) % COUNT_OF(screens);
    }
    palette_fade_out(FADE_NS);
    return 0;
}
