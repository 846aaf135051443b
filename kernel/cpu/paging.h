/* Paging leaves all memory where it is, and has two purposes. It leaves a gap below the stack, so
 * that an overflow is caught. It also maps devices, which can lie above 4 GiB, to addresses below
 * 4 GiB. Such a mapping is called a window. */
#ifndef KERNEL_CPU_PAGING_H
#define KERNEL_CPU_PAGING_H

#include "boot/boot_info.h"

/* Call once the IDT is loaded. */
void paging_start(const struct boot_info *boot);

/* Call for a page fault. Returns true if the instruction can now be tried again. */
bool paging_mend_fault(void);

/* Whether the last page fault was in the gap below the stack. */
bool paging_hit_stack_guard(void);

/* Each of these returns where the device can be reached, or NULL if this CPU cannot reach it.
 * A window hides some memory above 1 GiB, though never the boot module. */

/* Firmware often leaves a framebuffer uncached, which makes drawing tens of times slower than
 * write-combining does. */
uint8_t *paging_map_framebuffer(const struct boot_info *boot);

/* Uncached. Safe in a handler. */
volatile void *paging_map_registers(uint64_t address, uint32_t size);

#endif
