/* The simulated PC's CPU, its bus and its interrupt controllers. pc_chips.c has the timers. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for fork, setenv

#include "tests/unit/pc.h"

#include "drivers/acpi.h"
#include "drivers/cpu.h"
#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/gfx/console.h"
#include "kernel/gfx/notice.h"
#include "kernel/lib/format.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/panic.h"
#include "kernel/run/settings.h"
#include "kernel/timekeeping.h"
#include "tests/unit/pc_chips.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <timer18/report.h>
#include <unistd.h>

#define RDTSC_NS     100
#define HOST_SECONDS 120 /* for a test that hangs */

/* What the code costs, in instructions. The tick then takes about as long as it does in QEMU. */
#define BLOCK_INSTRUCTIONS 4
#define STUB_INSTRUCTIONS  10

enum { MASTER = 0x20, SLAVE = 0xA0, POST_CODE = 0x80 };
enum { APIC_BASE = 0x1B, EOI = 0x80B, SPURIOUS = 0x80F, TIMER = 0x832, LINT0 = 0x835 };
enum { PRIORITY = 0x808, INITIAL_COUNT = 0x838, CURRENT_COUNT = 0x839, DIVIDE = 0x83E };
enum { APIC_ON = 1 << 8, FROM_8259 = 7 << 8, MASKED = 1 << 16, CASCADE = 2 };

struct pc pc;
static uint32_t flags_now;
static bool halted, has_just_woken;
static uint64_t next_interrupt_ns, event_ns = PC_NEVER;
static void (*event)(void);

static struct pic {
    uint8_t requests, in_service, mask, first_vector;
    int setup_words_left;
    bool show_in_service;
} master, slave;

static struct {
    uint32_t spurious, lint0, timer;
    bool requested, in_service;
} apic = {.lint0 = MASKED, .timer = MASKED};

/* ---- Interrupts ---- */

void cpu_request_line(int line)
{
    if (line >= 8 && !(slave.mask >> line % 8 & 1))
        master.requests |= 1 << CASCADE;
    (line < 8 ? &master : &slave)->requests |= 1 << line % 8;
}

void cpu_request_apic_timer(void)
{
    apic.requested |= !(apic.timer & MASKED);
}

static void dispatch(uint32_t vector)
{
    uint64_t start_ns = pc.now_ns, interrupted_ns = pc.interrupted_ns;
    flags_now = 0;
    if (halted) {
        chips_set_halted(halted = false);
        has_just_woken = true;
    }
    pc_pause((uint64_t)STUB_INSTRUCTIONS * pc.instruction_ns);
    interrupt_dispatch(&(struct interrupt_frame){.vector = vector});
    pc.interrupted_ns = interrupted_ns + (pc.now_ns - start_ns);
    flags_now = EFLAGS_INTERRUPTS_ON;
}

/* Puts the most urgent request in service and returns its line, or -1. */
static int accept(struct pic *pic)
{
    for (int line = 0; line < 8 && !(pic->in_service >> line & 1); line++) {
        if ((pic->requests & ~pic->mask) >> line & 1) {
            pic->requests &= ~(1 << line);
            pic->in_service |= 1 << line;
            return line;
        }
    }
    return -1;
}

static void take_interrupts(void)
{
    while (flags_now && (master.requests & ~master.mask || apic.requested)) {
        int line = !pc.has_x2apic || apic.lint0 == FROM_8259 ? accept(&master) : -1;
        if (line == CASCADE) {
            line = accept(&slave);
            dispatch(slave.first_vector + (line < 0 ? 7 : line));
        } else if (line >= 0) {
            dispatch(master.first_vector + line);
        } else if (apic.requested && !apic.in_service) {
            apic.requested = false;
            apic.in_service = true;
            dispatch(apic.timer & UINT8_MAX);
        } else {
            return;
        }
    }
}

void pc_raise(int line, bool spurious)
{
    if (!spurious)
        cpu_request_line(line);
    else if (line >= 8)
        master.requests |= 1 << CASCADE;
    else
        dispatch(master.first_vector + 7);
    take_interrupts();
}

uint32_t eflags(void)
{
    return flags_now;
}

uint32_t interrupts_off(void)
{
    uint32_t before = flags_now;
    flags_now = 0;
    return before;
}

void interrupts_restore(uint32_t flags)
{
    flags_now = flags;
    take_interrupts();
}

/* ---- Time ---- */

void cpu_plan(void)
{
    next_interrupt_ns = chips_interrupt();
}

void pc_at(uint64_t ns, void (*new_event)(void))
{
    event_ns = ns;
    event = new_event;
}

void pc_pause(uint64_t ns)
{
    pc.now_ns += ns;
    if (pc.now_ns >= next_interrupt_ns)
        cpu_plan();
    if (pc.now_ns >= event_ns) {
        event_ns = PC_NEVER;
        event();
    }
}

static void step_toward(uint64_t end_ns)
{
    uint64_t next_ns = MIN(end_ns, MIN(next_interrupt_ns, event_ns));
    if (next_ns == PC_NEVER)
        fail_msg("The CPU is halted, and no interrupt will ever come.");
    pc_pause(MAX(next_ns, pc.now_ns) - pc.now_ns);
    take_interrupts();
}

void pc_work(uint64_t ns)
{
    for (uint64_t end_ns = pc.now_ns + ns; pc.now_ns < end_ns;)
        step_toward(end_ns);
}

/* With -fsanitize-coverage=trace-pc, GCC calls this in each basic block of the kernel. So code
 * takes time, and an interrupt can come almost anywhere. */
void __sanitizer_cov_trace_pc(void); // NOLINT(bugprone-reserved-identifier)
void __sanitizer_cov_trace_pc(void)  // NOLINT(bugprone-reserved-identifier)
{
    pc.now_ns += (uint64_t)BLOCK_INSTRUCTIONS * pc.instruction_ns;
    if (pc.now_ns >= next_interrupt_ns || pc.now_ns >= event_ns) {
        pc_pause(0);
        take_interrupts();
    }
}

void halt_until_interrupt(void)
{
    chips_set_halted(halted = true);
    interrupts_on();
    while (halted)
        step_toward(PC_NEVER);
    flags_now = 0;
}

void pc_idle(uint64_t ns)
{
    interrupts_off();
    for (uint64_t end_ns = pc.now_ns + ns; pc.now_ns < end_ns;)
        halt_until_interrupt();
    interrupts_on();
}

/* ---- The bus ---- */

static void use_bus(void)
{
    uint32_t ns = pc.port_ns ? pc.port_ns : 1000;
    ns += random_below(ns / 10) - ns / 20 + (has_just_woken ? pc.wake_ns : 0);
    has_just_woken = false;
    pc_work(ns);
}

static struct pic *pic_at(uint16_t port)
{
    return (port & ~1) == MASTER ? &master : (port & ~1) == SLAVE ? &slave : NULL;
}

static void write_pic(struct pic *pic, bool is_data, uint8_t byte)
{
    if (is_data && pic->setup_words_left) {
        if (pic->setup_words_left-- == 3)
            pic->first_vector = byte;
    } else if (is_data) {
        pic->mask = byte;
    } else if (byte & 0x10) { /* ICW1 */
        *pic = (struct pic){.setup_words_left = 3};
    } else if (byte & 0x08) { /* OCW3 */
        pic->show_in_service = byte & 1;
    } else {
        assert_int_equal(byte, 0x20);
        pic->in_service &= pic->in_service - 1;
        ++*(pic == &master ? &pc.master_eois : &pc.slave_eois);
    }
    if (slave.requests & ~slave.mask)
        master.requests |= 1 << CASCADE;
}

void out8(uint16_t port, uint8_t value)
{
    if (port == POST_CODE)
        fail_msg("A write to port 0x80 locks up some laptops.");
    use_bus();
    if (pic_at(port))
        write_pic(pic_at(port), port & 1, value);
    else
        chips_write_port(port, value);
    take_interrupts();
}

uint8_t in8(uint16_t port)
{
    use_bus();
    const struct pic *pic = pic_at(port);
    if (!pic)
        return chips_read_port(port);
    return port & 1 ? pic->mask : pic->show_in_service ? pic->in_service : pic->requests;
}

uint32_t in32(uint16_t port)
{
    use_bus();
    assert_int_equal(port, PC_PMTIMER_PORT);
    return chip_count(PC_PMTIMER) & 0xFFFFFF;
}

/* An x2APIC has no registers in memory, so only the HPET is there. */
uint32_t mmio_read(uintptr_t address)
{
    use_bus();
    return hpet_read(address - PC_HPET_ADDRESS);
}

void mmio_write(uintptr_t address, uint32_t value)
{
    use_bus();
    hpet_write(address - PC_HPET_ADDRESS, value);
}

/* ---- The CPU's own registers ---- */

uint64_t rdtsc(void)
{
    if (!pc.has_tsc)
        fail_msg("This CPU has no rdtsc.");
    pc_work(RDTSC_NS);
    return chip_count(PC_TSC) - pc.tsc_set_back;
}

uint64_t rdmsr(uint32_t msr)
{
    assert_true(pc.has_x2apic);
    pc_work(RDTSC_NS);
    if (msr == APIC_BASE)
        return 0xFEE00D00; /* enabled, in x2APIC mode */
    assert_int_equal(msr, CURRENT_COUNT);
    return apic_timer_count();
}

void wrmsr(uint32_t msr, uint64_t value)
{
    uint32_t forced_mask = apic.spurious & APIC_ON ? 0 : MASKED;
    assert_true(pc.has_x2apic && value <= UINT32_MAX);
    if (msr == SPURIOUS) {
        apic.spurious = value;
    } else if (msr == LINT0) {
        apic.lint0 = value | forced_mask;
    } else if (msr == TIMER) {
        assert_true(value <= UINT8_MAX); /* one-shot mode is all that is simulated */
        apic.timer = value | forced_mask;
    } else if (msr == INITIAL_COUNT) {
        if (pc.on_apic_start)
            pc.on_apic_start();
        apic_timer_start(value);
    } else if (msr == EOI) {
        assert_int_equal(value, 0); /* anything else faults */
        apic.in_service = false;
    } else {
        assert_true((msr == PRIORITY && value == 0) || (msr == DIVIDE && value == 0xB));
    }
}

const struct cpu_features *cpu_features(void)
{
    static struct cpu_features features;
    features.tsc = pc.has_tsc;
    features.invariant_tsc = pc.invariant_tsc;
    features.stated_tsc_hz = pc.stated_tsc_hz;
    features.apic = pc.has_x2apic;
    return &features;
}

const struct acpi *acpi(void)
{
    static struct acpi tables;
    tables.timers.pmtimer_port = pc.has_pmtimer ? PC_PMTIMER_PORT : 0;
    tables.timers.hpet_address = pc.has_hpet ? PC_HPET_ADDRESS : 0;
    return &tables;
}

/* ---- It has no screen and no serial port, and the font is in assembly ---- */

void notice_add(const char *message)
{
    (void)message;
}

void notice_expire(uint64_t now_ns)
{
    (void)now_ns;
}

void console_print(uint8_t color, const char *format, ...)
{
    (void)color, (void)format;
}

void report(const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    format_list(line, sizeof line, FORMAT_RECORD, format, arguments);
    va_end(arguments);
    if (pc.on_record)
        pc.on_record(line);
}

void panic(const char *message)
{
    if (pc.on_panic)
        pc.on_panic(message);
    fail_msg("%s", message);
    abort();
}

/* ---- Running a test ---- */

void pc_power_on(struct pc machine)
{
    setenv("CMOCKA_TEST_ABORT", "1", true); /* or a child would go on to the next test */
    alarm(HOST_SECONDS);
    pc = machine;
    chips_power_on();
}

void pc_boot_with(const char *command_line)
{
    boot.uefi = true; /* The host has no BIOS data area to write to. */
    interrupts_start(NULL);
    options = options_parse(command_line, false, panic);
    timekeeping_start(0);
}

void pc_run(struct pc machine, void (*test)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        pc_power_on(machine);
        test();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
