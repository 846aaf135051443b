/* Lab user: reports the CPU's tables, and then runs programs in ring 3 that behave well and badly.
 * Thread 0 runs one program after another. Threads 1 and 2 each run an endless loop in ring 3, and
 * thread 3 stays in ring 0. */
#include "labs/course/probe.h"
#include "labs/addons/user.h"

enum { IRQ0_VECTOR, CALL_VECTOR, CALLS, CLOCKS_PER_TICK };
enum part { SEGMENTS, TSS, GATE, RING_3, SYSTEM_CALLS, FAULTS, PREEMPTION, RACES };

#define VECTOR_INVALID_OPCODE 6
#define EXCEPTIONS            32
#define STACK_SIZE            4096
#define MOST_CALLS            300
#define TURNS                 16
#define KERNEL_THREAD         3

/* probe_programs.asm */
void probe_run(void (*program)(void), void *user_stack_top, void *kernel_stack_top);
void probe_run_in_ring_0(void (*code)(void));
_Noreturn void probe_leave(void);
void program_that_faults(void), program_that_calls(void), program_that_spins(void);
void program_with_cli(void), program_with_hlt(void), program_with_in(void), program_with_int(void);
extern uint8_t probe_call_vector, probe_forbidden_vector;
extern uint32_t probe_numbers[3];

/* When it leaves ring 3, the CPU pushes two more words before the usual three. */
struct user_frame {
    struct frame frame;
    uint32_t esp, ss;
};

static _Alignas(16) uint8_t user_stacks[MAX_THREADS][STACK_SIZE];
static _Alignas(16) uint8_t kernel_stacks[MAX_THREADS][STACK_SIZE];
static _Alignas(16) uint8_t first_stacks[MAX_THREADS][STACK_SIZE];
static uint32_t calls_made, decoy_called, turns, ticks, tick_eip;
static volatile uint32_t ticked;
static bool wrong_stack;

/* The exceptions that an instruction can cause in either ring. The judge has the same list. */
static const uint8_t exceptions[] = {0, 1, 3, 4, 5, 6, 7, 11, 12, 13, 14, 16, 17, 19};
static uint8_t pretended;

static uint32_t top_of(uint8_t stacks[][STACK_SIZE], uint32_t thread)
{
    return (uint32_t)stacks[thread] + STACK_SIZE;
}

/* Returns the thread whose stack has this top, or MAX_THREADS. */
static uint32_t owner_of(uint8_t stacks[][STACK_SIZE], uint32_t top)
{
    uint32_t thread = 0;
    while (thread < MAX_THREADS && top_of(stacks, thread) != top)
        thread++;
    return thread;
}

static uint32_t kernel_stack_of(const struct frame *frame)
{
    return owner_of(kernel_stacks, (uint32_t)frame + sizeof(struct user_frame));
}

static void run(void (*program)(void))
{
    probe_run(program, (void *)top_of(user_stacks, 0), (void *)top_of(kernel_stacks, 0));
}

static void show(const char *record, const struct frame *f)
{
    const struct user_frame *user = (const struct user_frame *)f;
    uint16_t ds, es;
    __asm__ volatile("movw %%ds, %0; movw %%es, %1" : "=r"(ds), "=r"(es));
    OBSERVE("%s vector=%u eip=%u cs=%u eflags=%u ss=%u ds=%u es=%u user_stack=%u kernel_stack=%u",
            record, f->vector, f->eip, f->cs, f->eflags, user->ss & 0xFFFF, ds, es,
            owner_of(user_stacks, user->esp), kernel_stack_of(f));
}

static void show_tables(void)
{
    uint16_t place[3], task;
    __asm__ volatile("sgdt %0; str %1" : "=m"(place), "=m"(task));
    OBSERVE("started gdt_limit=%u gdt=%u task=%u program=%u", place[0],
            place[1] | (uint32_t)place[2] << 16, task, (uint32_t)program_that_faults);
}

static void show_entry(struct frame *frame)
{
    show("entered", frame);
    probe_leave();
}

static uint32_t subtract(uint32_t first, uint32_t second)
{
    calls_made++;
    return first - second;
}

static uint32_t multiply(uint32_t first, uint32_t second)
{
    calls_made++;
    return first * second;
}

static uint32_t decoy(uint32_t first, uint32_t second)
{
    decoy_called = 1;
    return first + second;
}

/* The last call multiplies, and the others subtract. A decoy lies on each side of them. */
static const system_call *make_calls(void)
{
    static system_call table[1 + MOST_CALLS + 1] = {decoy};
    for (uint32_t i = 1; i < SETUP[CALLS]; i++)
        table[i] = subtract;
    table[SETUP[CALLS]] = multiply;
    table[SETUP[CALLS] + 1] = decoy;
    return table + 1;
}

static void show_result(struct frame *f)
{
    OBSERVE("called eax=%u ebx=%u ecx=%u edx=%u ebp=%u esi=%u edi=%u calls=%u decoy=%u", f->eax,
            f->ebx, f->ecx, f->edx, f->ebp, f->esi, f->edi, calls_made, decoy_called);
    probe_leave();
}

static void try_calls(void)
{
    uint32_t count = SETUP[CALLS];
    uint32_t numbers[] = {0, count - 1, count, UINT32_MAX, 0x10000, 0x40000000, 0x80000000};
    interrupt_set_handler(VECTOR_INVALID_OPCODE, show_result);
    for (uint32_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        probe_numbers[0] = numbers[i];
        probe_numbers[1] = 0x12345678 + i;
        probe_numbers[2] = 0x10003;
        calls_made = 0;
        OBSERVE("calling number=%u ebx=%u ecx=%u", numbers[i], probe_numbers[1], probe_numbers[2]);
        run(program_that_calls);
    }
}

void program_stop(const struct frame *frame)
{
    show("stopped", frame);
    probe_leave();
}

/* The linker's --wrap option sends each call of panic here. */
_Noreturn void watch_panic(const char *message) __asm__("__wrap_panic");

void watch_panic(const char *message)
{
    (void)message;
    OBSERVE("panicked");
    probe_leave();
}

static void watch_fault(struct frame *frame)
{
    user_fault(frame);
    OBSERVE("returned");
    probe_leave();
}

/* Most exceptions are hard to cause, so an invalid instruction's frame gets their vector. */
static void pretend_fault(struct frame *frame)
{
    frame->vector = pretended;
    watch_fault(frame);
}

static void fault_in_handler(struct frame *frame)
{
    (void)frame;
    program_that_faults();
}

static void try_faults(void)
{
    for (int vector = 0; vector < EXCEPTIONS; vector++)
        interrupt_set_handler(vector, watch_fault);
    probe_numbers[0] = 0x21; /* the master 8259's mask */
    probe_forbidden_vector = SETUP[IRQ0_VECTOR];
    run(program_with_cli);
    run(program_with_hlt);
    run(program_with_in);
    run(program_with_int);

    interrupt_set_handler(SETUP[CALL_VECTOR], fault_in_handler);
    run(program_that_calls);

    interrupt_set_handler(VECTOR_INVALID_OPCODE, pretend_fault);
    for (uint32_t i = 0; i < sizeof exceptions; i++) {
        pretended = exceptions[i];
        run(program_that_faults);
        probe_run_in_ring_0(program_that_faults);
    }
}

static void run_thread(void *argument)
{
    uint32_t thread = (uint32_t)argument;
    if (thread == KERNEL_THREAD)
        for (;;)
            __asm__ volatile("hlt");
    user_enter(program_that_spins, (void *)top_of(user_stacks, thread),
               (void *)top_of(kernel_stacks, thread));
}

/* This handler asks for one tick at a time, so no tick waits while a record is printed. */
static void watch_turn(struct frame *frame)
{
    bool in_ring_3 = frame->cs & RING_BITS;
    if (in_ring_3 && turns++ < TURNS)
        show("turn", frame);
    ticks++;
    probe_tick_after(SETUP[CLOCKS_PER_TICK]);
    user_tick(frame);
    if (in_ring_3 && turns >= TURNS && kernel_stack_of(frame) == 0)
        probe_leave();
}

static void try_preemption(void)
{
    for (uint32_t thread = 1; thread < MAX_THREADS; thread++)
        thread_create(run_thread, (void *)thread, first_stacks[thread], STACK_SIZE);
    interrupt_set_handler(SETUP[IRQ0_VECTOR], watch_turn);
    probe_tick_after(SETUP[CLOCKS_PER_TICK]);
    pic_unmask(IRQ_PIT);
    run(program_that_spins);
    OBSERVE("preempted ticks=%u counted=%u", ticks, pit_ticks);
}

/* Each of the other threads gets a short turn, and then the ticks stop. */
static void pass_round(struct frame *frame)
{
    if (ticked++ == 0)
        tick_eip = frame->eip;
    if (ticked < MAX_THREADS)
        probe_tick_after(SETUP[CLOCKS_PER_TICK] / 4);
    user_tick(frame);
}

static void note_stack(struct frame *frame)
{
    wrong_stack = kernel_stack_of(frame) != 0 || !(frame->cs & RING_BITS);
    probe_leave();
}

static void interrupt_user_enter(void)
{
    interrupt_set_handler(SETUP[IRQ0_VECTOR], pass_round);
    interrupt_set_handler(VECTOR_INVALID_OPCODE, note_stack);
    probe_wait(&ticked, MAX_THREADS, 100 * CYCLES_PER_MS);
    bool too_late = false;
    for (uint32_t clocks = 1; !too_late && !wrong_stack; clocks++) {
        ticked = 0;
        probe_tick_after(clocks);
        interrupts_on();
        run(program_that_faults);
        too_late = !ticked;
        probe_wait(&ticked, MAX_THREADS, 100 * CYCLES_PER_MS);
    }
    OBSERVE("swept wrong_stack=%u eip=%u", wrong_stack, tick_eip);
}

void probe_main(void)
{
    interrupts_start();
    probe_tick_after(1); /* After this the PIT is silent. */
    pic_start(SETUP[IRQ0_VECTOR], SETUP[IRQ0_VECTOR] + 8);
    interrupt_set_handler(SETUP[CALL_VECTOR], user_system_call);
    probe_call_vector = SETUP[CALL_VECTOR];
    user_start(SETUP[CALL_VECTOR], make_calls(), SETUP[CALLS]);
    show_tables();
    if (!probe_wants(RING_3))
        return;
    interrupt_set_handler(VECTOR_INVALID_OPCODE, show_entry);
    /* The first program borrows the stacks that no thread needs, so the next one has others. */
    probe_run(program_that_faults, (void *)top_of(user_stacks, KERNEL_THREAD),
              (void *)top_of(kernel_stacks, KERNEL_THREAD));
    if (probe_wants(SYSTEM_CALLS))
        try_calls();
    if (probe_wants(FAULTS))
        try_faults();
    if (probe_wants(PREEMPTION))
        try_preemption();
    if (probe_wants(RACES))
        interrupt_user_enter();
}
