/* Descriptors as numbers, a map that forbids every port, and esp0 worked out from the frame. */
#include "labs/addons/user.h"

_Noreturn void drop(void (*program)(void), void *stack);
void load_tables(const void *gdt);

static uint64_t gdt[8] = {0, 0x00CF9A000000FFFF, 0x00CF92000000FFFF, 0x00CFFA000000FFFF,
                          0x00CFF2000000FFFF};
static struct {
    struct tss tss;
    uint8_t ports[8193];
} task;
static const system_call *first, *end;

void user_start(uint8_t vector, const system_call *calls, uint32_t count)
{
    uint32_t base = (uint32_t)&task, *words = (uint32_t *)gdt;
    first = calls;
    end = calls + count;
    for (int i = 0; i < 8193; i++)
        ((volatile uint8_t *)task.ports)[i] = 0xFF;
    task.tss.io_map = 104;
    task.tss.ss0 = 16;
    words[10] = base << 16 | (sizeof task - 1);
    words[11] = (base & 0xFF000000) | 0x8900 | (base >> 16 & 0xFF);
    load_tables(gdt);
    idt_gate_bytes(vector)[5] = 0xEE;
}

void user_enter(void (*program)(void), void *user_stack_top, void *kernel_stack_top)
{
    __asm__ volatile("cli" : : : "memory");
    task.tss.esp0 = (uint32_t)kernel_stack_top;
    drop(program, user_stack_top);
}

void user_system_call(struct frame *frame)
{
    if (frame->eax >= (uint32_t)(end - first))
        frame->eax = -1;
    else
        frame->eax = first[frame->eax](frame->ebx, frame->ecx);
}

void user_fault(struct frame *frame)
{
    if (frame->cs == CODE_SELECTOR)
        panic("A fault in the kernel.");
    program_stop(frame);
}

void user_tick(struct frame *frame)
{
    thread_tick(frame);
    if (frame->cs != CODE_SELECTOR)
        task.tss.esp0 = (uint32_t)(frame + 1) + 8;
}
