/* Chooses the timer that gives the tick, and sets its rate. <timer18/clock.h> has tick_set_hz. */
#ifndef KERNEL_TIME_TICK_SOURCE_H
#define KERNEL_TIME_TICK_SOURCE_H

#include "drivers/timer.h"

#include <timer18/irq.h>

#define TICK_LOWEST_HZ  ((double)18.19999) /* 18.2, however a float or the FPU rounds it */
#define TICK_HIGHEST_HZ 20000

/* Starts the tick at about 1000 Hz, on `wanted`. If `wanted` is NULL or does not work, the best
 * timer that works is used. Each timer has 0.1 s to prove that its interrupts arrive, so interrupts
 * are on for that time. Returns false if no timer works. */
bool tick_start(const struct timer *wanted);

/* The clock's counter may be part of a timer chip, as in the PIT. A program may have written to
 * that chip, so this function programs the chip again. Call with interrupts off. */
void tick_reload_clocks_timer(void);

/* Call with interrupts off, and call tick_start soon after. */
void tick_stop(void);

/* Returns how long one tick takes, from the interrupt to the return, as tick_start measured it. */
uint32_t tick_cost_ns(void);

/* Returns how long it takes to read a port and to write it, as tick_start measured it. */
uint32_t tick_port_access_ns(void);

/* Like tick_set_hz, but `hz` must be in range, and no `tick` record is written. */
double tick_set_rate(double hz);

/* Returns the rate that tick_set_rate was last asked for. */
double tick_wanted_hz(void);

/* A new rate may have to wait. While this is set, call tick_try_new_rate after each interrupt. */
extern bool tick_has_new_rate;
void tick_try_new_rate(void);

/* Sends the tick's interrupts to `handler`, which must call tick_interrupt. */
void tick_set_handler(irq_handler *handler);

#endif
