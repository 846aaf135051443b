/* The pacer on monitors that no emulator offers. */
#include "drivers/vga.h"
#include "drivers/x86.h"
#include "kernel/gfx/display.h"
#include "kernel/pacing/pacer.h"
#include "kernel/pacing/refresh.h"
#include "tests/unit/pc.h"
#include "tests/unit/unit.h"

#include <timer18/clock.h>
#include <timer18/vga.h>

#define PULSE_NS 64000 /* two lines, as on a real VGA */

static const struct pc modern = {.has_tsc = true, .invariant_tsc = true, .has_x2apic = true};
static double
    monitor_hz; /* 0 for a bit that is stuck, and below 0 for one that flips on each read */

const struct display *display(void)
{
    static const struct display vga = {DISPLAY_VGA, "vga", 320, 200, 8};
    return &vga;
}

void display_show(void)
{
}

bool display_has_shown(void)
{
    return true;
}

static uint64_t ns_into_refresh(void)
{
    return pc.now_ns % (uint64_t)(1e9 / monitor_hz);
}

bool vga_in_retrace(void)
{
    static bool flip;
    pc_work(NS_PER_US);
    flip = !flip;
    return monitor_hz > 0 ? ns_into_refresh() < PULSE_NS : monitor_hz < 0 && flip;
}

static void start(double hz)
{
    monitor_hz = hz;
    pc_boot_with("");
    refresh_start(VGA_REFRESH_HZ);
    pacer_resume();
}

static void show_frames_for(uint64_t seconds)
{
    for (uint64_t end_ns = pc.now_ns + seconds * NS_PER_SECOND; pc.now_ns < end_ns;)
        pacer_show();
}

static void check_frames_are_on_the_retrace(void)
{
    assert_int_equal(refresh_retrace(), RETRACE_REAL);
    assert_near(refresh_hz(), monitor_hz, monitor_hz / 1000);
    pacer_show();
    uint64_t start_ns = pc.now_ns;
    for (int frame = 0; frame < 100; frame++) {
        pacer_show();
        assert_true(ns_into_refresh() < PULSE_NS);
    }
    assert_near(pc.now_ns - start_ns, 100e9 / monitor_hz, PULSE_NS);
}

static double first_hz, later_hz;

static void follow_one_monitor(void)
{
    start(first_hz);
    check_frames_are_on_the_retrace();
}

TEST(a_fast_panel_is_real)
{
    static const double rates[] = {50, 70.086, 120, 144, 240, 360};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        first_hz = rates[i];
        pc_run(modern, follow_one_monitor);
    }
}

static void change_the_monitor(void)
{
    start(first_hz);
    show_frames_for(1);
    monitor_hz = later_hz;
    show_frames_for(16);
    if (later_hz > 0) {
        check_frames_are_on_the_retrace();
    } else {
        assert_int_not_equal(refresh_retrace(), RETRACE_REAL);
        assert_near(refresh_hz(), VGA_REFRESH_HZ, 1e-6);
    }
}

TEST(a_retrace_that_appears_changes_or_vanishes_is_probed_again)
{
    static const double changes[][2] = {{0, 60},   {-1, 75}, {70.086, 60},
                                        {60, 144}, {60, 0},  {60, -1}};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        first_hz = changes[i][0];
        later_hz = changes[i][1];
        print_message("from %g to %g Hz\n", first_hz, later_hz);
        pc_run(modern, change_the_monitor);
    }
}

static void follow_the_clock(void)
{
    start(first_hz);
    uint64_t last_ns = pacer_show();
    for (int frame = 0; frame < 700; frame++) {
        uint64_t shown_ns = pacer_show();
        assert_near(shown_ns - last_ns, 1e9 / VGA_REFRESH_HZ, 2e3);
        last_ns = shown_ns;
    }
}

TEST(looking_again_costs_no_frame_while_there_is_nothing_to_find)
{
    for (int kind = -1; kind <= 0; kind++) {
        first_hz = kind;
        pc_run(modern, follow_the_clock);
    }
}

static uint32_t turn_ns;

/* A busy host runs the PC in short turns, for an eighth of the time. */
static void stall(void)
{
    pc_pause(6ULL * turn_ns + random_below(2 * turn_ns));
    pc_at(pc.now_ns + turn_ns, stall);
}

static void ask_on_a_busy_host(void)
{
    monitor_hz = first_hz;
    pc_boot_with("");
    pc_at(pc.now_ns + random_below(turn_ns), stall);
    uint64_t start_ns = pc.now_ns;
    refresh_start(VGA_REFRESH_HZ);
    assert_int_equal(vga_is_there(), monitor_hz != 0);
    assert_true(pc.now_ns - start_ns < 6 * NS_PER_SECOND);
}

TEST(stalls_do_not_change_whether_the_vga_is_there)
{
    static const double rates[] = {60, 70.086, 50, -1};
    for (int i = 0; i <= 40; i++) {
        first_hz = i < 40 ? rates[i % 4] : 0;
        turn_ns = 500 * NS_PER_US + random_below(12 * NS_PER_MS);
        pc_run(modern, ask_on_a_busy_host);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_panel_is_real),
        cmocka_unit_test(a_retrace_that_appears_changes_or_vanishes_is_probed_again),
        cmocka_unit_test(looking_again_costs_no_frame_while_there_is_nothing_to_find),
        cmocka_unit_test(stalls_do_not_change_whether_the_vga_is_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
