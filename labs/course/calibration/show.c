/* The answer calibrates the TSC against the real PIT, and the sprite moves by the result. */
#include "labs/course/show.h"
#include "labs/addons/calibration.h"
#include "labs/addons/critical.h"

#define PORT_PIT_CHANNEL_0 0x40
#define PORT_PIT_COMMAND   0x43
#define PIT_LATCH          0x00 /* Channel 0 holds its count until both bytes are read. */

/* With the divisor 65,536, channel 0 is a counter of 16 bits. It counts down, hence the minus. */
static uint64_t read(void)
{
    out8(PORT_PIT_COMMAND, PIT_LATCH);
    uint32_t left = in8(PORT_PIT_CHANNEL_0);
    left |= in8(PORT_PIT_CHANNEL_0) << 8;
    return (uint16_t)-left;
}

static void take_sample(struct sample *sample)
{
    sample->before = (uint32_t)rdtsc();
    sample->count = (uint32_t)read();
    sample->after = (uint32_t)rdtsc();
}

uint64_t calibrate_and_start(void)
{
    static const struct counter pit = {"pit", PIT_HZ, UINT16_MAX, read, take_sample};
    uint32_t flags = critical_begin();
    struct calibration result = calibrate_tsc(&pit);
    critical_end(flags);
    print("calibration error_ppm=%u took_us=%u\n", (unsigned)result.error_ppm,
          (unsigned)result.took_us);
    if (!(result.hz >= 1))
        panic("calibrate_tsc found no rate.");
    return (uint64_t)result.hz;
}
