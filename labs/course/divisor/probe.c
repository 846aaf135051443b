/* Lab divisor: asks for the divisor of each rate that the judge has put in SETUP. */
#include "labs/addons/divisor.h"
#include "labs/course/probe_call.h"

#define PARTS           4
#define RATES_IN_A_PART 10

void probe_main(void)
{
    const double *rates = (const double *)SETUP;
    call_prepare();
    for (int part = 0; part < PARTS; part++) {
        for (int i = 0; probe_wants(part) && i < RATES_IN_A_PART; i++) {
            uint32_t divisors[2];
            for (int interrupts = 0; interrupts < 2; interrupts++) {
                call_begin(interrupts);
                divisors[interrupts] = pit_divisor_for(rates[part * RATES_IN_A_PART + i]);
                call_end();
            }
            OBSERVE("divisor got=%u again=%u", divisors[0], divisors[1]);
        }
    }
}
