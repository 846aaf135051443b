/* Lab pit: starts the PIT at several rates, and times its interrupts by the TSC. */
#include "labs/course/probe.h"

enum { IRQ0_VECTOR, FIRST_DIVISOR, DIVISORS = 4 };
enum part { THE_DIVISOR, THE_HANDLER, A_LONG_COUNT };

#define FASTEST_TIMED 200 /* With a smaller divisor the CPU would do nothing but take ticks. */
#define UNTIMED       2 /* One tick may be left from the old rate, and one come from the change. */
#define PERIODS       3

#define ROUNDS           3
#define CALLS_IN_A_ROUND 22000 /* Together, the rounds pass 2^16. */

static volatile uint32_t arrived;
static bool is_timing; /* Only then does the probe turn interrupts on. */
static uint64_t first_at, last_at;

void probe_sees(struct frame *frame)
{
    if (frame->vector < VECTOR_OF(0)) /* An exception comes even with interrupts off. */
        return;
    if (!is_timing) {
        print("\nbroke rule=let_in\n");
        probe_end();
    }
    last_at = rdtsc();
    if (arrived++ == UNTIMED)
        first_at = last_at;
}

static void start(uint32_t divisor)
{
    pit_start(divisor);
    OBSERVE("started");
}

static void time_ticks(uint32_t divisor)
{
    uint32_t before = pit_ticks, wanted = UNTIMED + 1 + PERIODS;
    arrived = 0;
    is_timing = true;
    probe_wait(&arrived, wanted, (wanted + 2ULL) * divisor * CYCLES_PER_PIT_CLOCK);
    is_timing = false;
    OBSERVE("ran arrived=%u counted=%u cycles=%llu", arrived, pit_ticks - before,
            last_at - first_at);
}

/* Real ticks would take too long, so the probe calls the handler itself. */
static void count_far(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t before = pit_ticks, calls = 0;
        while (calls < CALLS_IN_A_ROUND && pit_ticks == before + calls) {
            pit_interrupt(&(struct frame){.vector = SETUP[IRQ0_VECTOR]});
            calls++;
        }
        OBSERVE("counted before=%u calls=%u ticks=%u", before, calls, pit_ticks);
    }
}

void probe_main(void)
{
    interrupts_start();
    interrupt_set_handler(SETUP[IRQ0_VECTOR], pit_interrupt);
    pic_start(SETUP[IRQ0_VECTOR], SETUP[IRQ0_VECTOR] + 8);
    pic_unmask(5); /* This line must stay open. */
    OBSERVE("ready");
    for (int i = 0; i < DIVISORS; i++)
        start(SETUP[FIRST_DIVISOR + i]);
    for (int i = 0; i < DIVISORS; i++) {
        start(SETUP[FIRST_DIVISOR + i]);
        if (SETUP[FIRST_DIVISOR + i] >= FASTEST_TIMED)
            time_ticks(SETUP[FIRST_DIVISOR + i]);
    }
    if (probe_wants(A_LONG_COUNT))
        count_far();
}
