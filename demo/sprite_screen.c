/* The 2002 sprite demo. It uses only the public API, as a user's program would. */
#include "demo/art/backdrop.h"
#include "demo/motion.h"
#include "demo/screen.h"
#include "demo/shared_sprite.h"
#include "demo/workload.h"

#include <timer18.h>
#include <timer18/canvas.h>
#include <timer18/clock.h>
#include <timer18/pacer.h>
#include <timer18/palette.h>
#include <timer18/report.h>
#include <timer18/run.h>
#include <timer18/text.h>

#define COLOR_STEPS_PER_SECOND 9 /* the original's frame rate; at 70 the caption would strobe */
#define TITLE_HEIGHT           11
#define CAPTION_Y              16
#define TIME_Y                 172
#define FPS_X                  120
#define FPS_Y                  184
#define FPS_WIDTH              (12 * TEXT_CELL)
#define KEYS_Y                 192

static enum motion motion;
static double distance;
static int classic_step;
static uint64_t first_frame_ns, last_frame_ns;
static int x, y;
static struct texts {
    uint8_t c; /* the original's name for the counter that colours the captions */
    int32_t clock;
    float fps;
} drawn;
static uint8_t under_sprite[SPRITE_MAX_WIDTH * SPRITE_MAX_HEIGHT];
static uint8_t under_fps[FPS_WIDTH * TEXT_CELL]; /* that box can get shorter */

static void lift_sprite(void)
{
    canvas_write(x, y, shared_sprite()->width, shared_sprite()->height, under_sprite);
}

/* The sprite passes behind the title and the keys, so that they can always be read. */
static void hide_sprite_behind_bars(void)
{
    int width = shared_sprite()->width, height = shared_sprite()->height;
    for (int row = 0; row < height; row++)
        if (y + row < TITLE_HEIGHT || y + row >= KEYS_Y)
            canvas_write(x, y + row, width, 1, &under_sprite[row * width]);
}

static void place_sprite(void)
{
    const struct sprite *sprite = shared_sprite();
    x = motion_bounce(distance, CANVAS_WIDTH - sprite->width);
    y = motion_bounce(distance, CANVAS_HEIGHT - sprite->height);
    canvas_read(x, y, sprite->width, sprite->height, under_sprite);
    sprite_draw(sprite, x, y);
    hide_sprite_behind_bars();
}

static void draw_captions(uint8_t c)
{
    text_draw(56, CAPTION_Y, c / 16, (c + 48) / 16, "Демонстрационная");
    text_draw(192, CAPTION_Y, c % 16, TEXT_NO_PAPER, "программа");
}

static void draw_boxes(int32_t clock, float fps)
{
    text_draw(128, TIME_Y, COLOR_BLUE, COLOR_YELLOW, "Time:%3d", clock);
    text_draw(FPS_X, FPS_Y, COLOR_WHITE, COLOR_BLACK, " %.1f fps ", fps);
}

/* Whether the sprite, in moving from `old_y`, touched any row from `top` to `bottom`. */
static bool sprite_crossed(int old_y, int top, int bottom)
{
    int upper = old_y < y ? old_y : y;
    int lower = old_y < y ? y : old_y;
    return upper < bottom && lower + shared_sprite()->height > top;
}

/* Draws a key's name and what it sets; returns where the next may start. */
static int draw_key(int left, const char *key, const char *setting)
{
    left = text_draw(left, KEYS_Y, COLOR_YELLOW, TEXT_NO_PAPER, "%s", key);
    return text_draw(left + 4, KEYS_Y, COLOR_LIGHT_GRAY, TEXT_NO_PAPER, "%s", setting) + 6;
}

static void draw_keys(void)
{
    char delay[16];
    text_format(delay, sizeof delay, "delay %.0f", workload_delay_ms());
    canvas_fill(0, KEYS_Y, CANVAS_WIDTH, TEXT_CELL, COLOR_BLACK);
    int left = draw_key(1, "↑↓", delay);
    left = draw_key(left, "M", motion == MOTION_SMOOTH ? "smooth" : "classic");
    draw_key(left, "P", pacer_name(pacer_pacing()));
    draw_key(CANVAS_WIDTH - 60, "Tab", "next");
}

static void draw_title(void)
{
    canvas_fill(0, 0, CANVAS_WIDTH, TITLE_HEIGHT, COLOR_BLACK);
    int left = text_draw(4, 2, COLOR_WHITE, TEXT_NO_PAPER, "timer18: ");
    text_draw(left, 2, COLOR_LIGHT_GRAY, TEXT_NO_PAPER, "%s",
              tour_is_running() ? "tour running, self-test at end"
                                : "Tab 5 times for the self-test");
}

void sprite_screen_reset(void)
{
    motion = run_motion();
}

static void enter(void)
{
    distance = 0;
    classic_step = 1;
    first_frame_ns = 0;
    drawn = (struct texts){.fps = -1};
    backdrop_draw();
    draw_title();
    draw_keys();
    canvas_read(FPS_X, FPS_Y, FPS_WIDTH, TEXT_CELL, under_fps);
    place_sprite();
}

static void draw(float fps)
{
    workload_run();

    uint64_t frame_ns = pacer_frame_time();
    if (!first_frame_ns)
        first_frame_ns = last_frame_ns = frame_ns;
    classic_step = motion_classic_step(fps, classic_step);
    double step = motion == MOTION_SMOOTH ? motion_smooth_step(frame_ns - last_frame_ns)
                                          : (double)classic_step;
    distance += step;
    last_frame_ns = frame_ns;

    /* Texts lie over the sprite, but are drawn only when they must be: the CPU halts meanwhile. */
    int old_y = y;
    bool fps_changed = fps != drawn.fps;
    lift_sprite();
    if (fps_changed)
        canvas_write(FPS_X, FPS_Y, FPS_WIDTH, TEXT_CELL, under_fps);
    place_sprite();

    uint8_t c = (uint8_t)((frame_ns - first_frame_ns) * COLOR_STEPS_PER_SECOND / NS_PER_SECOND + 1);
    int32_t clock = timer18_clock();
    if (c != drawn.c || sprite_crossed(old_y, CAPTION_Y, CAPTION_Y + TEXT_CELL))
        draw_captions(c);
    if (fps_changed || clock != drawn.clock || sprite_crossed(old_y, TIME_Y, KEYS_Y))
        draw_boxes(clock, fps);
    drawn = (struct texts){c, clock, fps};
    run_track(x, y, step);
}

static bool handle_key(int key)
{
    if (key == 'm') {
        motion = motion == MOTION_SMOOTH ? MOTION_CLASSIC : MOTION_SMOOTH;
        report("setting motion=%s", motion == MOTION_SMOOTH ? "smooth" : "classic");
    } else if (!workload_handle_key(key)) {
        return false;
    }
    lift_sprite();
    draw_keys();
    place_sprite(); /* the next frame draws the texts over it again */
    return true;
}

const struct screen sprite_screen = {.enter = enter, .draw = draw, .handle_key = handle_key};
