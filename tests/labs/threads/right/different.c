/* A thread is its frame: the tick never returns, but leaves by the next thread's. */
#include "labs/addons/addons.h"

_Noreturn void leave_by(struct frame *frame);

static struct frame *queue[MAX_THREADS];
static int waiting;

void thread_create(void (*function)(void *), void *argument, void *stack, uint32_t size)
{
    void **top = (void **)stack + size / 4;
    top[-1] = argument;
    struct frame *frame = (struct frame *)(top - 2) - 1;
    frame->eip = (uint32_t)function;
    frame->cs = CODE_SELECTOR;
    frame->eflags = EFLAGS_INTERRUPTS_ON;
    queue[waiting++] = frame;
}

void thread_tick(struct frame *frame)
{
    pit_interrupt(frame);
    queue[waiting] = frame;
    struct frame *next = queue[0];
    for (int i = 0; i < MAX_THREADS - 1; i++)
        queue[i] = queue[i + 1];
    leave_by(next);
}
