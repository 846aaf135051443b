/* A timer is a chip that interrupts after a chosen number of counts of its input clock. Each driver
 * describes its timer here, so the kernel need not know the chip. */
#ifndef DRIVERS_TIMER_H
#define DRIVERS_TIMER_H

#include "drivers/counter.h"

#include <stdbool.h>
#include <stdint.h>

/* Call these functions with interrupts off. */
struct timer {
    const char *name;
    double hz; /* of the input clock; 0 if this PC has no such timer */

    /* Why the timer is not used although the PC has it, in at most 25 letters. Usually NULL. */
    const char *fault;

    /* A fault that the timer seemed to have, but that stalls kept the kernel from proving. */
    const char *doubt;

    bool has_ticked; /* The kernel has seen its interrupts arrive. */

    const struct counter *counter; /* the counter that has the same crystal, or NULL */

    int quality; /* The kernel uses the working timer with the highest quality. */

    /* A periodic timer raises IRQ0 again and again. A one-shot timer interrupts once for each
     * start, at its own `vector`, and the kernel measures its `hz`. */
    bool is_periodic;
    int vector;

    bool takes_irq8; /* While this timer runs, the RTC's interrupt is cut off. */

    /* Looks for a periodic timer, and sets `hz`. May be NULL if the chip's counter does that. */
    void (*detect)(void);

    bool (*start)(uint32_t counts); /* Returns false if the chip is absent or would not start. */
    void (*stop)(void);
    uint32_t (*read_phase)(void); /* Returns the counts since the current period began. */

    /* Optional. The IRQ0 handler calls this first, and ignores the interrupt if it gets false. */
    bool (*accept)(void);

    /* Sends the EOI (end of interrupt). Without it, no further interrupt comes. */
    void (*acknowledge)(void);
};

#endif
