/* Do all the CPUs' TSCs show the same time? An OS that moves a program from one CPU to another
 * needs them to. Each CPU is visited twice, some seconds apart, which also shows any drift. */
#ifndef KERNEL_SELFTEST_CPUS_H
#define KERNEL_SELFTEST_CPUS_H

#include "kernel/selftest/check.h"

/* Lists the CPUs, the boot CPU first, and returns their number. That is 0 if they cannot be
 * compared, which takes a TSC, a local APIC and ACPI's list. With cpus=off it is at most 1. */
int cpus_start(void);

/* Measures one CPU of that list, other than the boot CPU. A silent CPU is not tried again. */
void cpus_visit(int index);

/* Writes a record for each CPU, and judges them all. */
struct check cpus_conclude(void);

/* A CPU's TSC is `ns` away from the boot CPU's, give or take `error_ns`. */
struct cpu_offset {
    double ns, error_ns;
};

/* Returns the offset of the CPU that may be farthest off. `ns` is negative if there is no other CPU
 * in the list. */
struct cpu_offset cpus_worst_offset(void);

/* Of all the CPUs, the value of IA32_TSC_ADJUST that is farthest from 0. */
int64_t cpus_worst_adjust(void);

#endif
