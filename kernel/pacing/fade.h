/* The kernel's side of fades. */
#ifndef KERNEL_PACING_FADE_H
#define KERNEL_PACING_FADE_H

#include <stdint.h>

/* Fades out the text screen, if the display is a VGA. Needs the tick. */
void fade_out_text_screen(void);

/* Returns clock_ns, less the time of all fades since fades_forget. So this time stands still
 * during a fade. A callback may call it. */
uint64_t time_outside_fades_ns(void);

/* Also forgets an unfinished fade, which a program leaves behind if it exits from a callback. */
void fades_forget(void);

#endif
