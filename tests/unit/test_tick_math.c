/* Counting ticks, and turning counters into nanoseconds. */
#include "kernel/lib/numbers.h"
#include "kernel/time/tick.h"
#include "kernel/time/timeline.h"
#include "tests/unit/unit.h"

#define CLOCKS_IN_30_DAYS (UINT64_C(30) * 86400 * 105000000 / 88)

static uint64_t ns_of(uint64_t pit_clocks)
{
    return pit_clocks * 17600 / 21;
}

static struct tick_schedule schedule;
static uint64_t arrived_ns;

static void start_schedule(uint32_t period_ns)
{
    schedule = (struct tick_schedule){.period_ns = period_ns};
    arrived_ns = 0;
}

/* Returns how many ticks an interrupt at `ns` counts. */
static uint64_t arrive(uint64_t ns)
{
    uint64_t interval_ns = ns - arrived_ns;
    arrived_ns = ns;
    bool is_steady = tick_schedule_take_steady(&schedule, interval_ns);
    return is_steady ? 1 : tick_schedule_catch_up(&schedule, interval_ns);
}

TEST(thirty_days_add_up_exactly_at_any_rate)
{
    static const uint32_t divisors[] = {65536, 65535, 17025, 11932, 1193, 119, 60};
    for (size_t i = 0; i < COUNT_OF(divisors); i++) {
        tick = (struct tick_state){0};
        for (uint64_t clocks = 0; clocks < CLOCKS_IN_30_DAYS;) {
            clocks += (uint64_t)divisors[i] * (1 + random_below(2e8 / divisors[i]));
            tick_count_slow_ticks(ns_of(clocks) + 1);
            assert_int_equal(tick.slow_count, clocks / 65536);
        }
    }
}

/* Every one of the 47 million interrupts, each a little late, on a clock that is 20 ppm fast. */
TEST(thirty_days_at_18_hz_neither_lose_nor_invent_a_tick)
{
    start_schedule(54925409);
    uint64_t wrong = 0;
    for (uint64_t clocks = 65536; clocks < CLOCKS_IN_30_DAYS; clocks += 65536) {
        uint64_t ns = ns_of(clocks);
        wrong += arrive(ns + ns / 50000 + ns % 65521) != 1;
    }
    assert_int_equal(wrong, 0);
}

/* Each interrupt is up to 2 us late, and one in a hundred is up to a third of a period late. */
TEST(a_crystal_up_to_3000_ppm_off_neither_loses_nor_invents_a_tick)
{
    static const uint32_t divisors[] = {65536, 1193, 60};
    static const double errors_ppm[] = {-3000, -1000, -200, 200, 1000, 3000};
    for (size_t i = 0; i < COUNT_OF(divisors) * COUNT_OF(errors_ppm); i++) {
        double period_ns = divisors[i % COUNT_OF(divisors)] * 17600.0 / 21;
        double true_period_ns = period_ns * (1 + errors_ppm[i / COUNT_OF(divisors)] / 1e6);
        start_schedule((uint32_t)nearest(period_ns));
        unsigned wrong = 0;
        for (int nth = 1; nth <= 200000; nth++) {
            uint32_t late_ns = random_below(random_below(100) ? 2000 : schedule.period_ns / 3);
            wrong += arrive(nearest(nth * true_period_ns) + late_ns) != 1;
        }
        assert_int_equal(wrong, 0);
    }
}

/* A DOS program may give the PIT a divisor of its own, and tick_count must still be right. */
TEST(interrupts_at_a_foreign_rate_leave_the_count_to_the_clock)
{
    static const double ratios[] = {0.1, 0.5, 0.9, 1.1, 1.5, 7};
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        start_schedule(1000000);
        uint64_t counted = 0;
        for (int nth = 1; nth <= 10000; nth++) {
            counted += arrive(nearest(nth * ratios[i] * 1e6));
            assert_near(counted, nth * ratios[i], 1);
        }
    }
}

TEST(lost_ticks_are_made_up_exactly)
{
    static const uint32_t divisors[] = {65536, 11932, 1193, 119, 60};
    for (size_t i = 0; i < 3 * COUNT_OF(divisors); i++) {
        uint32_t divisor = divisors[i / 3];
        double clock_rate = 1 + ((int)(i % 3) - 1) * 10e-6;
        start_schedule((uint32_t)nearest(divisor * 17600.0 / 21));
        uint64_t counted = 0;
        for (uint64_t nth = 0; nth < 150000;) {
            nth += random_below(5) ? 1 : 2 + random_below(3);
            uint32_t late_ns = random_below(schedule.period_ns / (random_below(20) ? 50 : 2));
            counted += arrive((uint64_t)((double)ns_of(nth * divisor) * clock_rate) + late_ns);
            assert_int_equal(counted, nth);
        }
    }
}

TEST(a_straggler_is_not_counted_twice)
{
    start_schedule(1000000);
    assert_int_equal(arrive(3950000), 4); /* the fourth is all but due */
    assert_int_equal(arrive(4000000), 0);
    assert_int_equal(arrive(4010000), 0);
    assert_int_equal(arrive(5000000), 1);
    assert_int_equal(arrive(3600005000000), 3600000); /* an hour */
}

static uint64_t counts;
static struct counter counter;

static uint64_t read_counts(void)
{
    return counts & counter.mask;
}

TEST(a_timeline_keeps_thirty_days_through_wraps_and_long_steps)
{
    static const struct counter kinds[] = {
        {.hz = 3579545, .mask = 0xFFFFFF},
        {.hz = 14318179.94, .mask = UINT32_MAX},
        {.hz = 105e6 / 88, .mask = UINT64_MAX},
        {.hz = 2893456789.1, .mask = UINT64_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        counter = kinds[i];
        counter.read = read_counts;
        const uint64_t first = counts = UINT64_MAX - 5;
        struct timeline line;
        timeline_start(&line, &counter, 1000);
        for (double true_ns = 0; true_ns < 30 * 86400e9;) {
            counts +=
                ((uint64_t)random_below(1U << 31) << random_below(8)) % (counter.mask / 8 * 7);
            true_ns = (double)(counts - first) / counter.hz * 1e9;
            assert_near(timeline_read(&line) - 1000, true_ns, 2 + true_ns * 1e-9);
        }
    }
}

TEST(small_steps_lose_no_fractions)
{
    counter = (struct counter){.hz = 3e9, .mask = UINT64_MAX, .read = read_counts};
    struct timeline line;
    timeline_start(&line, &counter, 0);
    for (int i = 0; i < 300000; i++, counts++)
        timeline_read(&line);
    assert_near(timeline_read(&line), 100000, 1);
}

TEST(a_counter_that_is_set_back_makes_no_step)
{
    counter = (struct counter){.hz = 1e9, .mask = UINT64_MAX, .read = read_counts};
    counts = 5000000000000;
    struct timeline line;
    timeline_start(&line, &counter, 70);
    counts = 0;
    assert_int_equal(timeline_read(&line), 70);
    counts = 30;
    assert_int_equal(timeline_read(&line), 100);
}

static int reads_until_bad;

static uint64_t read_one_bad(void)
{
    return (counts - (--reads_until_bad == 0 ? 1000 : 0)) & counter.mask;
}

TEST(a_backward_read_of_a_narrow_counter_adds_no_wrap)
{
    static const uint64_t masks[] = {0xFFFFFF, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        counter = (struct counter){.hz = 1e7, .mask = masks[i], .read = read_one_bad};
        counts = masks[i] - 5;
        reads_until_bad = 2;
        struct timeline line;
        timeline_start(&line, &counter, 0);
        counts += 10;
        assert_int_equal(timeline_read(&line), 1000);
        counts -= 500; /* and one that stays back */
        assert_int_equal(timeline_read(&line), 1000);
        counts += 10;
        assert_int_equal(timeline_read(&line), 2000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thirty_days_add_up_exactly_at_any_rate),
        cmocka_unit_test(thirty_days_at_18_hz_neither_lose_nor_invent_a_tick),
        cmocka_unit_test(a_crystal_up_to_3000_ppm_off_neither_loses_nor_invents_a_tick),
        cmocka_unit_test(interrupts_at_a_foreign_rate_leave_the_count_to_the_clock),
        cmocka_unit_test(lost_ticks_are_made_up_exactly),
        cmocka_unit_test(a_straggler_is_not_counted_twice),
        cmocka_unit_test(a_timeline_keeps_thirty_days_through_wraps_and_long_steps),
        cmocka_unit_test(small_steps_lose_no_fractions),
        cmocka_unit_test(a_counter_that_is_set_back_makes_no_step),
        cmocka_unit_test(a_backward_read_of_a_narrow_counter_adds_no_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
