/* Sends each interrupt to its handler. */
#ifndef KERNEL_CPU_INTERRUPTS_H
#define KERNEL_CPU_INTERRUPTS_H

#include <stdint.h>
#include <timer18/irq.h>

#define EXCEPTION_VECTORS   32 /* vectors 0-31 are the CPU's own */
#define NMI_VECTOR          2
#define DOUBLE_FAULT_VECTOR 8
#define PAGE_FAULT_VECTOR   14

/* The stack as interrupt_entry leaves it, lowest address first. */
struct interrupt_frame {
    uint32_t edi, esi, ebp, handler_esp, ebx, edx, ecx, eax; /* from pushad */
    uint32_t vector, error_code;                             /* from the stub */
    uint32_t eip, cs, eflags;                                /* from the CPU */
};

/* What the CPU and the stub push: this much lies between handler_esp and the interrupted stack. */
#define INTERRUPT_PUSHED_BYTES 20

typedef void exception_handler(const struct interrupt_frame *frame);

/* Loads the IDT and readies the interrupt controllers, with every device masked. */
void interrupts_start(exception_handler *on_exception);

/* Sets the kernel's handler for a device's vector. The caller then unmasks the device's line. The
 * handler sends its own EOI, and must not use floating point. */
void interrupts_set_handler(int vector, irq_handler *handler);

/* Runs the program's handler for that line, if the program has one. A kernel's handler for a line
 * of the 8259s calls this after its EOI. */
void interrupts_run_program_handler(int line);
bool interrupts_has_program_handler(int line);

/* ---- Deferred work ----
 * The tick's handler only counts, and sends the EOI. Whatever else has fallen due is "deferred": it
 * is done after the handler, as the last step of the interrupt. */

/* No timer waits longer than this between two interrupts. It is the RTC's period at 16 Hz. */
#define LONGEST_TIMER_WAIT_NS 62500000

extern struct deferred {
    bool is_waiting;
    bool is_held;        /* While this is set, only the kernel's alarms are served. */
    uint64_t since_ns;   /* the clock's time at the latest interrupt of a timer */
    uint32_t waited_ns;  /* The timers' own waits, added up. This does not depend on the clock. */
    uint32_t irq0_calls; /* The program's IRQ0 handler is owed this many calls. */
    bool has_irq0_handler;
} deferred;

/* Each timer's handler calls this. `waited_ns` is how long that timer was set to wait. */
static inline void interrupts_defer(uint64_t now_ns, uint32_t waited_ns)
{
    deferred.is_waiting = true;
    deferred.since_ns = now_ns;
    deferred.waited_ns += waited_ns;
}

/* Names the function that does the deferred work. It is called with interrupts off, and clears
 * `is_waiting`. */
void interrupts_set_deferred_work(void (*work)(void));

/* The last step of every interrupt: the deferred work, and then a program's exit, if a handler has
 * asked for that. Call with interrupts off. */
void interrupts_finish(void);

/* Turns interrupts on for a moment. Call with interrupts off. */
void interrupts_let_in(void);

/* Does the deferred work of a timer's interrupt, for code that waits and cannot count on an
 * interrupt. Then lets interrupts in. Call with interrupts off, in code that has turned them off
 * itself. */
void interrupts_stand_in(uint64_t now_ns);

/* ---- For the report and for errors ---- */

/* Where the latest device's interrupt saved its registers, which is valid while its handler runs.
 */
const struct interrupt_frame *interrupts_latest_frame(void);

extern uint32_t interrupts_taken; /* from all devices */

/* How many non-maskable interrupts have come. Hardware errors and watchdogs raise them. */
uint32_t interrupts_nmi_count(void);

/* Removes every handler that irq_install added. */
void interrupts_forget_program(void);

/* Called from stubs.asm. */
void interrupt_dispatch(const struct interrupt_frame *frame);

#endif
