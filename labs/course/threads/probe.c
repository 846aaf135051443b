/* Lab threads: starts busy loops, and notes at each tick whose stack the CPU is on. */
#include "labs/course/probe.h"

enum { IRQ0_VECTOR, DIVISOR, THREADS, STACK_SIZE, TURNS_IN_A_ROUND };
enum part { ONE_THREAD, TAKING_TURNS, MANY_TURNS, RACES };

#define ROOM      0x12000 /* Each stack lies in the middle of this many bytes. */
#define MARKED    512     /* This many bytes are marked on each side of both ends of a stack. */
#define UNTOUCHED 0xA5

#define PORT_MASTER_MASK 0x21
#define ALL_MASKED       0xFF

#define SHOWN_TURNS 24
#define ROUNDS      3
#define HURRIED     (2 * MAX_THREADS) /* turns that end at once, for the threads that start late */
#define SWEEP_TRIES 400               /* This is more than the instructions of a tick. */
#define CALM_CLOCKS 600

/* probe_registers.asm */
_Noreturn void probe_spin(void *thread_number);
bool probe_call_keeps_registers(void (*handler)(struct frame *), struct frame *frame);
extern uint8_t probe_spin_vector;
extern volatile bool probe_spin_raises;

static _Alignas(16) uint8_t rooms[MAX_THREADS][ROOM];
static bool registers_lost;
static uint32_t threads = 1, turns;
static uint32_t owners[MAX_THREADS]; /* whose stack each tick of the last round was on */

/* What the probe does at a tick, before thread_tick. Each stage chooses the next one. */
static void (*stage)(const struct frame *frame);

/* No two stacks have the same size. */
static uint32_t size_of(uint32_t thread)
{
    return SETUP[STACK_SIZE] + 32 * (MAX_THREADS - thread);
}

static uint8_t *stack_of(uint32_t thread)
{
    return rooms[thread] + (ROOM - size_of(thread)) / 32 * 16;
}

/* The thread that booted is number 0, and has a stack elsewhere. */
static uint32_t owner_of(const void *address)
{
    for (uint32_t thread = 1; thread < MAX_THREADS; thread++)
        if ((uint32_t)address - (uint32_t)stack_of(thread) < size_of(thread))
            return thread;
    return 0;
}

static bool edges_are_untouched(void)
{
    for (uint32_t thread = 1; thread < MAX_THREADS; thread++)
        for (int i = 0; i < 8; i++)
            if (stack_of(thread)[-1 - i] != UNTOUCHED ||
                stack_of(thread)[size_of(thread) + i] != UNTOUCHED)
                return false;
    return true;
}

static void create(void (*function)(void *), void *argument)
{
    thread_create(function, argument, stack_of(threads), size_of(threads));
    threads++;
}

static void report(bool right, const struct frame *frame)
{
    OBSERVE("order right=%u turns=%u eip=%u inside=%u", right, turns, frame->eip,
            edges_are_untouched());
    if (!right)
        probe_end();
}

/* Counts the turn, which must belong to the thread that had the turn one round ago. */
static void follow_order(const struct frame *frame)
{
    if (owners[turns++ % threads] != owner_of(frame))
        report(false, frame);
}

/* Every third tick comes early, at one instruction after another of the tick before it. With four
 * threads, the short turns thus go round, and each thread has time to leave its handler. */
static void sweep(const struct frame *frame)
{
    follow_order(frame);
    probe_tick_after(turns % 3 == 0 ? turns / 3 : CALM_CLOCKS);
    if (turns == 3 * SWEEP_TRIES) {
        report(true, frame);
        probe_end();
    }
}

/* New threads start while the next tick is waiting already. Then the new order is noted. */
static void start_in_a_hurry(const struct frame *frame)
{
    if (turns > 0 && owner_of(frame) == owners[(turns - 1) % MAX_THREADS])
        report(false, frame);
    owners[turns++ % MAX_THREADS] = owner_of(frame);
    while (threads < MAX_THREADS)
        create(probe_spin, (void *)threads);
    probe_tick_after(turns < HURRIED ? 1 : CALM_CLOCKS);
    if (turns == HURRIED + 2 * MAX_THREADS) {
        turns = 0;
        stage = sweep;
    }
}

/* Real ticks would take too long, so the threads raise the tick's vector themselves. */
static void count_many_turns(const struct frame *frame)
{
    follow_order(frame);
    if ((turns - SHOWN_TURNS) % SETUP[TURNS_IN_A_ROUND] == 0)
        report(true, frame);
    if (turns - SHOWN_TURNS < ROUNDS * SETUP[TURNS_IN_A_ROUND])
        return;
    if (!probe_wants(RACES))
        probe_end();
    probe_spin_raises = false;
    probe_tick_after(CALM_CLOCKS);
    pic_unmask(IRQ_PIT);
    turns = 0;
    stage = start_in_a_hurry;
}

static void show_turn(const struct frame *frame)
{
    OBSERVE("turn stack=%u eax=%u esp=%u registers_lost=%u ticks=%u", owner_of(frame), frame->eax,
            (uint32_t)frame, registers_lost, pit_ticks);
    owners[turns++ % threads] = owner_of(frame);
    if (turns == SHOWN_TURNS) {
        out8(PORT_MASTER_MASK, ALL_MASKED);
        probe_spin_vector = SETUP[IRQ0_VECTOR];
        probe_spin_raises = true;
        stage = count_many_turns;
    }
}

static void handler(struct frame *frame)
{
    if (stage)
        stage(frame);
    if (!probe_call_keeps_registers(thread_tick, frame))
        registers_lost = true;
}

static void first(void *argument), second(void *argument), third(void *argument);
static void (*const functions[MAX_THREADS])(void *) = {0, first, second, third};

/* The first new thread creates the rest. */
static void busy_thread(uint32_t thread, void *argument)
{
    bool on = probe_interrupts_off();
    OBSERVE("began function=%u stack=%u esp=%u bottom=%u size=%u argument=%u wanted=%u on=%u",
            thread, owner_of(&on), (uint32_t)&on, (uint32_t)stack_of(thread), size_of(thread),
            (uint32_t)argument, (uint32_t)rooms[thread], on);
    while (threads < SETUP[THREADS])
        create(functions[threads], rooms[threads]);
    probe_spin((void *)thread);
}

static void first(void *argument)
{
    busy_thread(1, argument);
}

static void second(void *argument)
{
    busy_thread(2, argument);
}

static void third(void *argument)
{
    busy_thread(3, argument);
}

void probe_main(void)
{
    for (uint32_t thread = 1; thread < MAX_THREADS; thread++) {
        uint8_t *bottom = stack_of(thread), *top = bottom + size_of(thread);
        for (int i = -MARKED; i < MARKED; i++)
            bottom[i] = top[i] = UNTOUCHED;
    }
    probe_allow_sti_in_handlers();
    interrupts_start();
    interrupt_set_handler(SETUP[IRQ0_VECTOR], handler);
    pic_start(SETUP[IRQ0_VECTOR], SETUP[IRQ0_VECTOR] + 8);
    pit_start(SETUP[DIVISOR]);
    OBSERVE("ready");
    probe_wait(&pit_ticks, 3, 5ULL * SETUP[DIVISOR] * CYCLES_PER_PIT_CLOCK);
    OBSERVE("alone ticks=%u", pit_ticks);
    create(first, rooms[1]);
    OBSERVE("created inside=%u", edges_are_untouched());
    stage = show_turn;
    probe_spin(0);
}
