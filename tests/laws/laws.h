/* The test of the laws of time, which docs/architecture.md states. One seed picks a PC, its faults
 * and a program. program.c is that program, and checks the laws as it runs. It uses only the public
 * API, and a "world" that knows the true time: on_simulated_pc.c, or in_qemu.c. */
#ifndef TESTS_LAWS_LAWS_H
#define TESTS_LAWS_LAWS_H

#include <stdbool.h>
#include <stdint.h>

#define US     INT64_C(1000)
#define MS     INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* ---- Seeded choices ---- */

extern uint64_t dice;

/* SplitMix64, so that seeds in a row give unrelated choices. */
static inline int64_t below(int64_t limit)
{
    uint64_t mixed = dice += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return (int64_t)((mixed ^ mixed >> 31) % (uint64_t)limit);
}

static inline bool one_in(int odds)
{
    return below(odds) == 0;
}

/* From `low` to `high`, with every order of magnitude about as likely. */
static inline int64_t between(int64_t low, int64_t high)
{
    int doublings = 1;
    while (low << doublings < high)
        doublings++;
    int64_t from = low << below(doublings);
    return from + below((2 * from < high ? 2 * from : high) - from + 1);
}

/* ---- What the program needs of its world ---- */

extern struct world {
    int slowness;       /* how many times slower than EXACT=5 the CPU or the bus is; at least 1 */
    bool has_pit_alone; /* The PIT is the only counter, or will be after the fault. */
    bool loses_wrap_counter; /* The fault is in the only chip that counts the clock's wraps. */
    int64_t stall_ended_ns;
    int64_t stalled_ns; /* the length of all the stalls so far */

    /* A chip fails at the first moment, and the kernel must have got over it by the second. Both
     * are INT64_MAX on a sound PC. So is the second, while a small fault may still be unseen. */
    int64_t fault_ns, recovered_ns;
    bool fault_was_named; /* The kernel has warned of it. Only the simulated PC sets this. */
    int most_pace;        /* Meanwhile the clock runs at most this many times too fast. */
} world;

int64_t world_ns(void);

/* Keeps the CPU busy until `ns` have passed. Returns how much of that time the caller had. */
int64_t world_work(int64_t ns);

/* Calls clock_sleep, and returns the latest moment at which the sleep may have read the clock. */
int64_t world_sleep(int64_t ns);

/* Tells what the program is doing, for someone who replays a seed. */
void world_note(const char *text);

_Noreturn void world_fail(int law, const char *text);

/* ---- The program ---- */

void program_run(void);
extern volatile int64_t program_first_call_ns; /* The next handler sets this, if it is 0. */

#endif
