/* The RTC driver against a simulated MC146818. */
#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "tests/unit/unit.h"

enum { SECONDS = 0, MINUTES = 2, HOURS = 4, A = 10, B = 11, C = 12 };
enum { HOURS_24 = 2, BINARY = 4, UPDATING = 0x80, PM = 0x80 };
enum { WARNING_US = 244, UPDATE_US = 1984, SECOND_US = 1000000 };

static struct {
    uint64_t us; /* since midnight; each port access takes one */
    uint8_t index, format;
    bool absent, stuck_updating, garbled;
    unsigned accesses, pause_at, pause_us;
} chip;

static int set_up(void **state)
{
    (void)state;
    memset(&chip, 0, sizeof chip);
    return 0;
}

static void pass_time(void)
{
    chip.us += ++chip.accesses == chip.pause_at ? chip.pause_us : 1;
}

static uint8_t encode(unsigned value)
{
    return chip.format & BINARY ? value : value / 10 << 4 | value % 10;
}

void out8(uint16_t port, uint8_t value)
{
    pass_time();
    if (port == 0x70)
        chip.index = value;
    else
        assert_true(chip.index == A || chip.index == B); /* the time is never set */
}

uint8_t in8(uint16_t port)
{
    assert_int_equal(port, 0x71);
    pass_time();
    unsigned second = chip.us / SECOND_US % 86400, hour = second / 3600;
    unsigned left_us = SECOND_US - chip.us % SECOND_US;
    if (chip.absent)
        return 0xFF;
    if (chip.index == A)
        return 0x26 | (chip.stuck_updating || left_us <= WARNING_US + UPDATE_US ? UPDATING : 0);
    if (chip.index == B || chip.index == C)
        return chip.index == B ? chip.format : 0;
    if (left_us <= UPDATE_US || chip.garbled)
        return chip.garbled ? 0x7A : 0x11; /* wrong, but it looks like a time */
    if (chip.index != HOURS)
        return encode(chip.index == SECONDS ? second % 60 : second / 60 % 60);
    return chip.format & HOURS_24 ? encode(hour) : encode((hour + 11) % 12 + 1) | (hour / 12 * PM);
}

TEST(every_minute_is_read_in_every_format)
{
    for (chip.format = 0; chip.format <= (HOURS_24 | BINARY); chip.format += HOURS_24) {
        for (uint32_t second = 0, got; second < 86400; second += 59) {
            chip.us = (uint64_t)second * SECOND_US;
            assert_true(rtc_read_time(&got));
            assert_int_equal(got, second);
        }
    }
}

static void read_before_the_hour(unsigned us_before)
{
    uint32_t got;
    chip.us = UINT64_C(3600) * SECOND_US - us_before;
    assert_true(rtc_read_time(&got));
    assert_in_range(got, 3599, chip.us / SECOND_US);
}

TEST(an_update_never_tears_the_time)
{
    for (unsigned us = 1; us < 2400; us += us < 2200 ? 50 : 1)
        read_before_the_hour(us);
}

TEST(nor_does_a_pause_into_an_update_or_across_it)
{
    for (chip.pause_at = 1; chip.pause_at < 20; chip.pause_at++) {
        for (chip.pause_us = 1000; chip.pause_us < 8000; chip.pause_us += 500) {
            chip.accesses = 0;
            read_before_the_hour(5000);
        }
    }
}

TEST(an_absent_chip_is_noticed_at_once)
{
    uint32_t got = 7;
    chip.absent = true;
    assert_false(rtc_is_present() || rtc_read_time(&got) || rtc_count(RTC_NEW_SECOND));
    assert_int_equal(got, 7);
    assert_true(chip.us < 20);
}

TEST(a_broken_chip_gives_no_time)
{
    uint32_t got = 7;
    chip.garbled = true;
    assert_false(rtc_read_time(&got));
    chip.garbled = false;
    chip.stuck_updating = true;
    assert_false(rtc_read_time(&got));
    assert_int_equal(got, 7);
    assert_true(chip.us < SECOND_US / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_minute_is_read_in_every_format, set_up),
        cmocka_unit_test_setup(an_update_never_tears_the_time, set_up),
        cmocka_unit_test_setup(nor_does_a_pause_into_an_update_or_across_it, set_up),
        cmocka_unit_test_setup(an_absent_chip_is_noticed_at_once, set_up),
        cmocka_unit_test_setup(a_broken_chip_gives_no_time, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
