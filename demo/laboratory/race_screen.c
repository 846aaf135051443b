/* Three ways to move at 70 px/s. Only the one that measures time keeps up at every frame rate. */
#include "demo/laboratory/frame_graph.h"
#include "demo/laboratory/look.h"
#include "demo/motion.h"
#include "demo/screen.h"
#include "demo/workload.h"
#include "kernel/lib/numbers.h"
#include "kernel/pacing/pacer.h"

#include <timer18/canvas.h>
#include <timer18/clock.h>
#include <timer18/pacer.h>
#include <timer18/report.h>
#include <timer18/run.h>
#include <timer18/sprite.h>

#define CAR_WIDTH      22
#define CAR_HEIGHT     10
#define START_X        (4 + CAR_WIDTH) /* positions are those of a car's nose */
#define LAP_PX         (4 * SPEED_PX_PER_SECOND)
#define FINISH_WIDTH   6
#define FLAG_Y         29
#define FLAG_WIDTH     (12 * TEXT_CELL)
#define POINTER_Y      (FLAG_Y + TEXT_CELL)
#define POINTER_HEIGHT 3
#define FIRST_LANE_Y   42
#define LANE_PITCH     26
#define ROAD_OFFSET    9 /* below the lane's caption */
#define ROAD_HEIGHT    14
#define SPEED_X        220

#define FIXED_STEP_PX 1    /* right at 70 frames a second, and at no other rate */
#define GOOD_ERROR    0.01 /* a speed within this share of the true one is shown as right */

enum { FIXED, CLASSIC, SMOOTH, LANES };

/* # is the lane's colour, w a window, o a tyre and + a hub. */
static const char car_picture[CAR_HEIGHT][CAR_WIDTH + 1] = {
    "......########........", /**/
    ".....#www#wwww#.......", /**/
    "##..#wwww#wwwww#......", /**/
    ".###################..", /**/
    ".####################w", /**/
    ".###ooo########ooo####", /**/
    ".##oo+oo######oo+oo###", /**/
    "...o+++o......o+++o...", /**/
    "...oo+oo......oo+oo...", /**/
    "....ooo........ooo....",
};

static struct lane {
    const char *caption;
    uint8_t color;
    uint8_t car[CAR_HEIGHT][CAR_WIDTH];
    double lap_px;    /* since the start line */
    double window_px; /* since the speeds were last worked out */
    int x;            /* where it is drawn */
} lanes[LANES] = {
    [FIXED] = {.caption = "1 px a frame", .color = LOOK_FIRST_FREE},
    [CLASSIC] = {.caption = "round(70 / FPS) a frame", .color = LOOK_FIRST_FREE + 1},
    [SMOOTH] = {.caption = "70 × measured time", .color = LOOK_ACCENT},
};

static int marker_x;
static int classic_step;
static uint64_t lap_start_ns, last_frame_ns; /* as the pacer predicted them; 0 before the first */
static uint64_t last_shown_ns, window_start_ns;
static unsigned window_frames;

static int lane_y(int lane)
{
    return FIRST_LANE_Y + lane * LANE_PITCH;
}

static int car_y(int lane)
{
    return lane_y(lane) + ROAD_OFFSET + (ROAD_HEIGHT - CAR_HEIGHT) / 2;
}

/* A car that finishes early waits at the finish line. */
static int position(double lap_px)
{
    return START_X + (int)nearest(MIN(lap_px, LAP_PX));
}

static void set_up_lane(int index)
{
    struct lane *lane = &lanes[index];
    const uint8_t colors[128] = {['#'] = lane->color,
                                 ['w'] = LOOK_BRIGHT,
                                 ['o'] = COLOR_BLACK,
                                 ['+'] = LOOK_TEXT,
                                 ['.'] = SPRITE_CLEAR};
    for (int y = 0; y < CAR_HEIGHT; y++)
        for (int x = 0; x < CAR_WIDTH; x++)
            lane->car[y][x] = colors[(int)car_picture[y][x]];
    lane->x = START_X;

    int road_y = lane_y(index) + ROAD_OFFSET;
    text_draw(4, lane_y(index), lane->color, TEXT_NO_PAPER, "%s", lane->caption);
    canvas_fill(0, road_y, CANVAS_WIDTH, ROAD_HEIGHT, LOOK_RULE);
    for (int y = 0; y < ROAD_HEIGHT; y += 2) /* the chequered finish */
        for (int x = 0; x < FINISH_WIDTH; x += 2)
            canvas_fill(START_X + LAP_PX + 2 + x, road_y + y, 2, 2,
                        (x + y) % 4 ? LOOK_PAPER : LOOK_TEXT);
}

/* The marker's caption, and a pointer under it. Drawing it in LOOK_PAPER erases it. */
static void draw_flag(int x, uint8_t color)
{
    int left = CLAMP(x - FLAG_WIDTH / 2, 4, CANVAS_WIDTH - 4 - FLAG_WIDTH);
    text_draw(left, FLAG_Y, color, TEXT_NO_PAPER, "true 70 px/s");
    for (int row = 0, reach = POINTER_HEIGHT - 1; reach >= 0; row++, reach--)
        canvas_fill(x - reach, POINTER_Y + row, 2 * reach + 1, 1, color);
}

static void draw_track(int new_marker_x)
{
    draw_flag(marker_x, LOOK_PAPER);
    draw_flag(new_marker_x, LOOK_BRIGHT);
    for (int i = 0; i < LANES; i++) {
        struct lane *lane = &lanes[i];
        int road_y = lane_y(i) + ROAD_OFFSET;
        canvas_fill(marker_x, road_y, 1, ROAD_HEIGHT, LOOK_RULE);
        canvas_fill(lane->x - CAR_WIDTH, car_y(i), CAR_WIDTH, CAR_HEIGHT, LOOK_RULE);
        lane->x = position(lane->lap_px);
        sprite_draw(&(struct sprite){CAR_WIDTH, CAR_HEIGHT, (const uint8_t *)lane->car},
                    lane->x - CAR_WIDTH, car_y(i));
        canvas_fill(new_marker_x, road_y, 1, ROAD_HEIGHT, LOOK_BRIGHT);
    }
    marker_x = new_marker_x;
}

static void start_window(uint64_t now_ns)
{
    window_start_ns = now_ns;
    window_frames = 0;
    for (int i = 0; i < LANES; i++)
        lanes[i].window_px = 0;
}

static void publish_speeds(double seconds)
{
    double speeds[LANES];
    for (int i = 0; i < LANES; i++) {
        speeds[i] = lanes[i].window_px / seconds;
        bool good = absolute(speeds[i] / SPEED_PX_PER_SECOND - 1) < GOOD_ERROR;
        look_field(SPEED_X, lane_y(i), 12, good ? LOOK_GOOD : LOOK_BAD, LOOK_PAPER, "%7.1f px/s",
                   speeds[i]);
    }
    double fps = window_frames / seconds;
    look_field(SPEED_X, LOOK_TOP + 1, 12, LOOK_BRIGHT, LOOK_PAPER, "%7.1f fps", fps);
    report("race tsc=%llu delay_ms=%.3f pacing=%s frames=%u fps=%.3f fixed_px_s=%.3f "
           "classic_px_s=%.3f smooth_px_s=%.3f",
           (unsigned long long)clock_tsc(), workload_delay_ms(), pacer_name(pacer_pacing()),
           window_frames, fps, speeds[FIXED], speeds[CLASSIC], speeds[SMOOTH]);
}

/* The speeds come from the times at which frames were really shown, not from the pacer's
 * predictions. So the third lane is judged in the same way as the other two. */
static void measure(void)
{
    uint64_t now_ns = pacer_last_shown_ns();
    if (last_shown_ns)
        frame_graph_add(now_ns - last_shown_ns);
    last_shown_ns = now_ns;

    if (!window_start_ns) {
        start_window(now_ns);
    } else if (now_ns - window_start_ns >= NS_PER_SECOND) {
        publish_speeds((double)(now_ns - window_start_ns) / NS_PER_SECOND);
        start_window(now_ns);
    }
}

/* After a change of the delay or the pacing, a new lap and a new measurement begin. */
static void restart(void)
{
    lap_start_ns = window_start_ns = 0;
    look_field(4, LOOK_TOP + 1, 27, LOOK_TEXT, LOOK_PAPER, "delay %.0f ms, %s", workload_delay_ms(),
               pacer_name(pacer_pacing()));
}

static void enter(void)
{
    static const struct look_key keys[] = {{"↑↓", "delay"}, {"P", "pacing"}, {0}};
    look_page("Why measure time?", keys);
    look_note(NULL, run_display_note()); /* The display decides what each pacing can do. */
    palette_set(lanes[FIXED].color, 0xFF80C8);
    palette_set(lanes[CLASSIC].color, 0xB8A0FF);
    for (int i = 0; i < LANES; i++) {
        lanes[i].lap_px = 0;
        set_up_lane(i);
    }
    marker_x = START_X;
    draw_track(START_X);
    frame_graph_start();
    classic_step = 1;
    last_frame_ns = last_shown_ns = 0;
    restart();
}

static void draw(float fps)
{
    if (last_frame_ns)
        measure();
    workload_run();

    uint64_t frame_ns = pacer_frame_time();
    classic_step = motion_classic_step(fps, classic_step);
    const double steps[LANES] = {
        [FIXED] = FIXED_STEP_PX,
        [CLASSIC] = classic_step,
        [SMOOTH] = last_frame_ns ? motion_smooth_step(frame_ns - last_frame_ns) : 0,
    };
    last_frame_ns = frame_ns;

    bool new_lap = !lap_start_ns || motion_smooth_step(frame_ns - lap_start_ns) > LAP_PX;
    if (new_lap)
        lap_start_ns = frame_ns;
    for (int i = 0; i < LANES; i++) {
        lanes[i].lap_px = new_lap ? 0 : lanes[i].lap_px + steps[i];
        lanes[i].window_px += steps[i];
    }
    window_frames++;
    draw_track(position(motion_smooth_step(frame_ns - lap_start_ns)));
    run_track(lanes[SMOOTH].x - CAR_WIDTH, car_y(SMOOTH), steps[SMOOTH]);
}

static bool handle_key(int key)
{
    if (!workload_handle_key(key))
        return false;
    restart();
    return true;
}

const struct screen race_screen = {.enter = enter, .draw = draw, .handle_key = handle_key};
