/* Alarms, and the sleep and callbacks built on them, on a simulated PC. */
#include "drivers/chips.h"
#include "drivers/x86.h"
#include "kernel/lib/numbers.h"
#include "kernel/selftest/latency.h"
#include "kernel/time/alarm.h"
#include "kernel/time/callbacks.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/sleep.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"
#include "tests/unit/pc.h"
#include "tests/unit/unit.h"

#include <timer18/irq.h>
#include <timer18/timer.h>

#define PROMPT_NS (10 * NS_PER_US)

static const struct pc modern = {.has_tsc = true, .has_pmtimer = true, .has_x2apic = true};
static const char *command_line;
static int calls, own_id;

/* With a one-shot timer, with that as the only timer, and with the tick alone. */
static void run_everywhere(void (*test)(void))
{
    static const char *const lines[] = {"", "hz=18.2", "tick=lapic", "tick=lapic hz=18.2"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        command_line = lines[i];
        pc_run(modern, test);
    }
    command_line = "";
    pc_run((struct pc){.has_tsc = true}, test);
}

static uint64_t latest_ns(void)
{
    return PROMPT_NS + (pc.has_x2apic ? 0 : tick.schedule.period_ns);
}

static struct alarm alarms[40];
static uint64_t last_rung_due_ns;

static void check_ring(struct alarm *alarm)
{
    assert_false(eflags() & EFLAGS_INTERRUPTS_ON);
    assert_in_range(clock_ns(), alarm->due_ns, alarm->due_ns + latest_ns());
    assert_true(alarm->due_ns >= last_rung_due_ns && !alarm->is_set);
    last_rung_due_ns = alarm->due_ns;
    calls++;
}

static void set_move_and_cancel(void)
{
    pc_boot_with(command_line);
    int expected = 0;
    for (int step = 0; step < 3000; step++) {
        struct alarm *alarm = &alarms[random_below(COUNT_OF(alarms))];
        bool was_on = irq_hold();
        expected -= alarm->is_set;
        alarm->ring = check_ring;
        if (random_below(4)) {
            alarm_set(alarm,
                      deadline_after(random_below(step % 7 ? 9 * NS_PER_MS : 90 * NS_PER_MS)));
            expected++;
        } else {
            alarm_cancel(alarm);
        }
        irq_release(was_on);
        pc_work(random_below(NS_PER_MS));
    }
    pc_work(100 * NS_PER_MS);
    assert_int_equal(calls, expected);
    assert_true(calls > 1000);
}

TEST(alarms_ring_once_in_order_and_never_early)
{
    run_everywhere(set_move_and_cancel);
}

static void count(void *context)
{
    ++*(context ? (int *)context : &calls);
}

static void repeat(void)
{
    pc_boot_with(command_line);
    int fast_calls = 0, never_calls = 0;
    uint64_t start_ns = pc.now_ns;
    timer_every(7777 * NS_PER_US, count, NULL);
    timer_every(100 * NS_PER_US, count, &fast_calls);
    timer_after(UINT64_MAX, count, &never_calls);
    timer_every(UINT64_MAX, count, &never_calls);
    pc_work(3 * NS_PER_SECOND);
    double ns = (double)(pc.now_ns - start_ns);
    assert_near(calls, ns / 7777e3, 1);
    assert_near(fast_calls, ns / 100e3, 1 + (double)latest_ns() / 100e3);
    assert_int_equal(never_calls, 0);
}

TEST(a_periodic_timer_does_not_drift)
{
    run_everywhere(repeat);
}

static void catch_up(void)
{
    pc_boot_with("");
    timer_every(10 * NS_PER_MS, count, NULL);
    pc_pause(55 * NS_PER_MS);
    pc_work(NS_PER_MS);
    assert_int_equal(calls, 5);
    pc_pause(3 * NS_PER_SECOND);
    pc_work(3 * NS_PER_MS);
    assert_int_equal(calls, 5 + 64);
    pc_work(2 * NS_PER_MS); /* past 3060 ms */
    assert_int_equal(calls, 5 + 65);
}

TEST(catching_up_is_bounded_and_keeps_the_phase)
{
    pc_run(modern, catch_up);
}

static void cancel_self(void *context)
{
    count(context);
    timer_cancel(own_id);
}

static void start_again(void *context)
{
    count(context);
    timer_after(10 * NS_PER_MS, start_again, context);
}

static void use_the_table(void)
{
    pc_boot_with("");
    assert_false(timer_every(0, count, NULL) || timer_after(1, NULL, NULL));
    for (int i = 0; i < TIMER_LIMIT; i++)
        assert_true(timer_after(NS_PER_MS, count, NULL));
    assert_false(timer_after(NS_PER_MS, count, NULL));
    pc_work(2 * NS_PER_MS);
    assert_int_equal(calls, TIMER_LIMIT);

    int old = timer_after(NS_PER_MS, count, NULL);
    timer_cancel(old);
    timer_after(NS_PER_MS, count, NULL);
    timer_cancel(old); /* an old id cannot cancel a new timer */
    timer_cancel(0);
    int chain_calls = 0;
    own_id = timer_every(NS_PER_MS, cancel_self, NULL);
    timer_after(10 * NS_PER_MS, start_again, &chain_calls);
    pc_work(55 * NS_PER_MS);
    assert_int_equal(calls, TIMER_LIMIT + 2);
    assert_int_equal(chain_calls, 5);

    timer_cancel_all();
    pc_work(55 * NS_PER_MS);
    assert_int_equal(chain_calls, 5);
}

TEST(callbacks_may_be_added_and_cancelled_up_to_the_limit)
{
    pc_run(modern, use_the_table);
}

static struct load {
    int timers;
    uint64_t period_ns, work_ns; /* with no period, each call starts a timer_after(0) */
    int least_calls;
} load;

static void work(void *context)
{
    calls++;
    pc_work(load.work_ns);
    if (!load.period_ns)
        timer_after(0, work, context);
}

static void overload(void)
{
    pc_boot_with(command_line);
    bool was_on = irq_hold();
    for (int i = 0; i < load.timers; i++)
        assert_true(load.period_ns ? timer_every(load.period_ns, work, NULL)
                                   : timer_after(0, work, NULL));
    irq_release(was_on);
    uint64_t own_ns = 0;
    for (uint64_t end_ns = pc.now_ns + NS_PER_SECOND; pc.now_ns < end_ns; own_ns += NS_PER_US)
        pc_work(NS_PER_US);
    assert_true(own_ns > NS_PER_SECOND / 20);
    assert_true(calls >= load.least_calls);
}

TEST(callbacks_that_ask_for_all_the_time_leave_some_to_the_program)
{
    static const struct load loads[] = {
        {1, 10 * NS_PER_MS, 11 * NS_PER_MS, 49},
        {1, 10 * NS_PER_MS, 9 * NS_PER_MS, 99}, /* this much is still served in full */
        {1, 10 * NS_PER_MS, 9990 * NS_PER_US, 45},
        {TIMER_LIMIT, 10 * NS_PER_MS, 2 * NS_PER_MS, 300},
        {1, 1, 0, 900},
        {2, 0, 100 * NS_PER_US, 900},
    };
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        load = loads[i];
        print_message("load %zu\n", i);
        run_everywhere(overload);
    }
}

static void check_sleeps(void)
{
    for (int i = 0; i < 100; i++) {
        uint64_t ns = random_below(i % 2 ? 100 * NS_PER_US : 200 * NS_PER_MS);
        uint64_t start_ns = clock_ns();
        clock_sleep(ns);
        assert_in_range(clock_ns() - start_ns, ns, ns + PROMPT_NS);
    }
}

static void sleep_halted(void)
{
    pc_boot_with(command_line);
    check_sleeps();
    assert_true((double)sleep_halted_ns() > 0.97 * (double)pc.now_ns);
}

TEST(sleep_is_exact_and_halts)
{
    run_everywhere(sleep_halted);
}

static void sleep_on_a_bad_timer(void)
{
    pc_boot_with("hz=18.2");
    timer_after(NS_PER_MS, count, NULL);
    clock_sleep(200 * NS_PER_MS);
    assert_int_equal(calls, 1);
    assert_false(one_shot.is_punctual);
    check_sleeps();
}

TEST(the_tick_backs_up_a_one_shot_timer_that_is_silent_or_stops_in_a_halt)
{
    struct pc machine = modern;
    machine.apic_stops_in_halt = true;
    pc_run(machine, sleep_on_a_bad_timer);
    machine = modern;
    machine.apic_timer_silent = true;
    pc_run(machine, sleep_on_a_bad_timer);
}

static void ask_for_a_tick_that_stops_in_a_halt(void)
{
    pc_boot_with("tick=lapic");
    clock_sleep(200 * NS_PER_MS); /* as the fade at boot does */
    assert_ptr_equal(tick.source, &pit_timer);
    assert_string_equal(lapic_timer.fault, "stops or runs slow");
    check_sleeps();
}

/* These are the steps by which the self-test measures the latency. */
static void time_every_timer(void)
{
    pc_boot_with(command_line);
    latency_start();
    for (int i = 0; i < TIMER_COUNT; i++) {
        if (latency_choose(i))
            latency_watch(deadline_after(200 * NS_PER_MS));
    }
    latency_stop();
    assert_true(latency_so_far(0)->count > 15);
    assert_int_equal(latency_judge().result, CHECK_WARN);
    assert_string_equal(latency_judge().detail, "lapic: stops or runs slow");
    assert_ptr_equal(tick.source, &pit_timer);
    assert_string_equal(lapic_timer.fault, "stops or runs slow");
}

TEST(a_timer_that_stops_in_a_halt_loses_the_tick)
{
    struct pc machine = modern;
    machine.apic_stops_in_halt = true;
    pc_run(machine, ask_for_a_tick_that_stops_in_a_halt);
    command_line = "";
    pc_run(machine, time_every_timer);
    command_line = "hz=20000";
    pc_run(machine, time_every_timer);
}

static void work_for_half_a_second(void *context)
{
    pc_work(500 * NS_PER_MS);
    count(context);
}

static void sleep_after_a_slow_callback(void)
{
    pc_boot_with(command_line);
    timer_after(NS_PER_MS, work_for_half_a_second, NULL);
    while (!calls)
        pc_work(NS_PER_US);
    uint64_t start_ns = pc.now_ns, irqs = tick.irqs;
    clock_sleep(10 * NS_PER_MS);
    assert_in_range(pc.now_ns - start_ns, 10 * NS_PER_MS - NS_PER_US, 10 * NS_PER_MS + PROMPT_NS);
    assert_near(tick.irqs - irqs, tick_hz() / 100, 1.1);
}

TEST(a_slow_callback_holds_back_neither_a_sleep_nor_the_tick)
{
    run_everywhere(sleep_after_a_slow_callback);
}

static void stall_for_an_hour(void *context)
{
    (void)context;
    pc_pause(3600 * NS_PER_SECOND);
}

static void call_after_a_stall(void)
{
    pc_boot_with("hz=18.2");
    timer_after(NS_PER_MS, stall_for_an_hour, NULL);
    timer_after(2 * NS_PER_MS, count, NULL);
    pc_work(NS_PER_SECOND);
    pc_work(1100 * NS_PER_MS);
    assert_int_equal(calls, 1);
}

TEST(a_stall_in_a_callback_pauses_the_others_for_a_second_at_most)
{
    pc_run(modern, call_after_a_stall);
}

static void sleep_on_a_failing_tsc(void)
{
    pc_boot_with("");
    pc.tsc_halt_loss = 0.5;
    for (int sleeps = 0; sleeps < 30; sleeps++)
        clock_sleep(35 * NS_PER_MS);
    assert_non_null(tsc_counter.fault);
    assert_null(lapic_timer.fault);
}

TEST(the_one_shot_timer_is_not_blamed_when_the_clock_jumps)
{
    pc_run(modern, sleep_on_a_failing_tsc);
}

static void set_the_rate_each_frame(void)
{
    pc_boot_with(command_line);
    timer_every(100 * NS_PER_MS, count, NULL);
    for (int other_hz = 50; other_hz <= 51; other_hz++) {
        struct tick_state before = tick;
        calls = 0;
        for (int frame = 0; frame < 200; frame++) {
            tick_set_hz(frame % 2 ? 50 : other_hz);
            pc_work(10 * NS_PER_MS);
        }
        assert_near(calls, 20, 1);
        assert_near(tick.count - before.count, 100, 3);
        assert_near(tick.slow_count - before.slow_count, 36.4, 1.5);
        if (other_hz == 50)
            assert_near(tick.irqs - before.irqs, 100, 1);
    }
}

TEST(setting_the_rate_again_and_again_stops_neither_timers_nor_ticks)
{
    run_everywhere(set_the_rate_each_frame);
}

static void count_irq(void)
{
    calls++;
}

static void handle_line_0(void)
{
    pc_boot_with(command_line);
    irq_install(0, count_irq);
    pc_work(2 * NS_PER_SECOND);
    assert_near(calls, 2 * tick_hz(), 1);
}

TEST(a_handler_on_line_0_runs_once_a_tick_whichever_timer_gives_it)
{
    run_everywhere(handle_line_0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alarms_ring_once_in_order_and_never_early),
        cmocka_unit_test(a_periodic_timer_does_not_drift),
        cmocka_unit_test(catching_up_is_bounded_and_keeps_the_phase),
        cmocka_unit_test(callbacks_may_be_added_and_cancelled_up_to_the_limit),
        cmocka_unit_test(callbacks_that_ask_for_all_the_time_leave_some_to_the_program),
        cmocka_unit_test(sleep_is_exact_and_halts),
        cmocka_unit_test(the_tick_backs_up_a_one_shot_timer_that_is_silent_or_stops_in_a_halt),
        cmocka_unit_test(a_timer_that_stops_in_a_halt_loses_the_tick),
        cmocka_unit_test(a_slow_callback_holds_back_neither_a_sleep_nor_the_tick),
        cmocka_unit_test(a_stall_in_a_callback_pauses_the_others_for_a_second_at_most),
        cmocka_unit_test(the_one_shot_timer_is_not_blamed_when_the_clock_jumps),
        cmocka_unit_test(setting_the_rate_again_and_again_stops_neither_timers_nor_ticks),
        cmocka_unit_test(a_handler_on_line_0_runs_once_a_tick_whichever_timer_gives_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
