/* Puts the tick and the alarms on the best timers. If a chip fails later, the same steps start the
 * time again on the chips that are left. If none is left, the run ends with an error. */
#ifndef KERNEL_RUN_TIME_CHIPS_H
#define KERNEL_RUN_TIME_CHIPS_H

/* Follows the options tick= and hz=. Needs the clock, and the handler of IRQ0. Call with interrupts
 * off; the function turns them on for a moment. */
void time_chips_start(void);

/* Makes a round of the watchdog, and mends what that finds. This is deferred work. */
void time_chips_watch(void);

#endif
