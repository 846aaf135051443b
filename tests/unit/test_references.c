/* The choice of a reference for the TSC, and the RTC as the last of them. */
#include "drivers/chips.h"
#include "drivers/cpu.h"
#include "drivers/pit.h"
#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "kernel/calibration/references.h"
#include "tests/unit/unit.h"

#define TSC_HZ 2e9

static uint64_t now_ns;

uint64_t rdtsc(void)
{
    return 2 * (now_ns += 20);
}

const struct cpu_features *cpu_features(void)
{
    static const struct cpu_features features = {.tsc = true};
    return &features;
}

/* An emulated RTC. The host gets round to raising its flag only once in each time slice, and now
 * and then takes the CPU itself away. Its seconds are worked out when they are read. */
static uint64_t slice_ns, period_ns, raised_ns, stall_ns;

bool rtc_is_present(void)
{
    return true;
}

unsigned rtc_set_periodic_hz(unsigned hz)
{
    period_ns = 1000000000 / hz;
    return hz;
}

static void access_rtc(void)
{
    now_ns += 2000 + (stall_ns && !random_below(20000) ? random_below(stall_ns) : 0);
}

uint32_t rtc_count(enum rtc_event event)
{
    static uint32_t rises;
    access_rtc();
    uint64_t served_ns = now_ns / slice_ns * slice_ns;
    rises += event == RTC_PERIOD && served_ns / period_ns > raised_ns / period_ns;
    raised_ns = served_ns;
    return rises;
}

bool rtc_read_time(uint32_t *seconds)
{
    access_rtc();
    *seconds = now_ns / 1000000000 % 86400;
    access_rtc();
    return true;
}

static struct calibration check_rtc(void)
{
    struct calibration result = calibrate_tsc_by_rtc();
    assert_near(result.hz, TSC_HZ, TSC_HZ * result.error_ppm / 1e6);
    assert_true(result.error_ppm <= 1000);
    return result;
}

TEST(a_sound_rtc_takes_an_eighth_of_a_second)
{
    slice_ns = 1;
    assert_near(check_rtc().took_us, 125e3, 10e3);
}

TEST(missed_periods_never_give_a_false_bound)
{
    for (int trial = 0; trial < 40; trial++) {
        /* Whole multiples of the period look exactly like a slower RTC. */
        slice_ns = trial < 8 ? (trial + 2) * UINT64_C(976562) : 1 + random_below(10000000);
        stall_ns = trial % 2 ? 5000000 : 0;
        now_ns = raised_ns = trial == 0 ? UINT64_C(86399500000000) : random_below(1000000000);
        check_rtc();
    }
}

static double pit_ppm, hpet_ppm, pmtimer_ppm; /* the bound that each gives; 0 if it fails */
static int tries;

struct calibration calibrate_tsc(const struct counter *reference, calibration_observer *observer)
{
    (void)observer;
    tries++;
    double ppm = reference->hz == PIT_HZ      ? pit_ppm
                 : reference == &hpet_counter ? hpet_ppm
                                              : pmtimer_ppm;
    return (struct calibration){
        .hz = ppm ? TSC_HZ : 0, .error_ppm = ppm, .reference = reference->name};
}

static void expect(double pit, double hpet, double pmtimer, const char *chosen, int expected_tries)
{
    pit_ppm = pit, hpet_ppm = hpet, pmtimer_ppm = pmtimer;
    tries = 0;
    assert_string_equal(calibration_measure(NULL).reference, chosen);
    assert_int_equal(tries, expected_tries);
}

TEST(a_poor_result_is_tried_again_on_the_next_reference)
{
    pit_counter.hz = hpet_counter.hz = pmtimer_counter.hz = 1e6;
    expect(1, 1, 1, "pit", 1);
    expect(4000, 1, 1, "hpet", 2);
    expect(400, 0, 900, "pit", 3);
    expect(0, 900, 400, "pmtimer", 3);
    pit_counter.hz = 0;
    expect(1, 0, 1, "pmtimer", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_rtc_takes_an_eighth_of_a_second),
        cmocka_unit_test(missed_periods_never_give_a_false_bound),
        cmocka_unit_test(a_poor_result_is_tried_again_on_the_next_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
