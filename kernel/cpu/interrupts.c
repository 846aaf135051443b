/* Every interrupt comes here from stubs.asm, and goes on to its handler. */
#include "kernel/cpu/interrupts.h"

#include "drivers/cpu.h"
#include "drivers/lapic.h"
#include "drivers/pic.h"
#include "drivers/pit.h"
#include "drivers/x86.h"
#include "kernel/cpu/descriptors.h"
#include "kernel/cpu/paging.h"
#include "kernel/cpu/program_call.h"
#include "kernel/lib/numbers.h"

static void do_nothing(void)
{
}

struct deferred deferred;
uint32_t interrupts_taken;
static void (*deferred_work)(void) = do_nothing;
static exception_handler *handle_exception;
static irq_handler *kernel_handlers[INTERRUPT_VECTORS];
static irq_handler *program_handlers[PIC_LINES];
static volatile uint32_t nmis;
static const struct interrupt_frame *latest_frame;

static bool is_pic_line(int line)
{
    return line >= 0 && line < PIC_LINES;
}

static void handle_cpu_vector(const struct interrupt_frame *frame)
{
    if (frame->vector == NMI_VECTOR)
        nmis++; /* An NMI can come while interrupts are off, so nothing more is safe here. */
    else if (frame->vector != PAGE_FAULT_VECTOR || !paging_mend_fault())
        handle_exception(frame);
}

/* Handles a device's interrupt for which the kernel has no handler. */
static void handle_other_device(int vector)
{
    int line = vector - PIC_FIRST_VECTOR;
    if (is_pic_line(line) && !pic_dismiss_spurious(line)) {
        pic_acknowledge(line);
        interrupts_run_program_handler(line);
    } else if (!is_pic_line(line) && vector != LAPIC_SPURIOUS_VECTOR) {
        lapic_acknowledge(); /* It comes from something that the firmware left running. */
    }
}

inline void interrupts_finish(void)
{
    if (deferred.is_waiting)
        deferred_work();
    if (program_pending_exit)
        program_finish_exit();
}

void interrupt_dispatch(const struct interrupt_frame *frame)
{
    if (frame->vector < EXCEPTION_VECTORS) {
        handle_cpu_vector(frame);
        return;
    }
    latest_frame = frame;
    interrupts_taken++;
    if (kernel_handlers[frame->vector])
        kernel_handlers[frame->vector]();
    else
        handle_other_device((int)frame->vector);
    interrupts_finish();
}

/* A CPU takes no interrupt in the one instruction after sti. DOSBox needs a few more. */
void interrupts_let_in(void)
{
    interrupts_on();
    for (volatile int i = 0; i < 2; i++) {
    }
    interrupts_off();
}

void interrupts_stand_in(uint64_t now_ns)
{
    interrupts_defer(now_ns, (uint32_t)MIN(now_ns - deferred.since_ns, LONGEST_TIMER_WAIT_NS));
    interrupts_finish();
    interrupts_let_in();
}

void interrupts_set_deferred_work(void (*work)(void))
{
    deferred_work = work;
}

void interrupts_start(exception_handler *on_exception)
{
    handle_exception = on_exception;
    idt_load();
    pic_start();
    if (cpu_features()->apic)
        lapic_start();
}

const struct interrupt_frame *interrupts_latest_frame(void)
{
    return latest_frame;
}

uint32_t interrupts_nmi_count(void)
{
    return nmis;
}

void interrupts_set_handler(int vector, irq_handler *handler)
{
    kernel_handlers[vector] = handler;
}

/* ---- The program's own handlers ---- */

static void call_handler(void *handler)
{
    (*(irq_handler **)handler)();
}

bool interrupts_has_program_handler(int line)
{
    return program_handlers[line] != NULL;
}

void interrupts_run_program_handler(int line)
{
    if (program_handlers[line])
        program_call(call_handler, (void *)&program_handlers[line]);
}

bool irq_install(int line, irq_handler *handler)
{
    if (!is_pic_line(line) || line == PIC_CASCADE_LINE)
        return false;
    uint32_t flags = interrupts_off();
    program_handlers[line] = handler;
    deferred.has_irq0_handler = program_handlers[PIT_IRQ] != NULL;
    if (line == PIT_IRQ)
        deferred.irq0_calls = 0;
    interrupts_restore(flags);
    if (!kernel_handlers[PIC_FIRST_VECTOR + line]) /* The kernel's own lines stay as they are. */
        pic_enable(line, handler != NULL);
    return true;
}

void interrupts_forget_program(void)
{
    for (int line = 0; line < PIC_LINES; line++)
        irq_install(line, NULL);
}

bool irq_hold(void)
{
    return interrupts_off() & EFLAGS_INTERRUPTS_ON;
}

void irq_release(bool was_on)
{
    if (was_on)
        interrupts_on();
}
