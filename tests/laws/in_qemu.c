/* Runs the generated program as a user's program, on exact time at shift 5. The seed is the option
 * delay=, in microseconds. The faults are those that a program can cause on every PC. */
#include "program.c" // NOLINT(bugprone-suspicious-include): APP= takes one file

#include <timer18/report.h>
#include <timer18/run.h>

#define RECOVERY_NS (6 * SECOND)

enum { PIT_CHANNEL_0 = 0x40, PIT_COMMAND = 0x43, PIT_MODE_0 = 0x30, PIT_MODE_2 = 0x34 };
enum { RTC_INDEX = 0x70, RTC_DATA, RTC_A = 0x0A, RTC_DIVIDER_RESET = 0x76 };

uint64_t dice;
struct world world;
static enum { NO_FAULT, PIT_STOPS, PIT_IS_FAST, RTC_STOPS, FAULTS } fault;

/* On exact time QEMU's TSC counts nanoseconds, even on a CPU whose CPUID denies having one. */
int64_t world_ns(void)
{
    int64_t tsc;
    __asm__ volatile("rdtsc" : "=A"(tsc) : : "memory");
    return tsc;
}

static void write_pit(uint8_t mode, uint16_t count)
{
    port_write(PIT_COMMAND, mode);
    port_write(PIT_CHANNEL_0, count % 256);
    port_write(PIT_CHANNEL_0, count / 256);
}

static void break_the_chip(void)
{
    bool was_on = irq_hold();
    if (fault == RTC_STOPS) {
        port_write(RTC_INDEX, RTC_A);
        port_write(RTC_DATA, RTC_DIVIDER_RESET);
    } else if (fault) {
        write_pit(fault == PIT_STOPS ? PIT_MODE_0 : PIT_MODE_2, fault == PIT_STOPS ? 1 : 149);
    }
    if (fault)
        report("broken chip=%s", fault == RTC_STOPS ? "rtc" : "pit");
    fault = NO_FAULT;
    irq_release(was_on);
}

/* Each turn of the loop takes equally long, unless an interrupt comes. */
int64_t world_work(int64_t ns)
{
    static uint32_t turn_ns = UINT32_MAX;
    int64_t last_ns = world_ns(), end_ns = last_ns + ns, turns = 0;
    if (fault && last_ns >= world.fault_ns)
        break_the_chip();
    for (int64_t now_ns; (now_ns = world_ns()) < end_ns; last_ns = now_ns) {
        if (turns++ && now_ns - last_ns < turn_ns)
            turn_ns = (uint32_t)(now_ns - last_ns);
        for (volatile int i = 0; i < 10; i++) { /* rdtsc is slow to emulate */
        }
    }
    return turns * turn_ns;
}

/* A handler may come in the few instructions before clock_sleep reads the clock. That cannot be
 * seen from here, so it is assumed whenever a handler begins soon after the call. */
int64_t world_sleep(int64_t ns)
{
    world_work(0);
    program_first_call_ns = 0;
    int64_t start_ns = world_ns();
    clock_sleep(ns);
    bool may_be_held_up = program_first_call_ns && program_first_call_ns < start_ns + 100 * US;
    return start_ns + may_be_held_up * (LONGEST_STRETCH_NS + longest_call_ns);
}

void world_note(const char *text)
{
    report("note text=%s", text);
}

void world_fail(int law, const char *text)
{
    irq_hold();
    report("broken_law number=%d text=%s", law, text);
    __builtin_trap();
}

int app_main(void)
{
    dice = (run_delay_ns() + US / 2) / US;
    world = (struct world){.slowness = 1, .has_pit_alone = !clock_tsc_hz()};
    world.fault_ns = world.recovered_ns = INT64_MAX;
    if (one_in(3)) {
        fault = 1 + below(FAULTS - 1);
        world.fault_ns = world_ns() + below(SECOND);
        world.most_pace = fault == PIT_IS_FAST ? 440 : 0;
        world.recovered_ns = world.fault_ns + RECOVERY_NS;
    }
    program_run();
    return 0;
}
