#include "kernel/pacing/retrace.h"

#include "drivers/vga.h"
#include "drivers/x86.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/clock.h"
#include "kernel/time/sleep.h"
#include "kernel/time/tick.h"

/* This many polls take longer than a read of the TSC clock, so most of the loop's time is polling.
 * But they take only about 16 us on a real bus, so the loop notices the quiet time soon enough. */
#define POLLS_PER_CLOCK_READ 12

/* Interrupts are off for this long before and after a frame's moment, so that no handler can delay
 * the frame. This quiet time is never so long that a tick could be lost. */
static uint32_t quiet_ns(void)
{
    return (uint32_t)MIN(40 * NS_PER_US, tick.schedule.period_ns / 3);
}

/* Reads the bit at most `polls` times. Returns true as soon as the bit has changed from 0 to 1. */
static bool poll_for_edge(uint32_t polls, bool *seen_low)
{
    for (; polls > 0; polls--) {
        if (!vga_in_retrace())
            *seen_low = true;
        else if (*seen_low)
            return true;
    }
    return false;
}

/* A retrace that begins while the CPU reads the clock is seen late, by about 2 us on a 486. So in
 * the quiet time the loop measures time by counting polls. It first counts the polls in an equally
 * long time just before. That time includes reads of the clock, so the same number of polls alone
 * ends sooner. Then the loop reads the clock again, and polls for the time that is left. */
bool retrace_wait(uint64_t due_ns, uint64_t give_up_ns, struct moment *end)
{
    uint32_t flags = eflags();
    uint32_t quiet_length_ns = 2 * quiet_ns();
    uint64_t quiet_until_ns = due_ns + quiet_ns();
    uint32_t counted_polls = 0;
    bool seen_low = false, found = false;
    for (uint64_t now_ns; !found && (now_ns = clock_ns()) < give_up_ns;) {
        uint64_t left_ns = quiet_until_ns - now_ns; /* After the quiet time, this is huge. */
        uint32_t polls = POLLS_PER_CLOCK_READ;
        if (left_ns < quiet_length_ns) {
            interrupts_off();
            polls = 1 + counted_polls * (uint32_t)left_ns / quiet_length_ns;
        } else {
            interrupts_restore(flags);
            if (left_ns < 2 * (uint64_t)quiet_length_ns)
                counted_polls += polls;
        }
        found = poll_for_edge(polls, &seen_low);
    }
    interrupts_off();
    *end = (struct moment){clock_ns(), clock_tsc()};
    interrupts_restore(flags);
    return found;
}

struct moment wait_exactly_until(uint64_t due_ns)
{
    sleep_until_near(due_ns - quiet_ns());
    clock_spin_until(due_ns - quiet_ns());
    uint32_t flags = interrupts_off();
    clock_spin_until(due_ns);
    struct moment end = {clock_ns(), clock_tsc()};
    interrupts_restore(flags);
    return end;
}
