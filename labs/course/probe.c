/* What the probes of the tiny kernel's labs share. */
#include "labs/course/probe.h"

#include "labs/addons/lapic.h"

#define LAPIC_LINT0    0x350
#define LINT_FROM_8259 0x700

#define HLT_OPCODE        0xF4
#define CR0_TASK_SWITCHED 0x08 /* While it is set, floating point raises exception 7. */

#define PORT_PIT_CHANNEL_0 0x40
#define PORT_PIT_COMMAND   0x43
#define PIT_COUNT_ONCE     0x30

#define PORT_COM2_INTERRUPTS 0x2F9
#define COM2_WHEN_IDLE       0x02

#define PORT_RTC_INDEX 0x70
#define PORT_RTC_DATA  0x71
#define RTC_CONTROL    0x0B
#define RTC_CAUSE      0x0C
#define RTC_24_HOURS   0x02
#define RTC_PERIODIC   0x40

static bool handlers_may_sti;

void kernel_main(void)
{
    lapic_write(LAPIC_LINT0, LINT_FROM_8259); /* A BIOS does this, and a small firmware may not. */
    serial_start();
    guards_start();
    OBSERVE("booted");
    probe_main();
    probe_end();
}

void probe_end(void)
{
    for (;;)
        __asm__ volatile("cli; hlt");
}

void probe_begin_record(void)
{
    bool on = probe_interrupts_off();
    guards_check();
    print("\n%s@%llu %u ", SEAL, rdtsc(), on);
}

/* The linker's --wrap option sends the stub's call of interrupt_dispatch here. */
void watch_dispatch(struct frame *frame) __asm__("__wrap_interrupt_dispatch");
void real_dispatch(struct frame *frame) __asm__("__real_interrupt_dispatch");

void watch_dispatch(struct frame *frame)
{
    probe_sees(frame);
    probe_forbid_floating_point(true);
    real_dispatch(frame);
    if (probe_interrupts_off() && !handlers_may_sti)
        print("\nbroke rule=left_on\n");
    probe_forbid_floating_point(false);
}

void probe_allow_sti_in_handlers(void)
{
    handlers_may_sti = true;
}

bool probe_was_halted(const struct frame *frame)
{
    return ((const uint8_t *)frame->eip)[-1] == HLT_OPCODE;
}

void probe_forbid_floating_point(bool forbidden)
{
    uint32_t cr0;
    __asm__ volatile("clts; movl %%cr0, %0" : "=r"(cr0) : : "memory");
    if (forbidden)
        __asm__ volatile("movl %0, %%cr0" : : "r"(cr0 | CR0_TASK_SWITCHED) : "memory");
}

/* An answer is compiled with -fsanitize=bounds, so it calls this before it uses a bad index. */
void report_bad_index(void *array, uint32_t index) __asm__("__ubsan_handle_out_of_bounds_abort");

void report_bad_index(void *array, uint32_t index)
{
    (void)array;
    probe_interrupts_off();
    print("\noverrun index=%u eip=0x%x\n", index, (uint32_t)__builtin_return_address(0) - 1);
    for (;;)
        __asm__ volatile("hlt");
}

__attribute__((weak)) void probe_sees(struct frame *frame)
{
    (void)frame;
}

bool probe_interrupts_off(void)
{
    uint32_t eflags;
    __asm__ volatile("pushfl; popl %0; cli" : "=r"(eflags) : : "memory");
    return eflags & EFLAGS_INTERRUPTS_ON;
}

void probe_wait(const volatile uint32_t *count, uint32_t wanted, uint64_t cycles)
{
    interrupts_on();
    for (uint64_t end = rdtsc() + cycles; *count < wanted && rdtsc() < end;) {
    }
    probe_interrupts_off();
}

void probe_tick_after(uint32_t clocks)
{
    out8(PORT_PIT_COMMAND, PIT_COUNT_ONCE);
    out8(PORT_PIT_CHANNEL_0, clocks & 0xFF);
    out8(PORT_PIT_CHANNEL_0, clocks >> 8);
}

void probe_set_irq7(bool raised)
{
    out8(PORT_COM2_INTERRUPTS, raised ? COM2_WHEN_IDLE : 0);
}

void probe_set_irq8(bool running)
{
    out8(PORT_RTC_INDEX, RTC_CONTROL);
    out8(PORT_RTC_DATA, RTC_24_HOURS | (running ? RTC_PERIODIC : 0));
    out8(PORT_RTC_INDEX, RTC_CAUSE);
    in8(PORT_RTC_DATA);
}
