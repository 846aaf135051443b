/* Picks a simulated PC and its troubles with the dice, and makes the troubles happen. */
#ifndef TESTS_LAWS_GENERATED_PC_H
#define TESTS_LAWS_GENERATED_PC_H

#include "tests/laws/laws.h"
#include "tests/unit/pc.h"

enum fault_kind {
    NO_FAULT,
    STOPS,
    CHANGES_RATE,
    FAILS_IN_HALT, /* the TSC, or the APIC's timer */
    FALLS_SILENT,  /* A timer counts, but no longer interrupts. */
    JUMPS,
    OVERWRITTEN, /* A program writes a divisor to the PIT, or only a mode. */
};

extern struct fault {
    enum fault_kind kind;
    enum pc_chip chip;
    double pace;
    int64_t jump_ns;
} fault;

extern char boot_options[64];
extern bool is_verbose;

/* Picks the PC, switches it on and boots it. Fills `boot_options`, and `world` but for its fault.
 */
void generated_pc_boot(void (*on_record)(const char *line), void (*on_panic)(const char *why));

/* Once in `odds`, picks a fault that comes within `ns` from now. Fills `fault` and
 * `world.fault_ns`. */
void generated_pc_plan_fault(int odds, int64_t ns, bool may_jump);

/* Whether the PC had that chip, in working order, when it was switched on. */
bool generated_pc_has(enum pc_chip chip);
bool generated_pc_has_silent_pit(void);

/* Returns how many chips can be compared: the counters and the RTC. */
int generated_pc_voters(void);

/* For `on_panic`. The run may end only if too few sound chips are left, and must name the cause. */
void generated_pc_judge_panic(const char *why);

/* The main function of a generated test. Its arguments are the first seed and the count of seeds.
 * Each seed runs `test` in a process of its own. A single seed tells all that happens. */
int run_seeds(int argc, char **argv, void (*test)(void));

#endif
