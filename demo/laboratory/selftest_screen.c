/* The self-test's screen. kernel/selftest/ measures, and this file chooses the page to show. */
#include "demo/laboratory/selftest_help.h"
#include "demo/laboratory/selftest_pages.h"
#include "demo/screen.h"
#include "demo/workload.h"
#include "kernel/lib/numbers.h"
#include "kernel/pacing/pacer.h"
#include "kernel/run/run.h"
#include "kernel/selftest/selftest.h"

#include <timer18/keys.h>

#define TURN_NS   (5 * NS_PER_SECOND)
#define UPDATE_NS (250 * NS_PER_MS)

enum page { VERDICT, CODE, FIGURES, HELP };

/* The keyboard may be dead, so until a key is pressed the pages take turns by themselves. */
static const enum page unattended[] = {VERDICT, CODE, VERDICT, FIGURES};

static enum page page;
static bool attended, run_is_over;
static unsigned turn, advice_turn;
static int help_page;
static uint64_t next_paint_ns;

static void paint(void)
{
    static const struct look_key keys[] = {{"R", "run"}, {"F", "more"}, {"Q", "code"}, {0}};
    if (page == VERDICT)
        verdict_page_paint(keys, advice_turn);
    else if (page == FIGURES)
        figures_page_paint(keys);
    else if (page == HELP)
        help_page_paint(keys, help_page);
    else
        code_page_paint();
    if (run_is_over && page != CODE)
        look_closing_keys(keys + 1);
    next_paint_ns = deadline_after(selftest_is_running() ? UPDATE_NS : TURN_NS);
}

/* Each time that the verdict comes up again, it shows the next piece of advice. */
static void show(enum page wanted)
{
    page = wanted;
    advice_turn += page == VERDICT;
    paint();
}

static void show_first_page(void)
{
    page = VERDICT;
    turn = advice_turn = 0;
    paint();
}

static void start(void)
{
    selftest_start();
    run_replace_figures(NULL); /* The last verdict has gone. */
    show_first_page();
}

static void enter(void)
{
    attended = run_is_over = false;
    start();
}

static void take_turns(void)
{
    if (!deadline_passed(next_paint_ns))
        return;
    if (!attended)
        show(unattended[++turn % COUNT_OF(unattended)]);
    else if (page == VERDICT)
        show(VERDICT); /* for the next piece of advice */
}

static void finish(void)
{
    run_replace_figures(verdict_print);
    if (page != HELP) /* The user may be in the middle of a sentence. */
        show_first_page();
}

static void draw(float fps)
{
    (void)fps;
    workload_run();
    if (!selftest_is_running()) {
        take_turns();
        return;
    }
    selftest_step();
    pacer_resume(); /* a step takes many frames on purpose, so they do not count as missed */
    if (!selftest_is_running())
        finish();
    else if (deadline_passed(next_paint_ns))
        paint();
}

/* The verdict comes back after the last page of help. */
static void show_more_help(void)
{
    help_page = page == HELP ? help_page + 1 : 0;
    show(help_page < help_page_count() ? HELP : VERDICT);
}

/* Only Esc ends the run, so that a stray key cannot end a soak of many hours. Every key that has no
 * other job shows the help. */
static bool handle_key(int key)
{
    attended = true;
    switch (key) {
    case KEY_ESCAPE:
        if (selftest_is_running())
            run_replace_figures(no_verdict_print);
        return false;
    case 'r':
        if (!run_is_over)
            start();
        break;
    case 'f':
        show(page == FIGURES ? VERDICT : FIGURES);
        break;
    case 'q':
        if (!selftest_is_running())
            show(page == CODE ? VERDICT : CODE);
        break;
    default:
        show_more_help();
    }
    return true;
}

/* The tour waits for a user who is reading the help. */
static bool is_busy(void)
{
    return selftest_is_running() || (page == HELP && tour_is_running());
}

static void linger(int key)
{
    if (key != KEY_NONE && key != KEY_ENTER && key != 'b') /* The kernel acts on Enter and B. */
        handle_key(key);
    take_turns();
}

static void stay(void)
{
    run_is_over = true;
    show_first_page();
    run_keep_picture(linger);
}

const struct screen selftest_screen = {.enter = enter,
                                       .draw = draw,
                                       .handle_key = handle_key,
                                       .leave = selftest_stop,
                                       .is_busy = is_busy,
                                       .stay = stay};
