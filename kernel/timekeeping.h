/* Starts the kernel's time. kernel_main and the tests' simulated PC both boot through here. */
#ifndef KERNEL_TIMEKEEPING_H
#define KERNEL_TIMEKEEPING_H

#include <stdint.h>

/* Needs the IDT, the FPU, ACPI's tables and the options. The clock's zero is the moment at which
 * the TSC read `entry_tsc`. Turns interrupts on, or panics if this PC cannot keep time. */
void timekeeping_start(uint64_t entry_tsc);

#endif
