/* Lab retrace: starts the wait at chosen moments of a refresh, and times it by the TSC. */
#include "labs/addons/retrace.h"
#include "labs/course/probe_call.h"

enum { EDGE, DEADLINE, RESUMING, ANY_MOMENT };
/* SETUP: the lines in a frame, how often the last part tries, and the first interrupt flag. */
enum { LINES, SWEEPS, FIRST_INTERRUPTS };

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)

#define AMPLE_NS        (40 * NS_PER_MS)  /* more than two refreshes */
#define SHORT_NS        (2 * NS_PER_MS)   /* ends long before the next retrace */
#define WITHIN_PULSE_NS (100 * NS_PER_US) /* ends while the bit is still high */
#define MID_FRAME_NS    (5 * NS_PER_MS)
#define JUST_BEFORE_NS  (100 * NS_PER_US)
#define WRAP_NS         (UINT64_C(1) << 32)

#define TIME_ZERO        UINT64_MAX /* In place of a time to wait, this asks for the deadline 0. */
#define FAST_CLOCK_SHIFT 10

#define PORT_MISC      0x3C2
#define PORT_SEQUENCER 0x3C4
#define PORT_CRTC      0x3D4

static uint64_t period_ns, clock_ahead_ns;
static unsigned clock_shift; /* Each 1 here doubles the clock's speed. */

uint64_t clock_ns(void)
{
    return (rdtsc() << clock_shift) + clock_ahead_ns;
}

static void set(uint16_t port, uint8_t index, uint8_t value)
{
    out8(port, index);
    out8(port + 1, value);
}

/* No video BIOS has run, so this sets the registers that time the retrace, as in mode 13h. The
 * number of lines is from 420 to 513. */
static void start_beam(uint32_t lines)
{
    out8(PORT_MISC, 0x63);                 /* 25.175 million dots a second, */
    set(PORT_SEQUENCER, 0x01, 0x01);       /* counted in eights. */
    set(PORT_CRTC, 0x00, 0x5F);            /* A line has 800 dots. */
    set(PORT_CRTC, 0x07, 0x1F);            /* This holds bit 8 of the next two registers: */
    set(PORT_CRTC, 0x06, lines - 2 - 256); /* the lines in a frame, */
    set(PORT_CRTC, 0x10, 400 - 256);       /* and the line at which the retrace begins. */
    set(PORT_CRTC, 0x11, 0x0E);            /* This sets where the retrace ends. */
}

static void await_level(bool level)
{
    for (uint64_t start = rdtsc(); vga_in_retrace() != level && rdtsc() - start < AMPLE_NS;) {
    }
}

/* Returns the TSC at the start of the next retrace. */
static uint64_t await_edge(void)
{
    await_level(false);
    await_level(true);
    return rdtsc();
}

static void spin_until(uint64_t tsc)
{
    while (rdtsc() < tsc) {
    }
}

/* Calls the answer `after_ns` and a few instructions after the retrace that began at `edge`. */
static void try_wait(uint64_t edge, uint64_t after_ns, unsigned instructions, bool seen_low,
                     uint64_t allowed_ns)
{
    static struct {
        struct fence before;
        bool seen_low;
        struct fence after;
    } fenced;
    static unsigned waits;
    fence_build(&fenced.before);
    fence_build(&fenced.after);
    fenced.seen_low = seen_low;

    /* The low 32 bits of the clock wrap during every wait, except in the first part. */
    bool is_first_part = waits < 2;
    call_begin((SETUP[FIRST_INTERRUPTS] + waits++) % 2);
    spin_until(edge + after_ns);
    clock_ahead_ns =
        (is_first_part ? 0 : 3 * WRAP_NS - WITHIN_PULSE_NS / 2) - (rdtsc() << clock_shift);
    instructions++;
    __asm__ volatile("1: loop 1b" : "+c"(instructions));
    uint64_t deadline = allowed_ns == TIME_ZERO ? 0 : clock_ns() + (allowed_ns << clock_shift);
    uint64_t start = rdtsc();
    bool found = retrace_wait(&fenced.seen_low, deadline);
    uint64_t took_ns = rdtsc() - start;
    bool high = vga_in_retrace();
    call_end();
    OBSERVE("waited to_edge=%llu allowed=%llu found=%u took=%llu high=%u seen_low=%u fenced=%u",
            period_ns - (start - edge) % period_ns, allowed_ns, found, took_ns, high,
            fenced.seen_low, fence_stands(&fenced.before) && fence_stands(&fenced.after));
}

void probe_main(void)
{
    call_prepare();
    start_beam(SETUP[LINES]);
    await_edge();
    uint64_t first = await_edge();
    period_ns = await_edge() - first;

    try_wait(await_edge(), MID_FRAME_NS, 0, false, AMPLE_NS);
    try_wait(await_edge(), 0, 0, false, AMPLE_NS);
    if (probe_wants(DEADLINE)) {
        try_wait(await_edge(), MID_FRAME_NS, 0, false, SHORT_NS);
        try_wait(await_edge(), 0, 0, false, WITHIN_PULSE_NS);
        try_wait(await_edge(), MID_FRAME_NS, 0, false, 0);
        try_wait(await_edge(), MID_FRAME_NS, 0, false, WRAP_NS + SHORT_NS);
        try_wait(await_edge(), MID_FRAME_NS, 0, false, TIME_ZERO);
        clock_shift = FAST_CLOCK_SHIFT; /* By this clock, the bit is stuck for two seconds. */
        try_wait(await_edge(), MID_FRAME_NS, 0, false, SHORT_NS);
        clock_shift = 0;
    }
    if (probe_wants(RESUMING)) {
        try_wait(await_edge(), MID_FRAME_NS, 0, false, SHORT_NS);
        try_wait(await_edge(), 0, 0, false, WITHIN_PULSE_NS);
        try_wait(await_edge(), 0, 0, true, AMPLE_NS);
        try_wait(await_edge(), MID_FRAME_NS, 0, true, AMPLE_NS);
        try_wait(await_edge(), MID_FRAME_NS, 0, true, SHORT_NS);
    }
    /* Each try begins one instruction later, so the edge falls all over the answer's loop. */
    for (unsigned i = 0; probe_wants(ANY_MOMENT) && i < SETUP[SWEEPS]; i++)
        try_wait(await_edge(), period_ns - JUST_BEFORE_NS, i, false, SHORT_NS);
}
