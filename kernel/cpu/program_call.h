/* How an interrupt handler calls a function of the program: a callback, or an IRQ handler.
 *
 * With a C library, such a function may call exit, and then it never returns. The kernel's handler
 * must still finish its work, such as the EOI. So the program ends in two steps. First only the
 * program's function is abandoned. Then, as the last step of the interrupt, the program exits. */
#ifndef KERNEL_CPU_PROGRAM_CALL_H
#define KERNEL_CPU_PROGRAM_CALL_H

#include <stdbool.h>

/* On a 486 the clock loses time unless the tick comes, however long the program's function takes.
 * After a call with true, each function runs with interrupts on, and with all lines masked but
 * IRQ0. `program_has_tick_let_in` is set meanwhile. */
void program_calls_let_tick_in(bool is_needed);
extern bool program_has_tick_let_in;

/* Call in each interrupt that comes while `program_has_tick_let_in` is set. Returns whether the
 * program's function is really still running. */
bool program_call_is_interrupted(void);

/* Calls the function, and saves the FPU's state around the call. Call with interrupts off. */
void program_call(void (*function)(void *context), void *context);

/* Makes the program_call in progress return at once, and sets program_pending_exit. Returns only
 * if no program_call is in progress. */
void program_call_abandon(void (*exit_function)(void));

/* While this is not NULL, the interrupt must end with a call of program_finish_exit. */
extern void (*program_pending_exit)(void);

/* Calls the exit function, with interrupts still off. The interrupted code never continues. */
void program_finish_exit(void);

#endif
