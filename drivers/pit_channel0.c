/* The PIT's channel 0 is both a timer and a counter, and this file describes it as both. pit.c has
 * the registers. Most of this file extends the count to 64 bits, which the clock needs only on a PC
 * with no better counter, or with clock=pit.
 *
 * The chip shows only the position within the current period, called the phase. So the whole
 * periods must be counted in some other way. A second clock counts them where the PC has one.
 * Otherwise this file watches for the reloads, the moments at which a new period begins.
 *
 * Textbooks add the phase to ticks * period. That sum steps backward at each reload, because the
 * phase restarts before the interrupt is handled. Here a reload is counted only once, by whoever
 * sees it first: a reader or the interrupt. So reading this counter changes its state. */
#include "drivers/chips.h"
#include "drivers/pic.h"
#include "drivers/pit.h"
#include "drivers/x86.h"

#include <timer18/clock.h>

#define SHORTEST_STALL_NS 8000
#define READ_TRIES        4
#define IRQ_DELAY_COUNTS  128 /* an emulator may raise IRQ0 this long after the reload */

static uint64_t total;
static uint32_t period, last_phase;
static int reloads_ahead; /* seen by a reader, but not yet announced by an interrupt */
static uint64_t (*second_clock)(void);
static uint64_t last_other_ns, quickest_read_ns;

/* The PIT runs at 105/88 MHz: 105 counts in 88,000 ns. */
static uint64_t counts_in(uint64_t ns)
{
    return ns * 105 / 88000;
}

static uint32_t distance_to(uint32_t phase)
{
    return phase >= last_phase ? phase - last_phase : phase + period - last_phase;
}

/* Reads the phase and the second clock at the same moment. Repeats if a stall came between them. */
static uint32_t read_with_second_clock(uint64_t *other_ns)
{
    uint32_t phase = 0;
    for (int tries = 0; tries < READ_TRIES; tries++) {
        *other_ns = second_clock();
        phase = pit_read_phase();
        uint64_t took_ns = second_clock() - *other_ns;
        if (took_ns < quickest_read_ns)
            quickest_read_ns = took_ns;
        if (took_ns < quickest_read_ns + quickest_read_ns / 2 + SHORTEST_STALL_NS)
            break;
    }
    return phase;
}

static void advance_with_second_clock(void)
{
    uint64_t other_ns;
    uint32_t phase = read_with_second_clock(&other_ns);
    uint64_t at_most = counts_in(other_ns - last_other_ns) + period / 2;
    uint64_t distance = distance_to(phase);
    if (distance > at_most) /* Some chipsets give a wrong count now and then. */
        return;
    if (at_most - distance >= period)
        distance += (at_most - distance) / period * period;
    total += distance;
    last_phase = phase;
    last_other_ns = other_ns;
}

/* A reload shows in two ways. The phase drops, and an IRQ0 comes. That IRQ0 is either being handled
 * now (`in_handler`) or still waiting. If an IRQ0 has come that no reader has counted, and the
 * phase has not dropped, then a whole period has passed since the last read. */
static void advance_alone(bool in_handler)
{
    uint32_t phase = pit_read_phase();
    bool has_new_irq = reloads_ahead == 0 && (in_handler || pic_is_pending(PIT_IRQ));
    /* Read again. A drop may be a chipset's wrong count, or the reload may have come just now. */
    if (phase < last_phase || (has_new_irq && !in_handler))
        phase = pit_read_phase();
    bool dropped = phase < last_phase;
    if (has_new_irq && !dropped)
        total += period;
    if (has_new_irq || dropped)
        reloads_ahead++;
    total += distance_to(phase);
    last_phase = phase;
}

uint64_t clock_pit_counts(void)
{
    uint32_t flags = interrupts_off();
    if (period && second_clock)
        advance_with_second_clock();
    else if (period)
        advance_alone(false);
    uint64_t counts = total;
    interrupts_restore(flags);
    return counts;
}

static uint64_t read(void)
{
    return (uint32_t)clock_pit_counts();
}

/* With no second clock, the IRQ0 handler calls this before it reads the clock. */
static bool count_interrupt(void)
{
    advance_alone(true);
    /* This interrupt belongs to one of the reloads that were seen. The 8259 holds only one request,
     * so at most one more interrupt can still come for the others. Right after a reload, that
     * request may not be visible yet. This is only a guess, so it is never made twice in a row. */
    static bool has_guessed;
    bool is_waiting = reloads_ahead > 1 && pic_is_pending(PIT_IRQ);
    has_guessed = reloads_ahead > 1 && !is_waiting && last_phase < IRQ_DELAY_COUNTS && !has_guessed;
    reloads_ahead = is_waiting || has_guessed ? 1 : 0;
    return true;
}

/* Gives channel 0 a new period, in such a way that the count makes no step. */
static bool restart(uint32_t divisor)
{
    clock_pit_counts();
    /* The counts between the last read and the new start are lost, so the two are kept close. */
    uint32_t phase = pit_read_phase();
    pit_start(divisor);
    if (!second_clock)
        total += distance_to(phase);
    period = divisor;
    last_phase = 0;
    if (second_clock) { /* The second clock saw the microseconds for which the chip stood still. */
        uint64_t stopped_ns = last_other_ns;
        last_phase = read_with_second_clock(&last_other_ns);
        total += counts_in(last_other_ns - stopped_ns);
    }
    reloads_ahead = pic_is_pending(PIT_IRQ); /* an old request, or one that the change raised */
    return true;
}

static void set_second_clock(uint64_t (*read_ns)(void))
{
    clock_pit_counts();
    second_clock = read_ns;
    quickest_read_ns = UINT32_MAX;
    pit_timer.accept = second_clock ? NULL : count_interrupt;
    if (second_clock)
        last_other_ns = second_clock();
    reloads_ahead = pic_is_pending(PIT_IRQ);
}

/* Channel 0 must already run with the divisor PIT_MAX_DIVISOR. */
static void detect(void)
{
    if (!pit_detect())
        return;
    pit_counter.hz = pit_timer.hz = PIT_HZ;
    period = PIT_MAX_DIVISOR;
    last_phase = pit_read_phase();
}

struct counter pit_counter = {
    .name = "pit",
    .mask = UINT32_MAX,
    .quality = 100,           /* A read takes three slow port accesses. */
    .reference_quality = 300, /* The TSC then agrees with the tick, which has the same crystal. */
    .detect = detect,
    .read = read,
    .advice = "An OS that measures the TSC against the PIT gets a wrong rate. Undo any "
              "overclocking, update the firmware, and let NTP set the time.",
    .may_be_switched_off = true,
    .set_second_clock = set_second_clock,
    .start_stopwatch = pit_start_stopwatch,
};

/* Channel 0 never really stops. At its slowest rate it still serves as a counter. */
static void stop(void)
{
    restart(PIT_MAX_DIVISOR);
}

struct timer pit_timer = {
    .name = "pit",
    .counter = &pit_counter,
    .quality = 300, /* Every DOS program expects IRQ0 to come from the PIT. */
    .is_periodic = true,
    .start = restart,
    .stop = stop,
    .read_phase = pit_read_phase,
    .acknowledge = pic_acknowledge_irq0,
};
