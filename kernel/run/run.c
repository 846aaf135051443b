#include "kernel/run/run.h"

#include "drivers/ps2.h"
#include "drivers/reset.h"
#include "drivers/vga.h"
#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/gfx/canvas.h"
#include "kernel/gfx/console.h"
#include "kernel/gfx/display.h"
#include "kernel/gfx/palette.h"
#include "kernel/io/keys.h"
#include "kernel/pacing/pacer.h"
#include "kernel/pacing/run_log.h"
#include "kernel/report/report.h"
#include "kernel/run/errors.h"
#include "kernel/run/settings.h"
#include "kernel/run/time_limit.h"
#include "kernel/sprite/sprite.h"
#include "kernel/time/callbacks.h"

#include <timer18.h>
#include <timer18/clock.h>
#include <timer18/keys.h>
#include <timer18/speaker.h>

#define DEFAULT_FPS   60
#define RESET_WAIT_NS (100 * NS_PER_MS)
#define UPDATE_NS     (50 * NS_PER_MS)

static void (*update_picture)(int key);
static void (*print_own_figures)(void);

void run_keep_picture(void (*update)(int key))
{
    update_picture = update;
}

void run_replace_figures(void (*print)(void))
{
    print_own_figures = print;
}

const char *run_display_note(void)
{
    if (display()->kind != DISPLAY_VGA)
        return "framebuffer, no retrace: paced by clock";
    if (refresh_retrace() == RETRACE_REAL)
        return "mode 13h, real retrace at 0x3DA";
    return refresh_retrace() == RETRACE_FAKE ? "mode 13h, fake retrace: paced by clock"
                                             : "mode 13h, no retrace: paced by clock";
}

static void start_with_black_screen(void)
{
    canvas_fill(0, 0, CANVAS_WIDTH, CANVAS_HEIGHT, COLOR_BLACK);
    palette_reset();
    sprite_unload_all();
    bool is_vga = display()->kind == DISPLAY_VGA;
    refresh_start(options.fps ? options.fps : is_vga ? VGA_REFRESH_HZ : DEFAULT_FPS);
    keys_forget(); /* Keys typed during a fade were meant for the screen that has gone. */
}

int run_program(void)
{
    start_with_black_screen();
    pacer_set_pacing(options.pacing);
    pacer_set_fps(options.fps ? options.fps : DEFAULT_FPS);
    pacer_resume();
    run_log_start(options.trace);
    time_limit_start(options.seconds);
    timer18_reset_time();
    update_picture = NULL;
    print_own_figures = NULL;

    int result = app_main();

    interrupts_forget_program();
    timer_cancel_all();
    speaker_tone(0, 0);
    tick_set_hz(options.hz);
    interrupts_on();
    return result;
}

static void print_figures(const struct run_summary *summary)
{
    console_print(COLOR_LIGHT_GRAY,
                  "Frames           %llu\n"
                  "Frame rate       %.2f fps\n"
                  "Missed turns     %llu\n"
                  "Jitter (p99)     %.1f us\n"
                  "CPU halted       %.1f %%\n"
                  "Sprite speed     %.2f px/s\n\n",
                  summary->frames, summary->fps, summary->missed, summary->jitter_p99_us,
                  summary->idle_pct, summary->speed_px_s);
}

static void print_summary(const struct run_summary *summary, int result)
{
    console_open();
    console_print(COLOR_WHITE, "timer18 %s\n\n", TIMER18_VERSION);
    if (print_own_figures)
        print_own_figures();
    else
        print_figures(summary);
    console_print(COLOR_YELLOW, "Enter: run again    B: reboot\n\n");
    if (result)
        console_print(COLOR_LIGHT_RED, "The program returned %d.", result);
    errors_print();
}

static void reboot(void)
{
    ps2_reset_pc();
    clock_sleep(RESET_WAIT_NS);
    reset_by_chipset();
    clock_sleep(RESET_WAIT_NS);
    reset_by_triple_fault();
}

/* Returns KEY_NONE if none came meanwhile. */
static int wait_a_while(void)
{
    int key = key_pressed();
    if (update_picture) {
        update_picture(key);
        display_show();
    }
    run_log_nmis();
    if (key == KEY_NONE)
        clock_sleep(UPDATE_NS);
    return key;
}

void run_close(int result)
{
    struct run_summary summary = run_log_finish();
    bool failed = result || errors_happened();
    if (options.end == END_PICTURE && !failed && display_has_shown()) {
        palette_set_brightness(FULL_BRIGHTNESS); /* The program may have faded out. */
        display_show();
    } else if (!update_picture) {
        print_summary(&summary, result);
    }
    keys_forget();
    report("done status=%s", failed ? "error" : "ok");
    report_flush();

    for (int key = KEY_NONE; key != KEY_ENTER;) {
        key = wait_a_while();
        if (key == 'b' || options.end == END_REBOOT)
            reboot();
    }
}
