/* Keeps a share of the CPU for the main program, however much its handlers ask for. The handlers
 * run in stretches of calls. Each stretch is measured as a whole, and then the handlers owe the
 * main program a fifteenth of that time. If they owe too much, they rest until it is paid.
 *
 * Call these functions with interrupts off. */
#ifndef KERNEL_TIME_SHARE_H
#define KERNEL_TIME_SHARE_H

#include <stdbool.h>
#include <stdint.h>

/* No handler may be called before this time. */
uint64_t share_rest_end_ns(void);

/* Returns whether the handlers may be called now. This function may start a new rest. */
bool share_allows_calls(uint64_t now_ns);

/* Call before an interrupt calls its first handler, with the time at which that interrupt came. */
void share_begin_calls(uint64_t interrupt_ns);

/* Returns the time that was last given to share_begin_calls. */
uint64_t share_calls_began_ns(void);

/* Call after each call. Returns false if the handlers must now rest. */
bool share_end_call(uint64_t now_ns);

/* The kernel has just used `ns`, so the main program did not get it. A rest gets longer. */
void share_add_kernels_time(uint64_t ns);

/* The main program sleeps until `deadline`. Right after that time the stretches are kept short.
 * The sleeper clears the flag when it has finished. */
void share_expect_sleeper(uint64_t deadline);
extern volatile bool share_has_sleeper;

/* Forgets what the handlers owe. Call when the program ends. */
void share_forget(void);

#endif
