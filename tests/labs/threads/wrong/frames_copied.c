/* The checker says: which instruction of yours loads ESP? */
/* Wrong: copies frames, and trusts popad to load ESP. */
#include "labs/addons/addons.h"
static struct frame parked[MAX_THREADS];
static int count = 1, now;

void thread_create(void (*function)(void *), void *argument, void *stack, uint32_t size)
{
    uint32_t *top = (uint32_t *)((char *)stack + size);
    *--top = (uint32_t)argument;
    *--top = 0;
    struct frame *f = &parked[count++];
    f->unused_esp = (uint32_t)top;
    f->eip = (uint32_t)function;
    f->cs = CODE_SELECTOR;
    f->eflags = 0x202;
}

void thread_tick(struct frame *frame)
{
    pit_interrupt(frame);
    parked[now] = *frame;
    now = (now + 1) % count;
    *frame = parked[now];
}
