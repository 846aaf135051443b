/* Interrupt handlers of your own, and the ports to drive a device with. */
#ifndef TIMER18_IRQ_H
#define TIMER18_IRQ_H

#include <stdbool.h>
#include <stdint.h>

typedef void irq_handler(void);

/* Calls `handler` on each interrupt of that line, from 0 to 15. NULL removes the handler. The
 * handler runs with interrupts off (but for the kernel's own tick, on a PC with no TSC), and the
 * kernel sends the EOI. A variable that the handler shares must be volatile.
 *
 * The kernel also uses lines 0, 1 and 4, and there its own handler runs first. A handler on line 0
 * shares the callbacks' time: see <timer18/timer.h>. A handler on line 8 borrows the RTC from the
 * kernel. Returns false for a line out of range, and for line 2, which joins the two 8259s. */
bool irq_install(int line, irq_handler *handler);

/* Put these two calls around code that shares data with a handler:
 * bool was_on = irq_hold(); ... irq_release(was_on); */
bool irq_hold(void);
void irq_release(bool was_on);

uint8_t port_read(uint16_t port);
void port_write(uint16_t port, uint8_t value);

#endif
