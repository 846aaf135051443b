/* Gives up a chip, and says so in the report. */
#ifndef KERNEL_TIME_FAULTS_H
#define KERNEL_TIME_FAULTS_H

#include <stdint.h>

/* `fault` is the chip's own field of that name. A chip keeps its first fault. */
void fault_record(const char *chip, const char **fault, const char *reason);

/* Returns the time of the last interrupt before that fault was recorded, or 0 if it was not. */
uint64_t fault_time_ns(const char *const *fault);

/* Returns the faults so far, as in "pit has stopped; rtc has a wrong rate", or "". */
const char *faults_so_far(void);
int faults_count(void);

#endif
