/* Stalls at the worst moments, as they come to a virtual machine on a busy host. */
#include "kernel/selftest/check.h"
#include "kernel/selftest/rtc_edges.h"
#include "kernel/selftest/stretches.h"
#include "kernel/time/clock.h"
#include "kernel/time/crystals.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"
#include "tests/unit/pc.h"
#include "tests/unit/unit.h"

#define STALL_NS (30 * NS_PER_MS)

static const struct pc modern = {.has_tsc = true, .has_pmtimer = true, .has_hpet = true};
static const char *command_line = "";
static uint64_t started_ns;

static void stalled_tick(void)
{
    static int stalls;
    if (stalls++ < 3)
        pc_pause(STALL_NS);
    tick_interrupt();
}

static void stall_each_tick_that_is_timed(void)
{
    pc_boot_with("");
    tick_set_handler(stalled_tick);
    assert_true(tick_start(NULL));
    tick_set_handler(tick_interrupt);
    assert_near(tick_set_hz(1000), 1000, 1);
}

TEST(stalls_do_not_lower_the_rate_of_the_tick)
{
    pc_run(modern, stall_each_tick_that_is_timed);
}

static void start_stretches(void)
{
    pc_boot_with(command_line);
    survey_start();
    pc_idle(NS_PER_SECOND);
    stretches_start();
    started_ns = clock_ns();
}

static void watch_chips(int seconds)
{
    for (int i = 0; i < seconds * 50; i++) {
        pc_idle(20 * NS_PER_MS);
        stretches_update();
    }
}

static void end_a_long_stall_in_an_update(void)
{
    start_stretches();
    watch_chips(2);
    pc_pause(3 * NS_PER_SECOND);
    pc.rtc_updates_until_ns = pc.now_ns + 2 * NS_PER_MS;
    pc_work(NS_PER_MS);
    stretches_update();
    watch_chips(7);
    assert_int_equal(check_chip(SURVEY_RTC).result, CHECK_PASS);
}

TEST(a_long_stall_is_not_taken_for_an_rtc_that_has_stopped)
{
    pc_run(modern, end_a_long_stall_in_an_update);
}

/* QEMU's RTC says that it is updating until the host runs the thread that ends the update. */
static void prolong_an_update(void)
{
    start_stretches();
    watch_chips(1);
    uint64_t edge_ns = rtc_latest_edge().ns + 2 * NS_PER_SECOND;
    while (clock_ns() < edge_ns - 500 * NS_PER_US)
        pc_work(100 * NS_PER_US);
    pc.rtc_updates_until_ns = pc.now_ns + STALL_NS;
    watch_chips(8);
    assert_int_equal(check_chip(SURVEY_RTC).result, CHECK_PASS);
}

TEST(an_update_that_ends_late_is_not_taken_for_a_late_second)
{
    pc_run(modern, prolong_an_update);
}

static void stop_the_rtc_before_a_long_stall(void)
{
    start_stretches();
    watch_chips(2);
    uint64_t missed_ns = rtc_latest_edge().ns + NS_PER_SECOND;
    pc_set_pace(PC_RTC, 0);
    pc_pause(10 * NS_PER_SECOND);
    watch_chips(3);
    assert_string_equal(heartbeat.fault, "has stopped");
    assert_near(stretches_fault_s(&heartbeat.fault), (missed_ns - started_ns) / 1e9, 0.01);
}

TEST(an_rtc_has_stopped_when_it_missed_a_second_however_late_that_is_proved)
{
    pc_run(modern, stop_the_rtc_before_a_long_stall);
}

static unsigned votes_at_boot;

static void stall_from_the_start_of_a_vote(void)
{
    static int stalls;
    if (crystals_votes > votes_at_boot) {
        pc_pause(STALL_NS);
        stalls++;
    }
    if (stalls < 40)
        pc_at(pc.now_ns + (stalls ? 5 * NS_PER_MS : NS_PER_US), stall_from_the_start_of_a_vote);
}

static void double_the_ticks_and_spoil_the_vote(void)
{
    start_stretches();
    watch_chips(1);
    uint64_t clock_before_ns = clock_ns(), before_ns = pc.now_ns;
    votes_at_boot = crystals_votes;
    pc_overwrite_divisor(596);
    stall_from_the_start_of_a_vote();
    watch_chips(9);
    if (clock_counter() == &tsc_counter)
        assert_near(clock_ns() - clock_before_ns, pc.now_ns - before_ns, NS_PER_MS);
    for (int id = 0; id < COUNTER_COUNT; id++) {
        struct check check = check_chip(id);
        assert_int_equal(check.result, counters[id] == &pit_counter ? CHECK_WARN : CHECK_PASS);
        if (check.result == CHECK_WARN) {
            assert_string_equal(check.detail, "perhaps has a wrong period");
            assert_string_equal(check.warning, "cannot tell");
        }
    }
}

TEST(a_spoiled_vote_neither_clears_nor_condemns_the_pit_and_costs_the_tsc_no_time)
{
    pc_run(modern, double_the_ticks_and_spoil_the_vote);
    command_line = "clock=hpet";
    pc_run(modern, double_the_ticks_and_spoil_the_vote);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stalls_do_not_lower_the_rate_of_the_tick),
        cmocka_unit_test(a_long_stall_is_not_taken_for_an_rtc_that_has_stopped),
        cmocka_unit_test(an_update_that_ends_late_is_not_taken_for_a_late_second),
        cmocka_unit_test(an_rtc_has_stopped_when_it_missed_a_second_however_late_that_is_proved),
        cmocka_unit_test(
            a_spoiled_vote_neither_clears_nor_condemns_the_pit_and_costs_the_tsc_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
