/* The timer18 unit.
 *
 * timer18-vectors.tsv holds results of Sergei Andrianov's unit of 2002, compiled with Free Pascal
 * 3.2.2, with a variable in place of the BIOS tick count. In each row, at `elapsed_ticks`
 * (`day_ticks` since midnight), `reset` calls ResetTime or `frame` calls GetFPS; then Clock is
 * read. */
#include "drivers/x86.h"
#include "kernel/time/clock.h"
#include "kernel/time/tick.h"
#include "kernel/time/timer18.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

#define VECTORS     "tests/unit/timer18-vectors.tsv"
#define VECTOR_ROWS 261

static void check_vectors(bool from_elapsed_zero)
{
    FILE *file = fopen(VECTORS, "r");
    assert_non_null(file);
    assert_int_equal(fscanf(file, "%*[^\n]"), 0);
    char call[8], fps[32];
    unsigned elapsed, rows = 0;
    for (int clock; fscanf(file, "%*s %7s %u %*u %d %31s", call, &elapsed, &clock, fps) == 4;) {
        tick.slow_count = from_elapsed_zero ? elapsed : elapsed - 20;
        if (strcmp(call, "reset") == 0)
            timer18_reset_time();
        else
            assert_near(timer18_get_fps(), atof(fps), atof(fps) * 1e-5);
        assert_int_equal(timer18_clock(), clock);
        rows++;
    }
    fclose(file);
    assert_int_equal(rows, VECTOR_ROWS);
}

TEST(it_matches_the_original)
{
    check_vectors(true);
}

TEST(also_while_the_tick_count_wraps)
{
    check_vectors(false);
}

TEST(a_window_may_hold_more_than_32767_frames)
{
    timer18_reset_time();
    for (int frame = 1; frame < 180000; frame++)
        assert_true(timer18_get_fps() == 0);
    tick.slow_count += 18;
    assert_near(timer18_get_fps(), 182000, 0.1);
    assert_near(timer18_last_fps(), 182000, 0.1);
}

static int hundredths_now(void)
{
    struct timer18_time time = timer18_get_time();
    assert_true(time.hours < 24 && time.minutes < 60 && time.seconds < 60 && time.hundredths < 100);
    return ((time.hours * 60 + time.minutes) * 60 + time.seconds) * 100 + time.hundredths;
}

TEST(every_second_of_the_rtc_is_shown_as_itself)
{
    for (int second = 0; second < SECONDS_PER_DAY; second++) {
        timer18_set_day_seconds(second);
        assert_in_range(hundredths_now(), second * 100, second * 100 + 5);
    }
}

TEST(midnight_wraps_the_time_of_day_but_not_clock)
{
    timer18_set_day_seconds(SECONDS_PER_DAY - 5);
    timer18_reset_time();
    uint32_t first = timer18_day_ticks();
    for (int ticks = 1; ticks <= 200; ticks++) {
        int before = hundredths_now();
        tick.slow_count++;
        assert_in_range((hundredths_now() - before + 8640000) % 8640000, 5, 6);
        assert_int_equal(timer18_day_ticks(), (first + ticks) % 1573040);
        assert_int_equal(timer18_clock(), ticks);
    }
    assert_int_equal(timer18_get_time().hours, 0);
}

TEST(the_time_of_day_does_not_drift_in_years)
{
    timer18_set_day_seconds(12 * 3600);
    uint32_t start = tick.slow_count;
    for (int day = 1; day <= 2000; day++) {
        tick.slow_count = start + (uint32_t)(day * 86400.0 * 105e6 / 88 / 65536);
        assert_near(hundredths_now(), 12 * 360000, 7);
    }
}

static uint64_t count_reads(void)
{
    static uint64_t reads;
    return ++reads;
}

int main(void)
{
    /* These tests set the 18.2 Hz count themselves. So the nanosecond clock hardly moves, and
     * interrupts are on. Otherwise Clock would take the count from that clock. */
    clock_use(&(struct counter){.hz = 1e9, .mask = UINT64_MAX, .read = count_reads}, 0);
    interrupts_on();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_matches_the_original),
        cmocka_unit_test(also_while_the_tick_count_wraps),
        cmocka_unit_test(a_window_may_hold_more_than_32767_frames),
        cmocka_unit_test(every_second_of_the_rtc_is_shown_as_itself),
        cmocka_unit_test(midnight_wraps_the_time_of_day_but_not_clock),
        cmocka_unit_test(the_time_of_day_does_not_drift_in_years),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
