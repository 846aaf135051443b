#include "demo/laboratory/selftest_pages.h"

#include "demo/laboratory/histogram_chart.h"
#include "drivers/cpu.h"
#include "kernel/calibration/references.h"
#include "kernel/gfx/console.h"
#include "kernel/gfx/display.h"
#include "kernel/lib/qr.h"
#include "kernel/run/settings.h"
#include "kernel/selftest/duration.h"
#include "kernel/selftest/latency.h"
#include "kernel/selftest/machine.h"
#include "kernel/selftest/selftest.h"
#include "kernel/selftest/stalls.h"
#include "kernel/time/clock.h"
#include "kernel/time/tick.h"

#include <timer18/canvas.h>

/* Positions and sizes are in pixels. */
#define LEFT                4
#define LINE                9
#define COLUMN(column)      (LEFT + (column)*TEXT_CELL)
#define PUT(x, y, ink, ...) text_draw(x, y, ink, TEXT_NO_PAPER, __VA_ARGS__)

static const uint8_t inks[] = {[CHECK_WAITING] = LOOK_DIM,
                               [CHECK_SKIP] = LOOK_DIM,
                               [CHECK_PASS] = LOOK_GOOD,
                               [CHECK_WARN] = LOOK_WARN,
                               [CHECK_FAIL] = LOOK_BAD};

static enum check_result verdict(void)
{
    return selftest_count(CHECK_FAIL)   ? CHECK_FAIL
           : selftest_count(CHECK_WARN) ? CHECK_WARN
                                        : CHECK_PASS;
}

struct verdict_text {
    char text[CANVAS_WIDTH / TEXT_CELL + 1];
};

static struct verdict_text verdict_in_words(void)
{
    struct verdict_text words = {"PASS: this PC keeps time"};
    int warned = selftest_count(CHECK_WARN);
    if (verdict() == CHECK_FAIL)
        text_format(words.text, sizeof words.text, "FAIL: %d of %d checks failed",
                    selftest_count(CHECK_FAIL), CHECK_COUNT);
    else if (warned)
        text_format(words.text, sizeof words.text, "PASS, with %d warning%s", warned,
                    warned > 1 ? "s" : "");
    return words;
}

/* ---- The verdict ---- */

#define BANNER_Y      (LOOK_TOP - 3)
#define BANNER_HEIGHT 11
#define CHECKS_Y      (BANNER_Y + BANNER_HEIGHT + 2)
#define PANEL_Y(line) (CHECKS_Y + CHECK_COUNT * LINE + 2 + (line)*TEXT_CELL)

static void draw_facts(void)
{
    const struct calibration *tsc = calibration_at_boot();
    PUT(LEFT, PANEL_Y(0), LOOK_TEXT, tsc->hz ? "TSC %.2f MHz by %s" : "no TSC", tsc->hz / 1e6,
        tsc->reference);
    PUT(LEFT, PANEL_Y(1), LOOK_TEXT, "clock %s; %s ticks at %.1f Hz", clock_counter()->name,
        tick.source->name, tick_hz());
    PUT(LEFT, PANEL_Y(2), LOOK_TEXT, "%s, Multiboot %d, %d×%d×%d", boot.uefi ? "UEFI" : "BIOS",
        boot.multiboot, display()->width, display()->height, display()->bits_per_pixel);
    look_paragraph(LEFT, PANEL_Y(3), LEFT, CANVAS_WIDTH - LEFT, TEXT_CELL, machine_cpu_name().text);
}

/* Failures come before warnings. */
static void draw_panel(unsigned turn)
{
    turn %= selftest_count(CHECK_FAIL) + selftest_count(CHECK_WARN) + 1;
    for (enum check_result result = CHECK_FAIL; result >= CHECK_WARN; result--)
        for (int id = 0; id < CHECK_COUNT; id++)
            if (selftest_check(id)->result == result && turn-- == 0) {
                int x = PUT(LEFT, PANEL_Y(0), inks[result], "%s: ", check_name(id));
                look_paragraph(LEFT, PANEL_Y(0), x, CANVAS_WIDTH - LEFT, TEXT_CELL,
                               selftest_check(id)->advice);
                return;
            }
    draw_facts();
}

static void draw_banner(void)
{
    int y = BANNER_Y + 2;
    if (selftest_is_running()) {
        canvas_fill(0, BANNER_Y, (int)(selftest_progress() * CANVAS_WIDTH), BANNER_HEIGHT,
                    LOOK_RULE);
        PUT(LEFT, y, LOOK_BRIGHT, "Measuring %s… %d%%", selftest_activity(),
            (int)(selftest_progress() * 100));
        return;
    }
    canvas_fill(0, BANNER_Y, CANVAS_WIDTH, BANNER_HEIGHT, inks[verdict()]);
    PUT(LEFT, y, LOOK_PAPER, "%s", verdict_in_words().text);
}

void verdict_page_paint(const struct look_key *keys, unsigned turn)
{
    look_page("timer18 " TIMER18_VERSION ": does this PC keep time?", keys);
    draw_banner();
    for (int id = 0, y = CHECKS_Y; id < CHECK_COUNT; id++, y += LINE) {
        const struct check *check = selftest_check(id);
        canvas_fill(0, y - 1, CANVAS_WIDTH, LINE, id % 2 ? LOOK_PAPER : LOOK_PANEL);
        PUT(LEFT, y, LOOK_BRIGHT, "%s", check_name(id));
        PUT(COLUMN(8) + TEXT_CELL / 2, y, inks[check->result], "%s",
            check_result_word(check->result));
        PUT(COLUMN(13), y, LOOK_TEXT, "%s", check->detail);
    }
    draw_panel(turn);
    look_note("F1", "or H: what do these checks mean?");
}

/* ---- The closing summary. It is text, so it has only the 16 standard colours. ---- */

static const uint8_t console_inks[] = {[CHECK_WAITING] = COLOR_LIGHT_GRAY,
                                       [CHECK_SKIP] = COLOR_LIGHT_GRAY,
                                       [CHECK_PASS] = COLOR_LIGHT_GREEN,
                                       [CHECK_WARN] = COLOR_YELLOW,
                                       [CHECK_FAIL] = COLOR_LIGHT_RED};

static void print_checks(void)
{
    for (int id = 0; id < CHECK_COUNT; id++) {
        const struct check *check = selftest_check(id);
        console_print(console_inks[check->result], "%-8s %-4s %s\n", check_name(id),
                      check_result_word(check->result), check->detail);
    }
    console_print(COLOR_LIGHT_GRAY, "\n");
}

void verdict_print(void)
{
    console_print(console_inks[verdict()], "%s\n\n", verdict_in_words().text);
    print_checks();
}

void no_verdict_print(void)
{
    console_print(COLOR_WHITE, "No verdict: the self-test was stopped.\n\n");
    print_checks();
}

/* ---- The figures ---- */

static struct duration_text percentile(const struct histogram *delays, unsigned percent)
{
    uint64_t ns = percent < 100 ? histogram_percentile(delays, percent) : delays->longest_ns;
    return delays->count ? duration_for_screen((double)ns) : (struct duration_text){"-"};
}

void figures_page_paint(const struct look_key *keys)
{
    look_page("The self-test's figures", keys);
    int y = LOOK_TOP;
    for (int line = 0; line < MACHINE_FIGURE_LINES; line++, y += LINE)
        PUT(LEFT, y, LOOK_TEXT, "%s", machine_figures(line).text);

    PUT(LEFT, y, LOOK_DIM, "latency median    99%%       worst");
    for (int timer = 0; timer < TIMER_COUNT; timer++) {
        y += LINE;
        PUT(COLUMN(1), y, LOOK_BRIGHT, "%s", timers[timer]->name);
        PUT(COLUMN(8), y, LOOK_TEXT, "%s", percentile(latency_so_far(timer), 50).text);
        PUT(COLUMN(18), y, LOOK_TEXT, "%s", percentile(latency_so_far(timer), 99).text);
        PUT(COLUMN(28), y, LOOK_TEXT, "%s", percentile(latency_so_far(timer), 100).text);
    }

    const struct stalls *stalls = stalls_so_far();
    char title[64];
    text_format(title, sizeof title,
                cpu_features()->counts_smis ? "Stalls in %s: %u; SMIs: %u"
                                            : "Stalls in %s: %u; SMIs: unknown",
                duration_for_screen((double)stalls->watched_ns).text, stalls->lengths.count,
                stalls->smis);
    histogram_chart_paint(title);
    histogram_chart_update(&stalls->lengths);
}

/* ---- The QR code. It needs the canvas's whole height, so this page has no bars. ---- */

#define MODULE 2 /* the side of one small square */
#define MARGIN ((CANVAS_HEIGHT - QR_SIZE * MODULE) / 2)
#define TEXT_X (CANVAS_HEIGHT + LEFT)

_Static_assert(MARGIN >= QR_QUIET_ZONE * MODULE, "a reader needs a light border");

void code_page_paint(void)
{
    static struct qr_code code;
    char text[QR_MOST_BYTES + 1];
    selftest_write_digest(text, sizeof text);
    qr_encode(&code, text);
    canvas_fill(0, 0, CANVAS_WIDTH, CANVAS_HEIGHT, LOOK_PAPER);
    canvas_fill(0, 0, CANVAS_HEIGHT, CANVAS_HEIGHT, COLOR_WHITE);
    for (int row = 0; row < QR_SIZE; row++)
        for (int column = 0; column < QR_SIZE; column++)
            if (code.dark[row][column])
                canvas_fill(MARGIN + column * MODULE, MARGIN + row * MODULE, MODULE, MODULE,
                            COLOR_BLACK);

    PUT(TEXT_X, MARGIN, inks[verdict()],
        verdict() == CHECK_FAIL   ? "FAIL"
        : verdict() == CHECK_WARN ? "PASS (warning)"
                                  : "PASS");
    look_paragraph(TEXT_X, MARGIN + 2 * LOOK_LINE, TEXT_X, CANVAS_WIDTH, LOOK_LINE,
                   "Scan this with a phone, to keep the result or to send it to someone. It is "
                   "plain text, with no serial numbers.");
    int y = CANVAS_HEIGHT - MARGIN - TEXT_CELL;
    PUT(PUT(TEXT_X, y, LOOK_KEY, "Q "), y, LOOK_TEXT, "back");
}
