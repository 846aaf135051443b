/* The kernel's side of <timer18/timer.h>. Call these functions with interrupts off. */
#ifndef KERNEL_TIME_CALLBACKS_H
#define KERNEL_TIME_CALLBACKS_H

#include "kernel/cpu/interrupts.h"

#include <timer18/timer.h>

extern bool callbacks_alarm_has_rung;

static inline bool callbacks_may_be_due(void)
{
    return callbacks_alarm_has_rung || deferred.irq0_calls;
}

/* Calls the callbacks that are due, and the program's IRQ0 handler, as far as their share of the
 * CPU allows. This is deferred work. Interrupts are on for a moment between two calls. */
void callbacks_serve(void);

/* Whether calls that are due have had to wait for the main program. */
bool callbacks_are_behind(void);

/* Cancels every callback. Call when the program ends; interrupts may be on. */
void timer_cancel_all(void);

#endif
