/* The self-test's measurements and verdicts, on parts that are simulated and so exactly known. */
#include "drivers/acpi.h"
#include "drivers/chips.h"
#include "drivers/cpu.h"
#include "drivers/lapic.h"
#include "drivers/usb/usb.h"
#include "drivers/x86.h"
#include "kernel/cpu/smp.h"
#include "kernel/gfx/display.h"
#include "kernel/io/keyboard.h"
#include "kernel/run/settings.h"
#include "kernel/selftest/cpus.h"
#include "kernel/selftest/machine.h"
#include "kernel/selftest/stalls.h"
#include "kernel/selftest/stretches.h"
#include "kernel/time/counters.h"
#include "kernel/time/tick.h"

#include "tests/unit/unit.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <timer18/report.h>

static uint64_t now_ns; /* and the boot CPU's TSC, which runs at 1 GHz */

uint64_t clock_ns(void)
{
    return now_ns;
}

bool deadline_passed(uint64_t deadline)
{
    return now_ns >= deadline;
}

static struct cpu_features features;

const struct cpu_features *cpu_features(void)
{
    return &features;
}

static char last_record[512];

void report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above
    vsnprintf(last_record, sizeof last_record, format, arguments);
    va_end(arguments);
}

static void expect(struct check check, enum check_result result, const char *detail,
                   const char *advice)
{
    assert_string_equal(check.detail, detail);
    assert_int_equal(check.result, result);
    assert_int_equal(check.advice != NULL, result >= CHECK_WARN);
    if (check.advice)
        assert_contains(check.advice, advice);
}

/* ---- Three CPUs, of which the second in ACPI's list is the boot CPU ---- */

enum { SUSPECT = 300, BOOT_CPU = 2 };

static struct suspect {
    int64_t offset, adjust;
    uint64_t delay_ns; /* of each answer */
    double drift_ppm;
    enum smp_state state;
    bool dies_after_waking;
} suspect;
static uint32_t awake;

const struct acpi *acpi(void)
{
    static const struct acpi three = {.cpu_ids = {1, BOOT_CPU, SUSPECT}, .cpu_count = 3};
    return &three;
}

bool lapic_is_on(void)
{
    return true;
}

uint32_t lapic_id(void)
{
    return BOOT_CPU;
}

enum smp_state smp_wake(uint32_t id, const struct boot_info *boot_info)
{
    (void)boot_info;
    assert_true(id != BOOT_CPU && !awake);
    enum smp_state state = id == SUSPECT ? suspect.state : SMP_ANSWERS;
    awake = state == SMP_ANSWERS ? id : 0;
    return state;
}

/* The way there is much quicker than the way back. */
bool smp_ask_tsc(struct round_trip *trip)
{
    trip->sent = now_ns;
    trip->theirs = now_ns += random_below(20);
    if (awake == SUSPECT)
        trip->theirs += suspect.offset + (int64_t)((double)now_ns * suspect.drift_ppm / 1e6);
    trip->their_adjust = awake == SUSPECT ? suspect.adjust : 0;
    trip->back = now_ns += 200 + random_below(5000) + suspect.delay_ns;
    return awake != SUSPECT || !suspect.dies_after_waking;
}

void smp_park(uint32_t id)
{
    assert_int_equal(id, awake);
    awake = 0;
}

static struct check check_cpus(struct suspect third)
{
    suspect = third;
    now_ns = 1;
    tsc_counter.hz = 1e9;
    assert_int_equal(cpus_start(), 3);
    for (int visit = 0; visit < 2; visit++, now_ns += 5 * NS_PER_SECOND)
        for (int i = 1; i < 3; i++)
            cpus_visit(i);
    assert_false(awake);
    return cpus_conclude();
}

TEST(the_true_offset_lies_within_the_bound)
{
    for (int i = 0; i < 200; i++) {
        int64_t offset = i % 4 ? (int64_t)random_below(1000) - 500 : 0;
        offset *= i % 4 == 3 ? INT64_C(1) << 40 : 1;
        struct check check = check_cpus((struct suspect){.offset = offset});
        long long cycles = strtoll(strstr(last_record, "offset_cycles=") + 14, NULL, 10);
        long long error = strtoll(strstr(last_record, "error_cycles=") + 13, NULL, 10);
        assert_near(cycles - offset, 0, error);
        assert_in_range(error, 100, 250);
        if (!offset || llabs(offset) > 500)
            assert_int_equal(check.result, offset ? CHECK_FAIL : CHECK_PASS);
    }
}

TEST(each_fault_of_a_cpu_is_named)
{
    static const struct {
        struct suspect cpu;
        enum check_result result;
        const char *detail, *advice;
    } cases[] = {
        {{.offset = -2500000000}, CHECK_FAIL, "CPU 300 is 2.50 s off", "Time jumps"},
        {{.offset = -2500000000, .adjust = -2500000000},
         CHECK_WARN,
         "CPU 300 is 2.50 s off",
         "IA32_TSC_ADJUST"},
        {{.offset = -2500000000, .adjust = -2499999000},
         CHECK_FAIL,
         "CPU 300 is 2.50 s off",
         "Time jumps"},
        {{.offset = 9000, .adjust = 9000, .drift_ppm = 3},
         CHECK_FAIL,
         "CPU 300 drifts +3.0 ppm",
         "Time jumps"},
        {{.drift_ppm = -3}, CHECK_FAIL, "CPU 300 drifts -3.0 ppm", "Time jumps"},
        {{.delay_ns = 29900000}, CHECK_WARN, "3 agree within 29.9 ms", "would go unseen"},
        {{.state = SMP_SILENT}, CHECK_FAIL, "CPU 300 does not answer", "unchecked"},
        {{.dies_after_waking = true}, CHECK_FAIL, "CPU 300 does not answer", "unchecked"},
        {{.state = SMP_UNREACHABLE}, CHECK_WARN, "CPU 300 is out of reach", "x2APIC"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        expect(check_cpus(cases[i].cpu), cases[i].result, cases[i].detail, cases[i].advice);
}

TEST(the_figures_show_the_worst_cpu)
{
    features = (struct cpu_features){
        .tsc_adjust = true, .invariant_tsc = true, .stated_tsc_hz = 2419200000};
    check_cpus((struct suspect){.offset = -2500000000, .adjust = -2500000000});
    assert_contains(last_record, " tsc_adjust=-2500000000");
    assert_string_equal(machine_figures(1).text, "microcode 0x0, TSC invariant");
    assert_string_equal(machine_figures(2).text, "CPUID states 2419.20 MHz");
    assert_string_equal(machine_figures(3).text, "offset 2.50 s, TSC_ADJUST -2500000000");
}

/* ---- Chips whose survey gives chosen results ---- */

static bool may_enter_c10;

const struct stretch *stretches_worst(int voter)
{
    static struct stretch sound = {.kind = STRETCH_SOUND, .to_s = 2};
    sound.against = voter == 0;
    return &sound;
}

double stretches_fault_s(const char *const *fault)
{
    (void)fault;
    return -1;
}

bool cpu_may_enter_c10(void)
{
    return may_enter_c10;
}

double tick_hz(void)
{
    return 1000;
}

TEST(the_cpus_own_bits_give_warnings)
{
    const enum survey_id TSC = 0, HPET = 1; /* their places in counters[] */
    tsc_counter.hz = hpet_counter.hz = 1e9;
    features = (struct cpu_features){
        .deep_sleep = true, .invariant_tsc = true, .stated_tsc_hz = 1000490000};
    expect(check_chip(TSC), CHECK_PASS, "+0.0 ppm vs hpet at 1 s", "");
    features.stated_tsc_hz = 999490000;
    expect(check_chip(TSC), CHECK_WARN, "+0.0 ppm vs hpet at 1 s", "from CPUID");
    features = (struct cpu_features){.deep_sleep = true};
    expect(check_chip(TSC), CHECK_WARN, "+0.0 ppm vs hpet at 1 s", "not invariant");
    expect(check_chip(HPET), CHECK_PASS, "+0.0 ppm vs tsc at 1 s", "");
    may_enter_c10 = true;
    expect(check_chip(HPET), CHECK_WARN, "+0.0 ppm vs tsc at 1 s", "C10");
}

TEST(advice_that_names_a_setting_of_linux_names_one_of_windows)
{
    for (int i = 0; i < COUNTER_COUNT; i++)
        assert_int_equal(!strstr(counters[i]->advice, "Linux"),
                         !strstr(counters[i]->advice, "Windows: bcdedit"));
}

/* These keep the real display and the real settings out of the link. */
struct boot_info boot;
struct options options;

const struct display *display(void)
{
    return NULL;
}

bool display_memory_works(void)
{
    return false;
}

static bool has_ps2;

bool keyboard_has_ps2(void)
{
    return has_ps2;
}

TEST(the_keyboard_line_says_what_works_and_why_not)
{
    usb_status = (struct usb_status){.problem = "no xHCI"};
    expect(check_keyboard(), CHECK_SKIP, "none; no xHCI", "");
    has_ps2 = true;
    usb_status = (struct usb_status){.saw_no_boot_protocol = true};
    expect(check_keyboard(), CHECK_PASS, "PS/2; no boot protocol", "");
    usb_status.has_keyboard = true;
    expect(check_keyboard(), CHECK_PASS, "PS/2+USB", "");
    usb_status.problem = "report ID first";
    expect(check_keyboard(), CHECK_PASS, "PS/2+USB; report ID first", "");
}

/* ---- A counter that is read in `read_ns`, and one stall ---- */

#define WINDOW_NS (333 * NS_PER_US) /* a third of a tick */

static struct counter counter;
static uint64_t read_ns, stall_ns, off_since_ns, longest_off_ns;
static int reads_until_stall;
static uint32_t smis;

static uint64_t read_counter(void)
{
    now_ns += read_ns;
    if (--reads_until_stall == 0) {
        now_ns += stall_ns;
        off_since_ns += stall_ns;
        smis++;
    }
    return (uint64_t)((double)now_ns * counter.hz / 1e9) & counter.mask;
}

uint32_t interrupts_off(void)
{
    off_since_ns = now_ns;
    return 0;
}

void interrupts_restore(uint32_t flags)
{
    (void)flags;
    if (now_ns - off_since_ns > longest_off_ns)
        longest_off_ns = now_ns - off_since_ns;
}

uint32_t cpu_smi_count(void)
{
    return smis;
}

static const struct stalls *watch(uint64_t length_ns)
{
    stall_ns = length_ns;
    reads_until_stall = 0;
    stalls_start(&counter);
    reads_until_stall = length_ns ? 10 : 0;
    stalls_watch(now_ns + length_ns + 2 * NS_PER_MS);
    return stalls_so_far();
}

TEST(a_stall_is_measured_within_5_percent_on_every_counter)
{
    static const struct {
        double hz;
        uint64_t mask, read_ns;
    } chips[] = {{3e9, UINT64_MAX, 10},
                 {14318180, UINT32_MAX, 700},
                 {3579545, 0xFFFFFF, 1000},
                 {1193182, UINT64_MAX, 4000}};
    for (size_t i = 0; i < sizeof chips / sizeof chips[0]; i++) {
        counter = (struct counter){.hz = chips[i].hz, .mask = chips[i].mask, .read = read_counter};
        read_ns = chips[i].read_ns;
        assert_int_equal(watch(0)->lengths.count, 0);
        assert_int_equal(stalls_judge().result, CHECK_PASS);
        for (uint64_t ns = 35 * NS_PER_US; ns < 2 * NS_PER_SECOND; ns *= 2) {
            const struct stalls *stalls = watch(ns);
            assert_int_equal(stalls->lengths.count, 1);
            assert_int_equal(stalls->smis, 1);
            assert_near(stalls->lengths.longest_ns, ns, 0.05 * (double)ns);
            assert_int_equal(stalls_judge().result, ns > 150000 ? CHECK_WARN : CHECK_PASS);
        }
    }
    assert_contains(stalls_judge().advice, "before an OS takes over from the firmware");
    assert_in_range(longest_off_ns, WINDOW_NS, WINDOW_NS + 10 * NS_PER_US);
}

TEST(a_counter_that_has_stopped_hangs_nothing)
{
    counter = (struct counter){.hz = 1e6, .mask = 0, .read = read_counter};
    read_ns = 1000;
    assert_int_equal(watch(0)->watched_ns, 0);
}

TEST(percentiles_are_right_within_2_percent)
{
    for (uint64_t unit = 1; unit < 5000000; unit *= 7) {
        struct histogram histogram = {0};
        for (uint64_t i = 1; i <= 1000; i++)
            histogram_add(&histogram, i * unit);
        assert_near(histogram_percentile(&histogram, 50), 500 * unit, 10 * unit);
        assert_near(histogram_percentile(&histogram, 99), 990 * unit, 20 * unit);
        assert_int_equal(histogram.longest_ns, 1000 * unit);
        assert_near(histogram_between(&histogram, 100 * unit, 300 * unit), 200, 10);
        histogram_add(&histogram, UINT64_MAX);
        assert_int_equal(histogram_between(&histogram, 0, UINT64_MAX), 1001);
    }
}

TEST(the_percentile_is_the_nearest_rank)
{
    static struct histogram histogram;
    histogram_add(&histogram, 1000000);
    for (int count = 2; count <= 100; count++) {
        histogram_add(&histogram, 1000);
        double expected = count < 100 ? 1000000 : 1000;
        assert_near(histogram_percentile(&histogram, 99), expected, expected / 50);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_true_offset_lies_within_the_bound),
        cmocka_unit_test(each_fault_of_a_cpu_is_named),
        cmocka_unit_test(the_figures_show_the_worst_cpu),
        cmocka_unit_test(the_cpus_own_bits_give_warnings),
        cmocka_unit_test(advice_that_names_a_setting_of_linux_names_one_of_windows),
        cmocka_unit_test(the_keyboard_line_says_what_works_and_why_not),
        cmocka_unit_test(a_stall_is_measured_within_5_percent_on_every_counter),
        cmocka_unit_test(a_counter_that_has_stopped_hangs_nothing),
        cmocka_unit_test(percentiles_are_right_within_2_percent),
        cmocka_unit_test(the_percentile_is_the_nearest_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
