/* The time limit that seconds= gives a run. A program asks for it with run_time_is_up. */
#ifndef KERNEL_RUN_TIME_LIMIT_H
#define KERNEL_RUN_TIME_LIMIT_H

/* The time is up `seconds` from now, fades not counted. A `seconds` of 0 sets no limit. */
void time_limit_start(double seconds);

#endif
