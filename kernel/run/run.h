/* One run of the program, from a black screen to the closing summary. */
#ifndef KERNEL_RUN_RUN_H
#define KERNEL_RUN_RUN_H

#include <timer18/run.h>

/* Calls app_main, and returns its result. The display must already be in graphics mode. */
int run_program(void);

/* Makes this run end on the program's own picture, in place of the summary. `update` is then called
 * some 20 times a second, with a key or KEY_NONE, to redraw the canvas. Enter and B work as ever.
 */
void run_keep_picture(void (*update)(int key));

/* Makes the summary of this run call `print` in place of the figures on its frames. `print` writes
 * with console_print. NULL brings the figures back. */
void run_replace_figures(void (*print)(void));

/* Reports the run that ended with `result`, and shows its summary. Returns when the user asks for
 * another. */
void run_close(int result);

#endif
