/* The answer takes the place of the tiny kernel's wait for the retrace. */
#include "labs/course/show.h"
#include "labs/addons/retrace.h"

#define LONGEST_WAIT_NS 20000000

void wait_with_answer(uint64_t deadline_tsc) __asm__("__wrap_vga_wait_for_retrace");

static double ns_per_cycle;

uint64_t clock_ns(void)
{
    return (uint64_t)(rdtsc() * ns_per_cycle);
}

uint64_t calibrate_and_start(void)
{
    uint64_t tsc_hz = calibrate();
    ns_per_cycle = 1e9 / tsc_hz;
    return tsc_hz;
}

void wait_with_answer(uint64_t deadline_tsc)
{
    (void)deadline_tsc;
    bool seen_low = false;
    retrace_wait(&seen_low, clock_ns() + LONGEST_WAIT_NS);
}
