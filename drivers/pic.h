/* The two 8259 interrupt controllers: lines 0-7 on the master, 8-15 on the slave behind line 2.
 * Datasheet: Intel 8259A Programmable Interrupt Controller. */
#ifndef DRIVERS_PIC_H
#define DRIVERS_PIC_H

#include <stdbool.h>
#include <stdint.h>

#define PIC_LINES        16
#define PIC_CASCADE_LINE 2
#define PIC_FIRST_VECTOR 32 /* the BIOS uses 8, which in protected mode is a double fault */

/* Moves the lines to PIC_FIRST_VECTOR and up, with every device masked, whatever the firmware left.
 */
void pic_start(void);

/* Unmasks or masks a line. Returns whether it was unmasked before. */
bool pic_enable(int line, bool enabled);

/* Whether the line is unmasked. A line of the slave also needs the master's line 2. */
bool pic_is_enabled(int line);

/* Masks some of the master's lines for a while, until the next call. Their requests wait meanwhile.
 * The slave's lines pass through line 2. Call with interrupts off. */
enum { PIC_NO_LINES = 0, PIC_ALL_BUT_IRQ0 = 0xFE, PIC_ALL_LINES = 0xFF };
void pic_hold(uint8_t lines);

/* Whether a request is waiting on that line. Call with interrupts off. */
bool pic_is_pending(int line);

/* End of interrupt. Until it is sent, this line and all of lower priority stay silent. */
void pic_acknowledge(int line);
void pic_acknowledge_irq0(void);

/* Reads the TSC, but only after an earlier read of a device has finished. A CPU may run a plain
 * rdtsc before that. It does wait for a port write, so this function first sends the 8259 a command
 * that changes nothing. The instruction lfence would also do, but old CPUs do not have it. */
uint64_t rdtsc_after_read(void);

/* A request that vanishes before the CPU takes it arrives as line 7 or 15. If this is one, does
 * what it needs and returns true. */
bool pic_dismiss_spurious(int line);

#endif
