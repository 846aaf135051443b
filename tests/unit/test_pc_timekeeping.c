/* Booting the clocks on PCs with faults that no emulator offers. */
#include "drivers/chips.h"
#include "drivers/x86.h"
#include "kernel/calibration/references.h"
#include "kernel/run/errors.h"
#include "kernel/time/clock.h"
#include "kernel/time/counters.h"
#include "kernel/time/tick.h"
#include "tests/unit/pc.h"
#include "tests/unit/unit.h"

#include <timer18.h>
#include <timer18/irq.h>

#define SLOW_TICK_NS (65536 * 88000.0 / 105)

static const char *expected_counter, *expected_source, *command_line;

static void boot(double hz)
{
    pc_boot_with("");
    assert_near(tick_set_hz(hz), hz, hz / 200);
}

/* The nanosecond clock follows the truth, and Clock follows that clock, through `activity`. */
static void check_time_across(void (*activity)(uint64_t), uint64_t ns, double tolerance_ns)
{
    uint64_t clock_before = clock_ns();
    uint64_t before = pc.now_ns;
    timer18_reset_time();
    activity(ns);
    uint64_t clock_passed = clock_ns() - clock_before;
    assert_near(clock_passed, pc.now_ns - before, tolerance_ns);
    assert_near(timer18_clock(), (double)clock_passed / SLOW_TICK_NS, 1.1);
}

static void keep_time(void)
{
    boot(1000);
    uint64_t lost = tick.lost;
    assert_true(pc.now_ns < 300 * NS_PER_MS);            /* no wait that a person notices */
    check_time_across(pc_idle, 6 * NS_PER_SECOND, 60e3); /* 10 ppm, across a wrap of the PM timer */
    assert_string_equal(clock_counter()->name, expected_counter);
    assert_string_equal(tick.source->name, expected_source);
    assert_true(tick.lost <= lost + 1);
}

static void expect(const char *counter, const char *source, struct pc machine)
{
    expected_counter = counter;
    expected_source = source;
    pc_run(machine, keep_time);
}

TEST(the_best_counter_is_chosen)
{
    expect("tsc", "pit", (struct pc){.has_tsc = true, .has_pmtimer = true});
    expect("tsc", "pit", (struct pc){.has_tsc = true});
    expect("pmtimer", "pit", (struct pc){.has_pmtimer = true});
    expect("pit", "pit", (struct pc){0});
}

TEST(irq0_gets_through_an_x2apic_that_was_left_masked)
{
    expect("tsc", "pit", (struct pc){.has_tsc = true, .has_x2apic = true});
}

TEST(the_x2apic_ticks_for_a_pit_that_is_absent_frozen_or_silent)
{
    struct pc machine = {.has_tsc = true, .has_pmtimer = true, .has_x2apic = true};
    for (machine.pit = PIT_ABSENT; machine.pit <= PIT_SILENT; machine.pit++)
        expect("tsc", "lapic", machine);
}

static jmp_buf after_panic;

static void leave_boot(const char *why)
{
    assert_contains(why, "No t");
    longjmp(after_panic, 1);
}

static bool boots(void)
{
    pc.on_panic = leave_boot;
    if (setjmp(after_panic))
        return false;
    pc_boot_with("");
    return true;
}

static void fail_to_boot(void)
{
    assert_false(boots());
    assert_true(pc.now_ns < 5 * NS_PER_SECOND);
}

TEST(with_no_counter_or_no_tick_it_gives_up)
{
    pc_run((struct pc){.pit = PIT_FROZEN}, fail_to_boot);
    pc_run((struct pc){.pit = PIT_ABSENT, .has_tsc = true}, fail_to_boot);
    pc_run((struct pc){.pit = PIT_FROZEN, .has_pmtimer = true}, fail_to_boot);
    pc_run((struct pc){.pit = PIT_SILENT}, fail_to_boot);
}

TEST(a_tsc_that_stops_or_slows_in_hlt_is_refused_at_boot)
{
    static const double losses[] = {1, 0.5, 0.02};
    for (int i = 0; i < 3; i++) {
        struct pc machine = {.has_tsc = true, .tsc_halt_loss = losses[i]};
        expect("pit", "pit", machine);
        machine.has_pmtimer = true;
        expect("pmtimer", "pit", machine);
        machine.pit = PIT_FROZEN;
        machine.has_x2apic = true;
        expect("pmtimer", "lapic", machine);
    }
}

static double rate_hz, later_loss;

static void spoil_the_tsc(void)
{
    boot(rate_hz);
    pc_idle(NS_PER_SECOND / 3);
    assert_ptr_equal(clock_counter(), &tsc_counter);
    pc.tsc_halt_loss = later_loss;
    check_time_across(pc_idle, 5 * NS_PER_SECOND, NS_PER_MS + (pc.has_pmtimer ? 0 : 2e9 / rate_hz));
    assert_string_equal(clock_counter()->name, pc.has_pmtimer ? "pmtimer" : "pit");
    check_time_across(pc_idle, NS_PER_SECOND, 20e3);
}

TEST(a_tsc_that_fails_later_is_dropped_and_its_loss_made_up)
{
    for (int i = 0; i < 8; i++) {
        rate_hz = i & 1 ? 1000 : 18.2;
        later_loss = i & 2 ? 1 : 0.5;
        print_message("hz=%g loss=%g pmtimer=%d\n", rate_hz, later_loss, !!(i & 4));
        pc_run((struct pc){.has_tsc = true, .has_pmtimer = i & 4}, spoil_the_tsc);
    }
}

static void spoil_the_tsc_under_an_alarm_tick(void)
{
    boot(1000);
    pc.tsc_halt_loss = later_loss;
    check_time_across(pc_idle, 2 * NS_PER_SECOND, NS_PER_MS);
    assert_string_equal(clock_counter()->name, "pmtimer");
}

TEST(so_is_one_that_the_tick_itself_depends_on)
{
    for (int i = 1; i <= 2; i++) {
        later_loss = 0.5 * i;
        pc_run(
            (struct pc){
                .pit = PIT_ABSENT, .has_tsc = true, .has_pmtimer = true, .has_x2apic = true},
            spoil_the_tsc_under_an_alarm_tick);
    }
}

static void set_the_tsc_back(void)
{
    boot(1000);
    for (int i = 0; i < 100; i++) {
        pc_work(3 * NS_PER_MS + random_below(NS_PER_MS));
        uint64_t before_ns = clock_ns();
        pc.tsc_set_back += 3000000 + random_below(3000000);
        assert_in_range(clock_ns(), before_ns, before_ns + 3 * NS_PER_MS);
    }
}

TEST(a_tsc_that_is_set_back_does_not_take_the_clock_with_it)
{
    pc_run((struct pc){.has_tsc = true, .invariant_tsc = true}, set_the_tsc_back);
}

static void stall(uint64_t ns)
{
    pc_pause(ns);
    pc_work(NS_PER_MS);
}

static void spin_with_interrupts_off(uint64_t ns)
{
    interrupts_off();
    for (uint64_t deadline = deadline_after(ns); !deadline_passed(deadline);)
        pc_work(NS_PER_MS);
    interrupts_on();
}

static void outlast_the_wrap(void)
{
    pc_boot_with("clock=pmtimer");
    check_time_across(spin_with_interrupts_off, 11 * NS_PER_SECOND, 20e3);
    for (uint64_t ms = 100; pc.has_tsc && ms < 20000; ms += 233)
        check_time_across(stall, ms * NS_PER_MS, 20e3);
}

TEST(a_narrow_counter_loses_no_wrap_while_no_tick_comes)
{
    pc_run((struct pc){.has_pmtimer = true}, outlast_the_wrap);
    pc_run((struct pc){.has_pmtimer = true, .has_tsc = true}, outlast_the_wrap);
}

static void slow_the_cpu(void)
{
    boot(1000);
    pc_set_pace(PC_TSC, 0.75);
    check_time_across(pc_work, NS_PER_SECOND, 3 * NS_PER_MS);
    assert_ptr_not_equal(clock_counter(), &tsc_counter);
}

TEST(so_is_a_tsc_that_follows_the_cpus_speed)
{
    pc_run((struct pc){.has_tsc = true}, slow_the_cpu);
    pc_run((struct pc){.has_tsc = true, .has_pmtimer = true}, slow_the_cpu);
}

static void work_with_pauses(uint64_t ns)
{
    for (uint64_t end_ns = pc.now_ns + ns; pc.now_ns < end_ns;) {
        pc_pause(random_below(80 * NS_PER_MS));
        pc_work(2 * NS_PER_MS + random_below(40 * NS_PER_MS));
    }
}

static void stop_the_pmtimer(void)
{
    boot(1000);
    pc_idle(NS_PER_SECOND / 3);
    pc_set_pace(PC_PMTIMER, 0);
    check_time_across(pc_idle, NS_PER_SECOND, 20e3);
    check_time_across(work_with_pauses, 3 * NS_PER_SECOND, 40e3);
    assert_ptr_equal(clock_counter(), &tsc_counter);
}

TEST(the_tsc_is_not_blamed_when_the_other_counter_stops)
{
    pc_run((struct pc){.has_tsc = true, .has_pmtimer = true}, stop_the_pmtimer);
}

static void stop_the_clocks_counter(void)
{
    pc_boot_with(command_line);
    pc_idle(NS_PER_SECOND / 3);
    assert_ptr_equal(clock_counter(), &pmtimer_counter);
    pc_set_pace(PC_PMTIMER, 0);
    /* With no third counter, only the ticks show how much time was lost. */
    check_time_across(pc_idle, 3 * NS_PER_SECOND, NS_PER_MS + (pc.has_tsc ? 0 : 2e9 / tick_hz()));
    assert_string_equal(clock_counter()->name, pc.has_tsc ? "tsc" : "pit");
    assert_string_equal(pmtimer_counter.fault, "has stopped");
    check_time_across(clock_sleep, NS_PER_SECOND, 20e3);
}

TEST(a_counter_that_stops_behind_the_clock_is_replaced)
{
    static const char *const lines[] = {"clock=pmtimer", "clock=pmtimer hz=18.2",
                                        "clock=pmtimer tick=lapic"};
    for (int i = 0; i < 5; i++) {
        command_line = lines[i % 3];
        print_message("%s tsc=%d\n", command_line, i < 3);
        pc_run((struct pc){.has_tsc = i < 3, .has_pmtimer = true, .has_x2apic = true},
               stop_the_clocks_counter);
    }
}

static void spin_on_a_stopped_clock(void)
{
    pc_boot_with("clock=pmtimer");
    interrupts_off();
    pc_set_pace(PC_PMTIMER, 0);
    uint64_t start_ns = pc.now_ns;
    clock_sleep(10 * NS_PER_US);
    assert_in_range(pc.now_ns - start_ns, 10 * NS_PER_US, NS_PER_SECOND);
}

TEST(a_wait_with_interrupts_off_ends_although_the_clock_has_stopped)
{
    pc_run((struct pc){.has_pmtimer = true}, spin_on_a_stopped_clock);
}

static void count_ticks_of_another_crystal(void)
{
    pc_boot_with("clock=pmtimer hz=2000");
    struct tick_state before = tick;
    pc_work(5 * NS_PER_SECOND);
    assert_int_equal(tick.count - before.count, tick.irqs - before.irqs);
    assert_int_equal(tick.lost, before.lost);
}

TEST(a_tick_with_its_own_crystal_is_neither_invented_nor_dropped)
{
    static const int errors_ppm[] = {-600, -200, 200, 600};
    for (int i = 0; i < 4; i++)
        pc_run((struct pc){.has_pmtimer = true, .ppm[PC_PIT] = errors_ppm[i]},
               count_ticks_of_another_crystal);
}

static bool never_start(uint32_t counts)
{
    (void)counts;
    pc_overwrite_divisor(0);
    return false;
}

static void refuse_to_start(void)
{
    pc_boot_with("");
    pit_timer.start = never_start;
    tick_set_hz(500);
    check_time_across(pc_idle, NS_PER_SECOND, 100e3);
    assert_near(tick_hz(), 500, 1);
    assert_ptr_equal(tick.source, &lapic_timer);
    assert_string_equal(pit_timer.fault, "does not start");
    check_time_across(pc_idle, NS_PER_SECOND, 20e3);
}

TEST(a_timer_that_refuses_a_new_rate_gives_way_to_the_next_best)
{
    pc_run((struct pc){.has_tsc = true, .has_x2apic = true}, refuse_to_start);
}

static void lose_ticks(void)
{
    boot(1000);
    const struct counter *chosen = clock_counter();
    uint64_t before_ns = pc.now_ns;
    struct tick_state before = tick;
    check_time_across(work_with_pauses, 10 * NS_PER_SECOND, 100e3);
    double due = (double)(pc.now_ns - before_ns) * tick_hz() / 1e9;
    assert_near(tick.count - before.count, due, 1.5);
    assert_near(tick.lost - before.lost, due - (double)(tick.irqs - before.irqs), 1.5);
    assert_true(tick.lost > 5000);
    assert_ptr_equal(clock_counter(), chosen);
}

TEST(lost_ticks_are_made_up_and_the_tsc_is_not_blamed)
{
    pc_run((struct pc){.has_tsc = true}, lose_ticks);
    pc_run((struct pc){.has_tsc = true, .has_pmtimer = true}, lose_ticks);
    pc_run((struct pc){.has_pmtimer = true}, lose_ticks);
}

static void work_at_changing_rates(uint64_t ns)
{
    for (uint64_t end_ns = pc.now_ns + ns; pc.now_ns < end_ns;) {
        assert_true(tick_set_hz(random_below(2) ? 18.2 : 19 + random_below(2000)) > 0);
        pc_work(random_below(70 * NS_PER_MS));
    }
    tick_set_hz(1000);
}

static void change_rates(void)
{
    boot(1000);
    check_time_across(work_at_changing_rates, 20 * NS_PER_SECOND, 200e3);
    assert_ptr_equal(clock_counter(), &tsc_counter);
    assert_true(tick_set_hz(18.1) == 0 && tick_set_hz(20001) == 0);
    assert_true(tick_set_hz(__builtin_nan("")) == 0);
}

TEST(clock_stays_right_through_changes_of_rate)
{
    pc_run((struct pc){.has_tsc = true, .irq0_on_reprogram = true}, change_rates);
    pc_run((struct pc){.has_tsc = true, .has_pmtimer = true}, change_rates);
}

static void check_reference(void)
{
    bool started = boots();
    const struct calibration *result = calibration_at_boot();
    if (pc.pit == PIT_WORKS) { /* a measurement beats the CPU's word */
        assert_string_equal(result->reference, "pit");
        assert_near(result->hz / PC_TSC_HZ, 1, 2e-6);
    } else {
        assert_string_equal(result->reference, pc.stated_tsc_hz ? "cpuid" : "none");
        assert_near(result->hz, pc.stated_tsc_hz, 0);
    }
    assert_int_equal(started, result->hz > 0);
}

TEST(the_cpus_stated_rate_is_the_last_resort_and_nothing_is_guessed)
{
    struct pc machine = {
        .has_tsc = true, .has_x2apic = true, .lacks_rtc = true, .stated_tsc_hz = 2499000000};
    pc_run(machine, check_reference);
    machine.pit = PIT_ABSENT;
    pc_run(machine, check_reference);
    machine.stated_tsc_hz = 0;
    pc_run(machine, check_reference);
}

static void ask_for_what_is_missing(void)
{
    pc_boot_with("clock=tsc tick=hpet");
    assert_true(errors_happened());
    assert_string_equal(tick.source->name, "pit");
    assert_string_equal(clock_counter()->name, "pmtimer");
}

TEST(a_missing_counter_gives_way_to_the_next_best)
{
    pc_run((struct pc){.has_pmtimer = true}, ask_for_what_is_missing);
}

static unsigned handled;

static void count_call(void)
{
    handled++;
}

static void check_line(int line, bool spurious, unsigned master_eois, unsigned slave_eois)
{
    handled = pc.master_eois = pc.slave_eois = 0;
    pc_raise(line, spurious);
    assert_int_equal(handled, !spurious);
    assert_int_equal(pc.master_eois, master_eois);
    assert_int_equal(pc.slave_eois, slave_eois);
}

static void raise_lines_7_and_15(void)
{
    boot(18.2);
    assert_true(irq_install(7, count_call) && irq_install(15, count_call));
    for (int round = 0; round < 2; round++) {
        check_line(7, true, 0, 0);
        check_line(7, false, 1, 0);
        check_line(15, true, 1, 0);
        check_line(15, false, 1, 1);
    }
}

TEST(a_spurious_interrupt_reaches_no_handler_and_gets_only_the_eoi_it_needs)
{
    pc_run((struct pc){0}, raise_lines_7_and_15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_counter_is_chosen),
        cmocka_unit_test(irq0_gets_through_an_x2apic_that_was_left_masked),
        cmocka_unit_test(the_x2apic_ticks_for_a_pit_that_is_absent_frozen_or_silent),
        cmocka_unit_test(with_no_counter_or_no_tick_it_gives_up),
        cmocka_unit_test(a_tsc_that_stops_or_slows_in_hlt_is_refused_at_boot),
        cmocka_unit_test(a_tsc_that_fails_later_is_dropped_and_its_loss_made_up),
        cmocka_unit_test(so_is_one_that_the_tick_itself_depends_on),
        cmocka_unit_test(a_tsc_that_is_set_back_does_not_take_the_clock_with_it),
        cmocka_unit_test(a_narrow_counter_loses_no_wrap_while_no_tick_comes),
        cmocka_unit_test(so_is_a_tsc_that_follows_the_cpus_speed),
        cmocka_unit_test(the_tsc_is_not_blamed_when_the_other_counter_stops),
        cmocka_unit_test(a_counter_that_stops_behind_the_clock_is_replaced),
        cmocka_unit_test(a_wait_with_interrupts_off_ends_although_the_clock_has_stopped),
        cmocka_unit_test(a_tick_with_its_own_crystal_is_neither_invented_nor_dropped),
        cmocka_unit_test(a_timer_that_refuses_a_new_rate_gives_way_to_the_next_best),
        cmocka_unit_test(lost_ticks_are_made_up_and_the_tsc_is_not_blamed),
        cmocka_unit_test(clock_stays_right_through_changes_of_rate),
        cmocka_unit_test(the_cpus_stated_rate_is_the_last_resort_and_nothing_is_guessed),
        cmocka_unit_test(a_missing_counter_gives_way_to_the_next_best),
        cmocka_unit_test(a_spurious_interrupt_reaches_no_handler_and_gets_only_the_eoi_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
