/* From a simulated 8042, which may be slow or faulty, to what programs see. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): for fresh.h

#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/io/keyboard.h"
#include "kernel/io/keys.h"
#include "kernel/io/usb_keyboards.h"
#include "kernel/time/alarm.h"
#include "tests/unit/fresh.h"

#include <timer18/report.h>
#include <timer18/scancodes.h>

enum { DATA = 0x60, STATUS = 0x64, HAS_BYTE = 1, BUSY = 2, FROM_MOUSE = 0x20, MOUSE = 0x100 };
enum { IRQ_ON = 0x01, KEYBOARD_OFF = 0x10, MOUSE_OFF = 0x20, WORKING_CONFIG = 0x65 };

static struct {
    uint64_t takes_ns; /* over each byte written to it */
    int stuck_at;      /* what the status always reads, if not 0 */
    bool irq_is_dead, never_answers;
    uint8_t config, command, last_read;
    uint16_t input_port; /* 0 unless it is busy with `input` */
    uint8_t input;
    uint64_t done_ns;
    uint16_t output[256];
    uint8_t added, taken;
} chip = {.config = 0x16}; /* keyboard off, no translation, the mouse's interrupt on */

static struct boot_info boot;
static bool usb_forced;
static uint64_t now_ns = 1;
static struct alarm *alarm_waiting;
static irq_handler *kernel_handler, *program_handler;
static bool usb_started;
static int keyboard_records;

static void obey(uint16_t port, uint8_t value)
{
    if (port == STATUS && value == 0x20 && !chip.never_answers)
        chip.output[chip.added++] = chip.config;
    else if (port == STATUS && value == 0xA7)
        chip.config |= MOUSE_OFF;
    else if (port == STATUS && value == 0xAD)
        chip.config |= KEYBOARD_OFF;
    else if (port == STATUS && value == 0xAE)
        chip.config &= ~KEYBOARD_OFF;
    else if (port == DATA && chip.command == 0x60)
        chip.config = value;
    else if (port == DATA)
        chip.output[chip.added++] = 0xFA;
    chip.command = port == STATUS ? value : 0;
}

static void pass_time(uint64_t ns)
{
    now_ns += ns;
    if (chip.input_port && now_ns >= chip.done_ns) {
        obey(chip.input_port, chip.input);
        chip.input_port = 0;
    }
}

uint8_t in8(uint16_t port)
{
    pass_time(NS_PER_US);
    bool has_byte = chip.taken != chip.added;
    if (chip.stuck_at)
        return (uint8_t)chip.stuck_at;
    if (port == STATUS)
        return has_byte | (chip.input_port ? BUSY : 0) |
               (has_byte && (chip.output[chip.taken] & MOUSE) ? FROM_MOUSE : 0);
    if (has_byte)
        chip.last_read = (uint8_t)chip.output[chip.taken++];
    return chip.last_read;
}

void out8(uint16_t port, uint8_t value)
{
    if (port != DATA && port != STATUS)
        return;
    assert_int_equal(chip.input_port, 0); /* a byte written while it is busy is lost */
    chip.input_port = port;
    chip.input = value;
    chip.done_ns = now_ns + chip.takes_ns;
}

uint64_t clock_ns(void)
{
    return now_ns;
}

void alarm_set(struct alarm *alarm, uint64_t deadline)
{
    alarm->due_ns = deadline;
    alarm_waiting = alarm;
}

void interrupts_set_handler(int vector, irq_handler *handler)
{
    assert_int_equal(vector, 33);
    kernel_handler = handler;
}

void interrupts_run_program_handler(int line)
{
    assert_int_equal(line, 1);
    if (program_handler)
        program_handler();
}

void usb_keyboards_start(void)
{
    usb_started = true;
}

void report(const char *format, ...)
{
    assert_string_equal(format, "keyboard kind=ps2");
    keyboard_records++;
}

static void run_ms(unsigned ms)
{
    for (uint64_t end_ns = now_ns + ms * NS_PER_MS; now_ns < end_ns; pass_time(100 * NS_PER_US)) {
        if (chip.taken != chip.added && !(chip.output[chip.taken] & MOUSE) &&
            (chip.config & IRQ_ON) && !chip.irq_is_dead)
            kernel_handler();
        if (alarm_waiting && alarm_waiting->due_ns <= now_ns) {
            struct alarm *alarm = alarm_waiting;
            alarm_waiting = NULL;
            uint64_t start_ns = now_ns;
            alarm->ring(alarm);
            assert_true(now_ns - start_ns < 40 * NS_PER_US);
        }
    }
}

static void start(unsigned ms)
{
    keyboard_start(&boot, true, usb_forced);
    assert_true(now_ns < 5 * NS_PER_US);
    run_ms(ms);
}

static void send(const char *bytes, uint16_t source)
{
    assert_false(chip.config & KEYBOARD_OFF);
    for (; *bytes; bytes++)
        chip.output[chip.added++] = (uint8_t)*bytes | source;
}

static void expect(const char *scancodes, const char *keys)
{
    send(scancodes, 0);
    run_ms(100);
    for (; *keys; keys++)
        assert_int_equal(key_pressed(), (uint8_t)*keys);
    assert_int_equal(key_pressed(), KEY_NONE);
}

static void expect_event(int code, int key, bool down)
{
    struct scancode_event event;
    assert_true(scancode_next(&event));
    assert_int_equal(event.code, code);
    assert_int_equal(event.key, key);
    assert_int_equal(event.down, down);
}

FRESH_TEST(the_controller_is_set_up_whatever_the_firmware_left)
{
    chip.output[chip.added++] = 0x9C;
    chip.output[chip.added++] = 0x08 | MOUSE;
    chip.output[chip.added++] = 0x1C;
    start(20);
    assert_int_equal(chip.config, WORKING_CONFIG);
    assert_int_equal(keyboard_records, 1);
    expect("\x1E", "a");
    assert_int_equal(keyboard_records, 1);
    assert_false(usb_started);
}

FRESH_TEST(a_controller_that_takes_500_ms_a_step_works)
{
    chip.takes_ns = 500 * NS_PER_MS;
    start(4000);
    assert_int_equal(chip.config, WORKING_CONFIG);
    expect("\x1E", "a");
    assert_false(usb_started);
}

FRESH_TEST(an_even_slower_one_is_not_left_disabled)
{
    chip.takes_ns = 3 * NS_PER_SECOND;
    chip.config = WORKING_CONFIG;
    start(12000);
    expect("\x1E", "a");
}

FRESH_TEST(one_that_never_answers_is_turned_on_again_and_usb_is_tried)
{
    chip.never_answers = true;
    start(1200);
    expect("\x1E", "a");
    assert_true(usb_started);
}

FRESH_TEST(a_bus_that_reads_as_endless_bytes_presses_no_key)
{
    chip.stuck_at = 0x11;
    start(3000);
    assert_int_equal(key_pressed(), KEY_NONE);
    assert_int_equal(keyboard_records, 0);
    assert_true(usb_started);
}

FRESH_TEST(usb_is_taken_over_only_when_asked_or_needed)
{
    for (int i = 0; i < 12; i++) {
        boot.uefi = i & 1;
        chip.stuck_at = i & 2 ? 0xFF : 0;
        usb_started = false;
        keyboard_start(&boot, i < 8, i / 4 == 1); /* usb=auto, on and off */
        assert_int_equal(usb_started, "011111110000"[i] - '0');
    }
}

FRESH_TEST(keys_work_with_no_irq1_and_behind_a_mouses_bytes)
{
    start(20);
    send("\x08\x1E\x01", MOUSE);
    expect("\x30\xB0", "b");
    chip.irq_is_dead = true;
    expect("\xE0\x48\xE0\xC8\x2E\xAE", (char[]){KEY_UP, 'c', 0});
}

FRESH_TEST(keys_come_in_order_and_repeat)
{
    start(20);
    expect("\x01\x02\x0B\x0C\x0D\x0E\x0F\x10\x19\x1C\x1E\x26\x2C\x32\x35\x39\x39",
           "\03310-=\b\tqp\nalzm/  ");
    assert_true(key_held(' '));
    expect("\xB9", "");
    assert_false(key_held(' ') || key_held(-1) || key_held(256));
}

FRESH_TEST(arrows_work_from_both_blocks_and_bring_no_shift)
{
    start(20);
    expect("\xE0\x2A\xE0\x48\x50\xE0\x4B\x4D", (char[]){KEY_UP, KEY_DOWN, KEY_LEFT, KEY_RIGHT, 0});
    assert_true(key_held(KEY_UP) && !key_held(KEY_SHIFT));
    expect_event(0xE048, KEY_UP, true);
    expect("\xE0\xC8", "");
    assert_false(key_held(KEY_UP));
}

FRESH_TEST(modifiers_are_held_but_never_pressed)
{
    start(20);
    expect("\x36\x2A\xE0\x1D\x38\xAA", "");
    assert_true(key_held(KEY_SHIFT) && key_held(KEY_CONTROL) && key_held(KEY_ALT));
    assert_true(scancode_held(SCAN_RIGHT_SHIFT) && !scancode_held(SCAN_LEFT_SHIFT));
    assert_true(scancode_held(SCAN_RIGHT_CONTROL) && !scancode_held(SCAN_LEFT_CONTROL));
    expect("\xB6\xE0\x9D\xB8", "");
    assert_false(key_held(KEY_SHIFT) || key_held(KEY_CONTROL) || key_held(KEY_ALT));
}

FRESH_TEST(shift_stays_down_until_both_kinds_of_keyboard_release_it)
{
    start(20);
    expect("\x2A", "");
    keys_take_byte(KEYS_FROM_USB, 0x2A);
    expect("\xAA", "");
    assert_true(key_held(KEY_SHIFT) && scancode_held(SCAN_LEFT_SHIFT));
    keys_take_byte(KEYS_FROM_USB, 0xAA);
    assert_false(key_held(KEY_SHIFT));
    expect_event(SCAN_LEFT_SHIFT, KEY_SHIFT, true);
    expect_event(SCAN_LEFT_SHIFT, KEY_SHIFT, false);
    assert_false(scancode_next(&(struct scancode_event){0}));
}

FRESH_TEST(hotkeys_have_scan_codes_but_press_nothing)
{
    start(20);
    expect("\xE0\x0D\xE0\x20\xE0\x01\xE0\x5F", "");
    expect_event(0xE00D, KEY_NONE, true);
    assert_false(key_held(KEY_NONE) || key_held(KEY_OTHER) || key_held('d'));
    expect("\xE0\x1C\xE0\x35\xE0\x37\xE0\x53\xE0\x5B",
           (char[]){'\n', '/', KEY_OTHER, KEY_OTHER, KEY_OTHER, 0});
}

FRESH_TEST(scan_codes_tell_presses_and_releases_but_no_repeats)
{
    start(20);
    expect("\x3B\x3B\x44\xBB\xE1\x1D\x45\xE1\x9D\xC5\xFA\xAA\xFE\xFF",
           (char[]){KEY_OTHER, KEY_OTHER, KEY_OTHER, KEY_OTHER, 0});
    expect_event(SCAN_F1, KEY_OTHER, true);
    expect_event(SCAN_F10, KEY_OTHER, true);
    expect_event(SCAN_F1, KEY_OTHER, false);
    expect_event(SCAN_PAUSE, KEY_OTHER, true);
    expect_event(SCAN_PAUSE, KEY_OTHER, false);
    assert_false(scancode_next(&(struct scancode_event){0}));
    for (int code = -0x100; code < 0x20000; code++)
        assert_int_equal(scancode_held(code), code == SCAN_F10);
}

FRESH_TEST(full_queues_keep_the_oldest_presses_and_the_newest_scan_codes)
{
    start(20);
    send("\x10\x90", 0);
    for (int i = 0; i < 50; i++)
        send("\x11\x91", 0);
    expect("", "qwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww");
    for (int i = 0; i < 63; i++)
        expect_event(0x11, 'w', i % 2 == 0);
    keys_forget();
    assert_false(scancode_next(&(struct scancode_event){0}));
}

static char seen[32];

static void int9(void)
{
    while (port_read(STATUS) & HAS_BYTE)
        seen[strlen(seen)] = (char)port_read(DATA);
    assert_int_equal(port_read(DATA), (uint8_t)seen[strlen(seen) - 1]);
}

FRESH_TEST(a_handler_that_reads_port_0x60_gets_each_byte_and_takes_none_away)
{
    usb_forced = true;
    program_handler = int9;
    start(20);
    expect("\xE0\x48\xE0\xC8\x01\x81", (char[]){KEY_UP, KEY_ESCAPE, 0});
    expect("\xE0", ""); /* and a USB key comes between the prefix and its byte */
    keys_take_byte(KEYS_FROM_USB, 0x1E);
    expect("\x50", (char[]){'a', KEY_DOWN, 0});
    assert_string_equal(seen, "\xE0\x48\xE0\xC8\x01\x81\xE0\x1E\x50");
}

FRESH_TEST(such_a_handler_works_with_no_8042)
{
    chip.stuck_at = 0xFF;
    program_handler = int9;
    start(20);
    assert_int_equal(port_read(STATUS), 0xFF);
    keys_take_byte(KEYS_FROM_USB, 0x1E);
    keys_take_byte(KEYS_FROM_USB, 0x9E);
    assert_string_equal(seen, "\x1E\x9E");
}

FRESH_TEST(a_program_can_still_poll_the_ports_and_talk_to_the_controller)
{
    start(20);
    send("\x1E\x9E", 0);
    int9();
    assert_string_equal(seen, "\x1E\x9E");
    port_write(STATUS, 0x20);
    assert_true(port_read(STATUS) & HAS_BYTE);
    assert_int_equal(port_read(DATA), WORKING_CONFIG);
    for (int i = 0; i < 200; i++) { /* its IRQ12 comes just after the kernel's poll */
        send("\x09", MOUSE);
        alarm_waiting->ring(alarm_waiting);
        assert_int_equal(port_read(DATA), 0x09);
        pass_time(NS_PER_MS);
    }
    expect("", "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_controller_is_set_up_whatever_the_firmware_left),
        cmocka_unit_test(a_controller_that_takes_500_ms_a_step_works),
        cmocka_unit_test(an_even_slower_one_is_not_left_disabled),
        cmocka_unit_test(one_that_never_answers_is_turned_on_again_and_usb_is_tried),
        cmocka_unit_test(a_bus_that_reads_as_endless_bytes_presses_no_key),
        cmocka_unit_test(usb_is_taken_over_only_when_asked_or_needed),
        cmocka_unit_test(keys_work_with_no_irq1_and_behind_a_mouses_bytes),
        cmocka_unit_test(keys_come_in_order_and_repeat),
        cmocka_unit_test(arrows_work_from_both_blocks_and_bring_no_shift),
        cmocka_unit_test(modifiers_are_held_but_never_pressed),
        cmocka_unit_test(shift_stays_down_until_both_kinds_of_keyboard_release_it),
        cmocka_unit_test(hotkeys_have_scan_codes_but_press_nothing),
        cmocka_unit_test(scan_codes_tell_presses_and_releases_but_no_repeats),
        cmocka_unit_test(full_queues_keep_the_oldest_presses_and_the_newest_scan_codes),
        cmocka_unit_test(a_handler_that_reads_port_0x60_gets_each_byte_and_takes_none_away),
        cmocka_unit_test(such_a_handler_works_with_no_8042),
        cmocka_unit_test(a_program_can_still_poll_the_ports_and_talk_to_the_controller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
