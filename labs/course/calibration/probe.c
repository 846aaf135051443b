/* Lab calibration. The references are made of the TSC, so that the probe can choose each one's rate
 * and the moment at which it wraps. */
#include "labs/addons/calibration.h"
#include "labs/course/probe_call.h"

enum { RATE, WRAPS, ERROR_BOUND, FROZEN, ANY_CPU };
enum { FIRST_MHZ, SECOND_MHZ }; /* SETUP: the TSC's rates for the last part, or 0 */

#define PM_TIMER_HZ  3579545
#define HPET_HZ      100000000
#define SLOW_HPET_HZ 14318180
#define MASK_24      0xFFFFFF

#define NEVER_MS        1000
#define OVERTIME_CYCLES (250 * CYCLES_PER_MS)

static struct {
    uint64_t tsc_at_start;
    uint32_t counts_per_cycle; /* times 2^32 */
    uint32_t first_count, mask;
    uint32_t overtime_cycles;
} chip;

static uint64_t read(void)
{
    uint32_t cycles = (uint32_t)(rdtsc() - chip.tsc_at_start);
    if (cycles > chip.overtime_cycles) { /* On the fast CPU, a longer wait would take too long. */
        probe_interrupts_off();
        OBSERVE("overtime");
        __asm__ volatile("hlt");
    }
    return (chip.first_count + (uint32_t)((uint64_t)cycles * chip.counts_per_cycle >> 32)) &
           chip.mask;
}

static void take_sample(struct sample *sample)
{
    sample->before = (uint32_t)rdtsc();
    sample->count = (uint32_t)read();
    sample->after = (uint32_t)rdtsc();
}

/* To the answer, the TSC seems to run at `tsc_mhz`. With 0, the reference stands still. */
static void try_against(const char *name, double hz, uint32_t mask, uint32_t wrap_after_ms,
                        uint32_t tsc_mhz)
{
    static bool interrupts = true;
    const struct counter reference = {name, hz, mask, read, take_sample};
    chip.counts_per_cycle = tsc_mhz ? (uint32_t)(hz / (tsc_mhz * 1e6) * 0x1p32) : 0;
    chip.first_count = -(uint32_t)(hz * wrap_after_ms / 1000);
    chip.mask = mask;
    uint32_t faster_mhz = tsc_mhz > 1000 ? tsc_mhz : 1000;
    chip.overtime_cycles = tsc_mhz ? OVERTIME_CYCLES * faster_mhz / 1000 : UINT32_MAX;

    call_begin(interrupts = !interrupts);
    chip.tsc_at_start = rdtsc();
    struct calibration result = calibrate_tsc(&reference);
    uint64_t cycles = rdtsc() - chip.tsc_at_start;
    call_end();

    int same = 0;
    while (result.reference && name[same] && name[same] == result.reference[same])
        same++;
    OBSERVE("calibrated counts_per_cycle=%u reference_hz=%llu cycles=%llu hz=%llu error_ppm=%llu "
            "took_us=%llu named=%u",
            chip.counts_per_cycle, bits_of(hz), cycles, bits_of(result.hz),
            bits_of(result.error_ppm), bits_of(result.took_us),
            result.reference && name[same] == result.reference[same]);
}

/* The low half of the TSC is all that a sample holds, and it first wraps after 4.3 s. The CPU
 * halts until shortly before, which takes an emulator no time. */
static void await_tsc_wrap(void)
{
    while ((uint32_t)rdtsc() < UINT32_MAX - 20 * CYCLES_PER_MS) {
        probe_tick_after(10 * CYCLES_PER_MS / CYCLES_PER_PIT_CLOCK);
        __asm__ volatile("sti; hlt; cli");
    }
}

void probe_main(void)
{
    call_prepare();
    if (SETUP[FIRST_MHZ]) {
        for (int i = FIRST_MHZ; i <= SECOND_MHZ && SETUP[i] && probe_wants(ANY_CPU); i++)
            try_against("pit", PIT_HZ, UINT16_MAX, 30, SETUP[i]);
        return;
    }
    try_against("pmtimer", PM_TIMER_HZ, MASK_24, NEVER_MS, 1000);
    try_against("hpet", HPET_HZ, UINT32_MAX, NEVER_MS, 1000);
    try_against("pmtimer", PM_TIMER_HZ, MASK_24, NEVER_MS, 1500);
    try_against("hpet", SLOW_HPET_HZ, UINT32_MAX, NEVER_MS, 1000);
    if (probe_wants(WRAPS)) {
        try_against("pit", PIT_HZ, UINT16_MAX, 1, 1000);
        try_against("pmtimer", PM_TIMER_HZ, MASK_24, 3, 1000);
        try_against("hpet", HPET_HZ, UINT32_MAX, 2, 1000);
        await_tsc_wrap();
        try_against("pmtimer", PM_TIMER_HZ, MASK_24, NEVER_MS, 1000);
    }
    for (int i = 0; i < 2 && probe_wants(FROZEN);
         i++) /* Interrupts are on once, and one count is 0. */
        try_against("frozen", PIT_HZ, UINT16_MAX, 10 * i, 0);
}
