/* The clock on the PIT's count, against a simulated 8254 and 8259. */
#include "drivers/chips.h"
#include "drivers/x86.h"
#include "kernel/time/clock.h"
#include "kernel/time/tick.h"
#include "tests/unit/pc.h"
#include "tests/unit/unit.h"

#include <timer18/timer.h>

#define READ_NS 25e3 /* a read's own length, at both ends: the most that a right answer is off */

static double rate_hz, period_ns;
static uint64_t origin_ns, last_ns;

static void start(void)
{
    pc_boot_with("clock=pit");
    assert_ptr_equal(clock_counter(), &pit_counter);
    period_ns = 1e9 / tick_set_hz(rate_hz);
    pc_work(20 * NS_PER_MS + (uint64_t)(2.5 * period_ns));
    uint32_t flags = interrupts_off();
    last_ns = clock_ns();
    origin_ns = pc.now_ns - last_ns;
    interrupts_restore(flags);
}

/* How far the clock is ahead of the truth. Fails if it has stepped back. */
static double error_ns(void)
{
    uint32_t flags = interrupts_off();
    uint64_t ns = clock_ns();
    assert_true(ns >= last_ns);
    last_ns = ns;
    double error = (double)ns - (double)(pc.now_ns - origin_ns);
    interrupts_restore(flags);
    return error;
}

/* Leaves interrupts off. */
static void halt_until_tick(void)
{
    interrupts_off();
    for (uint64_t irqs = tick.irqs; tick.irqs == irqs;)
        halt_until_interrupt();
}

static void work_up_to(double periods)
{
    pc_work(random_below((uint64_t)(periods * period_ns)));
}

/* Each at four rates, with and without a second counter, on slow and on fast ports. */
static void run_everywhere(struct pc machine, void (*test)(void))
{
    static const double rates[] = {18.2, 100, 1000, 10000};
    for (int i = 0; i < 16; i++) {
        rate_hz = rates[i % 4];
        machine.has_pmtimer = i & 4;
        machine.port_ns = i & 8 ? 30 : 0;
        print_message("hz=%g pmtimer=%d fast=%d\n", rate_hz, !!(i & 4), !!(i & 8));
        pc_run(machine, test);
    }
}

static void read_now_and_then(void)
{
    start();
    for (int i = 0; i < 3000; i++) {
        work_up_to(i % 200 == 0 ? 5 : i % 20 == 0 ? 1 : 0.02);
        /* Until a late IRQ0 comes, nothing may show that the count went all the way round. */
        if (!pc.has_pmtimer && error_ns() < -period_ns / 2)
            pc_work(pc.irq0_delay_ns);
        assert_near(error_ns(), 0, READ_NS);
    }
}

TEST(it_is_right_whenever_it_is_read)
{
    run_everywhere((struct pc){0}, read_now_and_then);
}

TEST(a_late_irq0_makes_no_step_back_and_loses_no_time)
{
    run_everywhere((struct pc){.irq0_delay_ns = 900}, read_now_and_then);
    run_everywhere((struct pc){.irq0_delay_ns = 60000}, read_now_and_then);
}

static void check_in_handler(void *calls)
{
    assert_near(error_ns(), 0, READ_NS);
    ++*(int *)calls;
}

static void read_in_handler(void)
{
    int calls = 0;
    start();
    timer_every((uint64_t)period_ns, check_in_handler, &calls);
    pc_work((uint64_t)(200.5 * period_ns));
    assert_in_range(calls, 199, 201);
}

TEST(it_is_right_inside_the_handler)
{
    run_everywhere((struct pc){0}, read_in_handler);
}

static void read_with_interrupts_held(void)
{
    start();
    for (int i = 0; i < 3000; i++) {
        if (i % 10 == 0)
            interrupts_restore(random_below(2) ? EFLAGS_INTERRUPTS_ON : 0);
        work_up_to(0.5);
        assert_near(error_ns(), 0, READ_NS);
    }
}

TEST(a_reader_counts_reloads_while_interrupts_are_held)
{
    run_everywhere((struct pc){0}, read_with_interrupts_held);
}

/* The last read was the tick handler's, early in the period, so the phase shows no drop. */
static void read_while_irq0_waits(void)
{
    start();
    for (int i = 0; i < 200; i++) {
        halt_until_tick();
        pc_work((uint64_t)period_ns);
        work_up_to(0.5);
        assert_near(error_ns(), 0, READ_NS);
        interrupts_on();
    }
}

TEST(a_waiting_irq0_tells_of_a_reload_that_nobody_saw)
{
    run_everywhere((struct pc){0}, read_while_irq0_waits);
}

/* After the first hold, one IRQ0 stands for two reloads, and comes just after the second one. */
static void hold_across_two_reloads(void)
{
    start();
    halt_until_tick();
    for (uint32_t reloads = 0, phase = 0; reloads < 2;) {
        uint32_t last_phase = phase;
        phase = pit_read_phase();
        reloads += phase < last_phase;
        error_ns();
    }
    interrupts_on();
    pc_work((uint64_t)(5 * period_ns));
    halt_until_tick();
    pc_work((uint64_t)(1.3 * period_ns));
    assert_near(error_ns(), 0, READ_NS);
}

TEST(two_reloads_with_one_irq0_leave_no_wrong_guess_behind)
{
    rate_hz = 1000;
    pc_run((struct pc){0}, hold_across_two_reloads);
}

static void lose_ticks(void)
{
    start();
    double before = 0;
    for (int i = 0; i < 300; i++) {
        pc_pause(random_below((uint64_t)(6 * period_ns)));
        work_up_to(3);
        double error = error_ns();
        if (pc.has_pmtimer)
            assert_near(error, 0, READ_NS);
        else /* whole periods are lost for good, but none is ever invented */
            assert_true(error < before + READ_NS && error > before - 8 * period_ns);
        before = error;
    }
}

TEST(lost_ticks_cost_time_only_without_a_second_counter)
{
    run_everywhere((struct pc){0}, lose_ticks);
}

static void change_rates(void)
{
    static const double rates[] = {18.2, 70, 1000, 10000};
    start();
    double before = 0;
    for (int i = 0; i < 300; i++) {
        work_up_to(2);
        period_ns = 1e9 / tick_set_hz(rates[random_below(4)]);
        work_up_to(i % 2 ? 0.01 : 3);
        double error = error_ns();
        assert_near(error, before, READ_NS);
        before = error;
    }
    if (pc.has_pmtimer)
        assert_near(before, 0, 300 * 1000); /* under a microsecond a change */
}

TEST(a_new_rate_makes_no_step)
{
    run_everywhere((struct pc){0}, change_rates);
    run_everywhere((struct pc){.irq0_on_reprogram = true}, change_rates);
}

static void read_bad_counts(void)
{
    start();
    pc.bad_count_odds = 50;
    for (int i = 0; i < 5000; i++) {
        work_up_to(i % 50 == 0 ? 3 : 0.05);
        assert_near(error_ns(), 0, period_ns / 4 + READ_NS);
    }
    pc.bad_count_odds = 0;
    pc_work((uint64_t)period_ns);
    assert_near(error_ns(), 0, READ_NS);
}

TEST(a_count_that_reads_too_high_is_no_reload)
{
    run_everywhere((struct pc){0}, read_bad_counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_right_whenever_it_is_read),
        cmocka_unit_test(a_late_irq0_makes_no_step_back_and_loses_no_time),
        cmocka_unit_test(it_is_right_inside_the_handler),
        cmocka_unit_test(a_reader_counts_reloads_while_interrupts_are_held),
        cmocka_unit_test(a_waiting_irq0_tells_of_a_reload_that_nobody_saw),
        cmocka_unit_test(two_reloads_with_one_irq0_leave_no_wrong_guess_behind),
        cmocka_unit_test(lost_ticks_cost_time_only_without_a_second_counter),
        cmocka_unit_test(a_new_rate_makes_no_step),
        cmocka_unit_test(a_count_that_reads_too_high_is_no_reload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
