#include "labs/addons/user.h"

enum ring { RING0, RING1, RING2, RING3 };
enum seg_type { SEG_DATA = 0x2, SEG_TSS = 0x9, SEG_CODE = 0xA };

struct gdt_entry {
    unsigned limit_low : 16;
    unsigned base_low : 24;
    enum seg_type type : 4;
    unsigned code_data : 1;
    enum ring dpl : 2;
    unsigned present : 1;
    unsigned limit_high : 4;
    unsigned available : 1;
    unsigned long_mode : 1;
    unsigned big : 1;
    unsigned gran : 1;
    unsigned base_high : 8;
} __attribute__((packed));
_Static_assert(sizeof(struct gdt_entry) == 8, "a descriptor has 8 bytes");

struct gdt_ptr { uint16_t limit; uint32_t base; } __attribute__((packed));

struct idt_gate {
    uint16_t offset_low, selector;
    uint8_t zero;
    uint8_t type : 5, dpl : 2, present : 1;
    uint16_t offset_high;
} __attribute__((packed));

static struct gdt_entry gdt[6] __attribute__((aligned(8)));
static volatile struct tss tss;
static const system_call *table;
static uint32_t table_size;

extern void enter_ring_3(void (*program)(void), void *user_stack_top) __attribute__((noreturn));

static void set(int i, uint32_t base, uint32_t limit, enum seg_type type, enum ring dpl)
{
    struct gdt_entry *e = &gdt[i];
    e->limit_low = limit & 0xFFFF;
    e->base_low = base & 0xFFFFFF;
    e->type = type;
    e->code_data = type != SEG_TSS;
    e->dpl = dpl;
    e->present = 1;
    e->limit_high = limit >> 16;
    e->big = e->gran = type != SEG_TSS;
    e->base_high = base >> 24;
}

void user_start(uint8_t vector, const system_call *calls, uint32_t count)
{
    set(1, 0, 0xFFFFF, SEG_CODE, RING0);
    set(2, 0, 0xFFFFF, SEG_DATA, RING0);
    set(3, 0, 0xFFFFF, SEG_CODE, RING3);
    set(4, 0, 0xFFFFF, SEG_DATA, RING3);
    set(5, (uint32_t)&tss, sizeof tss - 1, SEG_TSS, RING0);
    tss.ss0 = DATA_SELECTOR;
    tss.io_map = sizeof tss;
    struct gdt_ptr p = { sizeof gdt - 1, (uint32_t)gdt };
    __asm__ volatile("lgdt %0" :: "m"(p) : "memory");
    __asm__ volatile("ltr %%ax" :: "a"(TSS_SELECTOR));
    ((volatile struct idt_gate *)idt_gate_bytes(vector))->dpl = RING3;
    table = calls;
    table_size = count;
}

void user_enter(void (*program)(void), void *user_stack_top, void *kernel_stack_top)
{
    __asm__ volatile("cli");
    tss.esp0 = (uint32_t)kernel_stack_top;
    __asm__ volatile("mov %w0, %%ds\n\tmov %w0, %%es\n\tpushl %0\n\tpushl %1\n\tpushl $0x202\n\tpushl %2\n\tpushl %3\n\tiretl"
        :: "r"(USER_DATA_SELECTOR), "r"(user_stack_top), "i"(USER_CODE_SELECTOR), "r"(program) : "memory");
    __builtin_unreachable();
}

void user_system_call(struct frame *frame)
{
    if (frame->eax >= table_size) frame->eax = NO_SUCH_CALL;
    else frame->eax = table[frame->eax](frame->ebx, frame->ecx);
}

void user_fault(struct frame *frame)
{
    switch ((enum ring)(frame->cs & 3)) {
    case RING3: program_stop(frame);
    default: panic("kernel fault");
    }
}

void user_tick(struct frame *frame)
{
    uint32_t mine = tss.esp0;
    thread_tick(frame);
    tss.esp0 = mine;
}
