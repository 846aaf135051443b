/* Gives up a chip, and says so in the report. */
#ifndef KERNEL_REPORT_FAULTS_H
#define KERNEL_REPORT_FAULTS_H

/* `fault` is the chip's own field of that name. A chip keeps its first fault. */
void fault_record(const char *chip, const char **fault, const char *reason);

/* Returns the faults so far, as in "pit has stopped; rtc has a wrong rate", or "". */
const char *faults_so_far(void);
int faults_count(void);

#endif
