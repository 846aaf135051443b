/* Lab idt: fills the table, then sends interrupts and faults through it with known registers. */
#include "labs/course/probe_call.h"

enum { VECTOR, SPARE_VECTOR, SPARE_ADDRESS, IRQ0_VECTOR };

#define VECTOR_BREAKPOINT         3
#define VECTOR_GENERAL_PROTECTION 13
#define EFLAGS_CARRY              0x01

/* probe_registers.asm */
void probe_run(void (*code)(void));
void probe_raise(void), probe_raised(void), probe_byte_division(void), probe_word_division(void);
void probe_bad_selector(void), probe_resume_1(void), probe_resume_2(void);
extern uint8_t probe_raised_vector;
void probe_landed(struct frame registers);

static bool show_next_frame;

static void show(const char *record, const struct frame *f, uint32_t direction)
{
    OBSERVE("%s eax=%u ecx=%u edx=%u ebx=%u ebp=%u esi=%u edi=%u vector=%u error_code=%u eip=%u "
            "cs=%u eflags=%u direction=%u",
            record, f->eax, f->ecx, f->edx, f->ebx, f->ebp, f->esi, f->edi, f->vector,
            f->error_code, f->eip, f->cs, f->eflags, direction);
}

void probe_sees(struct frame *frame)
{
    uint32_t eflags;
    __asm__ volatile("pushfl; popl %0; cld" : "=r"(eflags)); /* `show` needs the cld. */
    if (show_next_frame)
        show("frame", frame, eflags >> 10 & 1);
    show_next_frame = false;
}

/* Here `vector` tells where the program came out, and `error_code` how far ESP had moved. */
void probe_landed(struct frame registers)
{
    probe_interrupts_off();
    show("landed", &registers, 0);
}

static void change_registers(struct frame *frame)
{
    frame->eax = ~frame->eax;
    frame->ecx = ~frame->ecx;
    frame->edx = ~frame->edx;
    frame->ebx = ~frame->ebx;
    frame->ebp = ~frame->ebp;
    frame->esi = ~frame->esi;
    frame->edi = ~frame->edi;
    frame->eflags ^= EFLAGS_CARRY;
}

static void skip_the_fault(struct frame *frame)
{
    change_registers(frame);
    frame->eip = (uint32_t)probe_raised;
}

static void do_nothing(struct frame *frame)
{
    (void)frame;
}

/* An exception comes inside this handler, and a tick is waiting when the handler returns. */
static void disturb(struct frame *frame)
{
    __asm__ volatile("int $3" : : : "memory");
    call_begin(false);
    change_registers(frame);
}

static void try_disturbed_stub(void)
{
    interrupt_set_handler(VECTOR_BREAKPOINT, do_nothing);
    interrupt_set_handler(SETUP[VECTOR], disturb);
    uint32_t before = pit_ticks;
    probe_run(probe_raise);
    OBSERVE("held ticks=%u", pit_ticks - before);
    interrupts_on();
    probe_run(probe_raise);
}

/* The second division is set up and made with interrupts on. */
static void try_divisions(void)
{
    void (*divisions[])(void) = {probe_byte_division, probe_word_division, probe_byte_division};
    for (int i = 0; i < 3; i++) {
        call_begin(i == 1);
        idt_set_gate(0, interrupt_stubs[0]);
        if (i < 2)
            catch_divide_errors(i == 0 ? probe_resume_1 : probe_resume_2);
        call_end();
        OBSERVE("dividing at=%u", (uint32_t)divisions[i]);
        if (i == 1)
            interrupts_on();
        probe_run(divisions[i]);
    }
}

void probe_main(void)
{
    static const uint16_t no_table[3] = {1, 0, 0}; /* The judge sees if lidt has replaced this. */
    __asm__ volatile("lidt (%0)" : : "r"(no_table) : "memory");
    interrupts_start();
    idt_set_gate(SETUP[SPARE_VECTOR], (void (*)(void))SETUP[SPARE_ADDRESS]);
    OBSERVE("loaded stubs=%u raised=%u faults=%u", (uint32_t)interrupt_stubs,
            (uint32_t)probe_raised, (uint32_t)probe_bad_selector);

    interrupt_set_handler(SETUP[VECTOR], change_registers);
    probe_raised_vector = SETUP[VECTOR];
    show_next_frame = true;
    probe_run(probe_raise);

    interrupt_set_handler(VECTOR_GENERAL_PROTECTION, skip_the_fault);
    show_next_frame = true;
    probe_run(probe_bad_selector);
    interrupt_set_handler(VECTOR_GENERAL_PROTECTION, 0);

    interrupt_set_handler(SETUP[IRQ0_VECTOR], pit_interrupt);
    pic_start(SETUP[IRQ0_VECTOR], SETUP[IRQ0_VECTOR] + 8);
    pit_start(1193);
    probe_wait(&pit_ticks, 20, 30 * CYCLES_PER_MS);
    OBSERVE("ticks count=%u", pit_ticks);
    probe_tick_after(1); /* After this the PIT is silent. */

    try_disturbed_stub();
    try_divisions();
}
