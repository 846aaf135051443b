/* Lab divisor: plain rates, rates with a fraction, and then rates at and beyond the chip's limits.
 */
#include "labs/addons/divisor.h"
#include "labs/course/probe_call.h"

enum { WHOLE_RATES, FRACTIONS, TOO_SLOW, TOO_FAST };

#define RATES_IN_A_PART 10

/* The rate whose exact divisor is `divisor`. */
#define RATE(divisor) (PIT_HZ / (divisor))

/* Some slow rates give divisors that look small when they are cut to 16 or 32 bits. */
static const double rates[][RATES_IN_A_PART] = {
    [WHOLE_RATES] = {1000, 100, 440, 20000, 450000, 19, 7777, 250000, 60, 1024},
    [FRACTIONS] = {18.5, 18.21, 59.94, 70.086, RATE(255.7), RATE(32767.7), RATE(40000.3),
                   RATE(65535.3), RATE(1000.49), RATE(1000.51)},
    [TOO_SLOW] = {18.2, 18.203, RATE(65535.7), RATE(65536.7), 1, RATE(0x10400), RATE(0x100000400),
                  0.0001, 0.01, 1e-9},
    [TOO_FAST] = {RATE(2.7), RATE(2.45), RATE(1.7), RATE(1.3), 1e6, 5e6, 3e9, 0x100000400, 1e30,
                  1e300},
};

void probe_main(void)
{
    call_prepare();
    for (int part = WHOLE_RATES; part <= TOO_FAST; part++) {
        for (unsigned i = 0; probe_wants(part) && i < RATES_IN_A_PART; i++) {
            uint32_t divisors[2];
            for (int interrupts = 0; interrupts < 2; interrupts++) {
                call_begin(interrupts);
                divisors[interrupts] = pit_divisor_for(rates[part][i]);
                call_end();
            }
            OBSERVE("divisor hz=%llu got=%u again=%u", bits_of(rates[part][i]), divisors[0],
                    divisors[1]);
        }
    }
}
