/* Runs the generated program on a generated PC, and judges what the kernel says of its chips. */
#include "drivers/chips.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/clock.h"
#include "kernel/time/tick.h"
#include "tests/laws/generated_pc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <timer18/clock.h>

#define REPAIR_NS          SECOND /* from the first word of a fault to the end of its repair */
#define VOTE_NS            (300 * MS)
#define UNSEEN_NS          (3 * SECOND) /* The manual's bound: a chip may gain or lose this much. */
#define LONGEST_WAITING_NS (16 * SECOND) /* No test waits longer for a small change to show. */

static int64_t deadline_read_ns;

int64_t world_work(int64_t ns)
{
    uint64_t start_ns = pc.now_ns, interrupted_ns = pc.interrupted_ns;
    pc_work(ns);
    return (int64_t)(pc.now_ns - start_ns - (pc.interrupted_ns - interrupted_ns));
}

/* The linker sends the kernel's calls of deadline_from here. The sleep's own call is known by
 * its length. */
// NOLINTBEGIN(bugprone-reserved-identifier)
uint64_t __real_deadline_from(uint64_t now_ns, uint64_t ns),
    __wrap_deadline_from(uint64_t now_ns, uint64_t ns);

static uint64_t asked_ns;

uint64_t __wrap_deadline_from(uint64_t now_ns, uint64_t ns)
{
    uint64_t deadline = __real_deadline_from(now_ns, ns);
    if (ns == asked_ns)
        deadline_read_ns = world_ns();
    return deadline;
}
// NOLINTEND(bugprone-reserved-identifier)

int64_t world_sleep(int64_t ns)
{
    asked_ns = ns;
    clock_sleep(ns);
    return deadline_read_ns;
}

static bool is_about(const char *line, const char *chip)
{
    char start[32];
    return !strncmp(line, start, snprintf(start, sizeof start, "warning about=%s ", chip));
}

static void read_record(const char *line)
{
    if (strncmp(line, "tick ", 5) != 0)
        world_note(line);
    if (strncmp(line, "warning ", 8) != 0 ||
        (is_about(line, "pit") && generated_pc_has_silent_pit()))
        return;
    bool has_failed = world_ns() >= world.fault_ns;
    bool names_the_fault = has_failed && is_about(line, pc_chip_names[fault.chip]);
    if (names_the_fault && !world.fault_was_named) {
        world.fault_was_named = true;
        world.recovered_ns = world_ns() + REPAIR_NS * world.slowness;
    }
    if (!names_the_fault && !is_about(line, "clock"))
        world_fail(5, "a sound chip is blamed");

    /* A narrow counter loses time in stalls. Then a vote takes place, and that blames nobody. */
    bool has_tsc = generated_pc_has(PC_TSC) && !(has_failed && fault.chip == PC_TSC);
    bool stalls_explain_it = !has_tsc && world.stalled_ns > 50 * MS;
    if (!has_failed && !stalls_explain_it)
        world_fail(5, "the watchdog is alarmed on a sound PC");
    /* A new rate can mend an overwritten PIT. The RTC may show the lost time only much later. */
    bool is_late_vote = fault.kind == OVERWRITTEN && world_ns() > world.recovered_ns;
    world.stalled_ns += (stalls_explain_it || is_late_vote) * VOTE_NS;
}

/* A counter's or the RTC's fault always shows. A timer's may do no harm, or be mended by chance. */
static bool must_be_named(void)
{
    /* The PIT alone loses time in long stalls, and an RTC that runs slow then keeps up with it. */
    if (fault.chip == PC_RTC && fault.kind == CHANGES_RATE && fault.pace < 1 &&
        world.has_pit_alone && world.stalled_ns > SECOND)
        return false;
    bool is_unused_pit =
        fault.chip == PC_PIT && tick.source != &pit_timer && clock_counter() != &pit_counter;
    return fault.kind == STOPS
               ? !is_unused_pit
               : fault.kind == CHANGES_RATE && fault.chip != PC_PIT && fault.chip != PC_LAPIC;
}

static void test(void)
{
    generated_pc_boot(read_record, generated_pc_judge_panic);
    generated_pc_plan_fault(3, SECOND, false);
    double shows_after_ns = 2 * SECOND + UNSEEN_NS / absolute(fault.pace - 1);
    bool may_stay_hidden = fault.kind == FAILS_IN_HALT; /* The program may never halt. */
    if (fault.kind && !may_stay_hidden && shows_after_ns <= LONGEST_WAITING_NS &&
        world.slowness <= 4)
        world.recovered_ns = world.fault_ns + (int64_t)shows_after_ns;
    program_run();
    for (int i = 0; i < COUNTER_COUNT; i++)
        if (counters[i]->fault && !fault.kind)
            world_fail(5, "a sound counter has a fault");
    if (lapic_timer.fault && !fault.kind)
        world_fail(5, "the APIC's sound timer has a fault");
    if (world_ns() > world.recovered_ns && !world.fault_was_named && must_be_named())
        world_fail(5, "the kernel says nothing of the fault");
}

int main(int argc, char **argv)
{
    return run_seeds(argc, argv, test);
}
