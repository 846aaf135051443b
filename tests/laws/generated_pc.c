#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for fork

#include "tests/laws/generated_pc.h"

#include "kernel/cpu/interrupts.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/tick.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PICK(...) ((int[]){__VA_ARGS__}[below(COUNT_OF(((int[]){__VA_ARGS__})))])

#define HANG_NS (300 * SECOND) /* on a PC as fast as EXACT=5. No program here runs that long. */

uint64_t dice;
struct world world;
struct fault fault;
char boot_options[64];
bool is_verbose;

static const char *program_name;
static long seed;
static struct pc machine;

/* ---- Telling ---- */

void world_note(const char *text)
{
    if (is_verbose)
        printf("%11.6f s  %s\n", (double)pc.now_ns / SECOND, text);
}

void world_fail(int law, const char *text)
{
    printf("law %d is broken at %.6f s: %s. To replay: %s %ld\n", law, (double)pc.now_ns / SECOND,
           text, program_name, seed);
    exit(1);
}

int64_t world_ns(void)
{
    return (int64_t)pc.now_ns;
}

/* ---- The PC ---- */

bool generated_pc_has(enum pc_chip chip)
{
    bool has_pit = machine.pit == PIT_WORKS || machine.pit == PIT_SILENT;
    return (bool[]){machine.has_tsc, machine.has_hpet,   machine.has_pmtimer,
                    has_pit,         machine.has_x2apic, true}[chip];
}

bool generated_pc_has_silent_pit(void)
{
    return machine.pit == PIT_SILENT;
}

static void pick_chips(void)
{
    enum { A_486, A_PENTIUM, A_MODERN_PC, ANY_PC, KINDS };
    int kind = below(KINDS);
    machine.has_tsc = kind != A_486 && (kind != ANY_PC || !one_in(4));
    machine.invariant_tsc = kind == A_MODERN_PC && one_in(2);
    machine.has_hpet = kind == A_MODERN_PC || (kind == ANY_PC && one_in(3));
    machine.has_pmtimer = kind == A_MODERN_PC || (kind == ANY_PC && !one_in(4));
    machine.has_x2apic = machine.has_hpet || (kind == ANY_PC && !one_in(4));
    machine.has_x2apic &= machine.has_tsc || machine.has_hpet || machine.has_pmtimer;
    if (machine.has_x2apic && (machine.has_pmtimer || machine.has_hpet) && one_in(3))
        machine.pit = PICK(PIT_ABSENT, PIT_FROZEN, PIT_SILENT);
    for (int chip = 0; chip < PC_CHIPS; chip++)
        machine.ppm[chip] = (int)below(101) - 50;
    machine.irq0_on_reprogram = one_in(4);
    machine.irq0_delay_ns = PICK(0, 900);
    machine.wake_ns = one_in(6) ? 20 * US : 0;
    machine.instruction_ns = one_in(20) ? 128 : PICK(2, 8, 32, 32);
    machine.port_ns = one_in(40) ? 350 * US + below(150 * US) : PICK(30, 1000);
}

static void pick_options(void)
{
    const char *counter = "auto", *timer = "auto";
    enum pc_chip chip = below(PC_PIT + 1);
    if (one_in(3) && generated_pc_has(chip))
        counter = pc_chip_names[chip];
    chip = PICK(PC_HPET, PC_LAPIC);
    if (one_in(3) && generated_pc_has(chip))
        timer = pc_chip_names[chip];
    snprintf(boot_options, sizeof boot_options, "clock=%s tick=%s hz=%d", counter, timer,
             one_in(2) ? 1000 : (int)between(19, 20000));
}

static int count_sound(int first_chip, int last_chip)
{
    int count = 0;
    for (int chip = first_chip; chip <= last_chip; chip++)
        count += generated_pc_has(chip) && !(fault.kind && (int)fault.chip == chip);
    return count;
}

int generated_pc_voters(void)
{
    int voters = 1;
    for (int chip = PC_TSC; chip <= PC_PIT; chip++)
        voters += generated_pc_has(chip);
    return voters;
}

static bool can_go_on(void)
{
    if (fault.kind == OVERWRITTEN || (fault.kind == FAILS_IN_HALT && fault.chip == PC_LAPIC))
        return !world.has_pit_alone || fault.kind == FAILS_IN_HALT;
    int counters = count_sound(PC_TSC, PC_PIT);
    int timers = count_sound(PC_HPET, PC_HPET) + count_sound(PC_LAPIC, PC_LAPIC) +
                 (machine.pit == PIT_WORKS) * count_sound(PC_PIT, PC_PIT);
    bool needs_a_vote = fault.kind == CHANGES_RATE && fault.chip != PC_LAPIC;
    return counters && timers && !(needs_a_vote && counters + count_sound(PC_RTC, PC_RTC) < 2);
}

void generated_pc_judge_panic(const char *why)
{
    world_note(why);
    if (world_ns() < world.fault_ns || can_go_on())
        world_fail(5, "the run ended although sound chips were left");
    if (!strstr(why, pc_chip_names[fault.chip]))
        world_fail(5, "the error does not name the faulty chip");
    exit(0);
}

/* ---- The troubles ---- */

static int64_t stall_due_ns = INT64_MAX, fault_due_ns = INT64_MAX, longest_stall_ns;
static uint64_t stall_dice;

static void stall(int64_t ns)
{
    char text[64];
    snprintf(text, sizeof text, "a stall of %d us", (int)(ns / US));
    world_note(text);
    world.stalled_ns += ns;
    if (world.recovered_ns != INT64_MAX && world_ns() < world.recovered_ns)
        world.recovered_ns += ns;
    world.stall_ended_ns = world_ns() + ns;
    pc_pause(ns);
}

/* The stalls have dice of their own, so that they change none of the program's choices. */
static int64_t roll_for_stall(int64_t low, int64_t high)
{
    uint64_t programs_dice = dice;
    dice = stall_dice;
    int64_t result = between(low, high);
    stall_dice = dice;
    dice = programs_dice;
    return result;
}

static void stall_before_apic_starts(void)
{
    static int64_t next_ns;
    if (world_ns() < next_ns)
        return;
    next_ns = world_ns() + roll_for_stall(10 * MS, SECOND);
    stall(MS);
}

static void break_the_chip(void)
{
    char text[64];
    snprintf(text, sizeof text, "fault of kind %d in the %s, with pace %.3f", fault.kind,
             pc_chip_names[fault.chip], fault.pace);
    world_note(text);
    if (fault.kind == STOPS || fault.kind == CHANGES_RATE)
        pc_set_pace(fault.chip, fault.pace);
    else if (fault.kind == JUMPS)
        pc_jump(fault.chip, fault.jump_ns);
    else if (fault.kind == OVERWRITTEN)
        pc_overwrite_divisor(fault.pace ? (uint32_t)(1193 / fault.pace) : 0);
    else if (fault.kind == FAILS_IN_HALT && fault.chip == PC_TSC)
        pc.tsc_halt_loss = 1 - fault.pace;
    else if (fault.kind == FAILS_IN_HALT)
        pc.apic_stops_in_halt = true;
    else if (fault.chip == PC_PIT)
        pc.pit = PIT_SILENT;
    else
        pc.apic_timer_silent = true;
}

static void make_trouble(void)
{
    int64_t hang_ns = HANG_NS * MIN(world.slowness, 10) + world.stalled_ns;
    if (world_ns() >= hang_ns)
        world_fail(5, "the PC hangs");
    /* No program runs while the kernel starts its timers, so none can write to the PIT then. */
    if (world_ns() >= fault_due_ns && fault.kind == OVERWRITTEN && deferred.is_held)
        fault_due_ns = world_ns() + MS;
    if (world_ns() >= fault_due_ns) {
        fault_due_ns = INT64_MAX;
        break_the_chip();
    }
    if (world_ns() >= stall_due_ns) {
        stall(roll_for_stall(20 * US, longest_stall_ns));
        stall_due_ns = world_ns() + roll_for_stall(20 * MS, SECOND);
    }
    pc_at(MIN(hang_ns, MIN(fault_due_ns, stall_due_ns)), make_trouble);
}

void generated_pc_boot(void (*on_record)(const char *line), void (*on_panic)(const char *why))
{
    pick_chips();
    pick_options();
    machine.on_record = on_record;
    machine.on_panic = on_panic;
    stall_dice = below(INT64_MAX);
    if (one_in(3)) {
        longest_stall_ns = one_in(8) ? 6 * SECOND : PICK(1, 100) * MS;
        stall_due_ns = between(MS, SECOND);
        machine.on_apic_start = one_in(3) ? stall_before_apic_starts : NULL;
    }
    world.slowness = MAX(1, MAX(machine.instruction_ns / 32, machine.port_ns / 1000));
    world.has_pit_alone = !count_sound(PC_TSC, PC_PMTIMER);
    world.fault_ns = world.recovered_ns = INT64_MAX;
    if (is_verbose)
        printf("tsc=%d hpet=%d pmtimer=%d lapic=%d pit_state=%d instruction_ns=%u port_ns=%u "
               "wake_ns=%u; %s\n",
               machine.has_tsc, machine.has_hpet, machine.has_pmtimer, machine.has_x2apic,
               machine.pit, machine.instruction_ns, machine.port_ns, machine.wake_ns, boot_options);
    pc_power_on(machine);
    make_trouble();
    pc_boot_with(boot_options);
}

void generated_pc_plan_fault(int odds, int64_t ns, bool may_jump)
{
    /* No chip is in this list with a fault that it cannot have. */
    static const struct fault faults[] = {
        {CHANGES_RATE, PC_TSC, 0, 0},   {FAILS_IN_HALT, PC_TSC, 0, 0},
        {STOPS, PC_HPET, 0, 0},         {CHANGES_RATE, PC_HPET, 0, 0},
        {STOPS, PC_PMTIMER, 0, 0},      {CHANGES_RATE, PC_PMTIMER, 0, 0},
        {STOPS, PC_PIT, 0, 0},          {CHANGES_RATE, PC_PIT, 0, 0},
        {FALLS_SILENT, PC_PIT, 0, 0},   {OVERWRITTEN, PC_PIT, 0, 0},
        {STOPS, PC_LAPIC, 0, 0},        {CHANGES_RATE, PC_LAPIC, 0, 0},
        {FALLS_SILENT, PC_LAPIC, 0, 0}, {FAILS_IN_HALT, PC_LAPIC, 0, 0},
        {STOPS, PC_RTC, 0, 0},          {CHANGES_RATE, PC_RTC, 0, 0}};
    if (!one_in(odds))
        return;
    do
        fault = faults[below(COUNT_OF(faults))];
    while (!generated_pc_has(fault.chip));
    /* The PIT's count has too few bits to show a jump. No chip jumps back to before its start. */
    if (may_jump && one_in(3) && fault.chip != PC_PIT && fault.chip != PC_LAPIC) {
        fault = (struct fault){JUMPS, fault.chip, 1, between(20 * MS, 2 * SECOND)};
        fault.jump_ns *= fault.chip == PC_RTC && one_in(2) ? -1 : 1;
    }

    double change = 1 + (double)between(one_in(4) ? 5 : 250, 3000) / 1000;
    if (fault.kind == CHANGES_RATE)
        fault.pace = one_in(2) ? change : 1 / change;
    else if (fault.kind == OVERWRITTEN)
        fault.pace = PICK(0, 1, 1) * (double)between(20, 8000) / 1000;
    else if (fault.kind == FAILS_IN_HALT && fault.chip == PC_TSC)
        fault.pace = PICK(0, 1) / 2.0;
    /* Half of the TSCs that would slow down stop altogether. */
    if (fault.kind == CHANGES_RATE && fault.chip == PC_TSC && fault.pace < 1 && seed % 2)
        fault = (struct fault){STOPS, PC_TSC, 0, 0};
    world.has_pit_alone = !count_sound(PC_TSC, PC_PMTIMER);
    bool gives_tick = !strcmp(tick.source->name, pc_chip_names[fault.chip]);
    world.loses_wrap_counter =
        !machine.has_tsc && gives_tick && (fault.chip == PC_LAPIC || !machine.has_x2apic);
    /* A PIT that should tick at 18.2 Hz may be given a divisor for 8 kHz. */
    world.most_pace = fault.kind == OVERWRITTEN ? 440 : fault.pace > 1 ? 4 : 0;
    world.fault_ns = fault_due_ns = world_ns() + below(ns);
    make_trouble();
}

/* ---- Running the seeds ---- */

int run_seeds(int argc, char **argv, void (*test)(void))
{
    program_name = argv[0];
    long first = argc > 1 ? atol(argv[1]) : 0, count = argc > 2 ? atol(argv[2]) : 1, failed = 0;
    is_verbose = argc <= 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (seed = first; seed < first + count; seed++) {
        pid_t child = fork();
        if (child == 0) {
            dice = (uint64_t)seed;
            test();
            exit(0);
        }
        int status = -1;
        waitpid(child, &status, 0);
        if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
            printf("\nthe simulated PC broke down. To replay: %s %ld\n", program_name, seed);
        failed += status != 0;
    }
    printf("%ld seeds, %ld failed\n", count, failed);
    return failed != 0;
}
