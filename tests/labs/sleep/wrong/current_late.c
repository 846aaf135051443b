/* The checker says: Is the new thread noted as running before it */
#include "labs/addons/sleep.h"
#include "labs/addons/critical.h"
struct thread { void *esp; bool asleep; uint32_t deadline; };
static struct thread t[MAX_THREADS + 1];
#define IDLE MAX_THREADS
static int count = 1, current, last;
static uint8_t idle_stack[2048];
static void idle(void *a) { (void)a; for (;;) __asm__ volatile("hlt"); }
void scheduler_start(void) { t[IDLE].esp = stack_prepare(idle, 0, idle_stack, sizeof idle_stack); }
void thread_create(void (*function)(void *), void *argument, void *stack, uint32_t size)
{ t[count++].esp = stack_prepare(function, argument, stack, size); }
static void schedule(void)
{
    int next = IDLE;
    for (int i = 1; i <= count; i++) {
        int c = (last + i) % count;
        if (!t[c].asleep) { next = last = c; break; }
    }
    if (next == current) return;
    int old = current;
    switch_stacks(&t[old].esp, t[next].esp);
    current = next;
}
void thread_tick(struct frame *frame)
{
    pit_interrupt(frame);
    for (int i = 0; i < count; i++)
        if (t[i].asleep && (int32_t)(pit_ticks - t[i].deadline) >= 0) t[i].asleep = false;
    schedule();
}
void thread_sleep_until(uint32_t deadline)
{
    uint32_t f = critical_begin();
    if ((int32_t)(pit_ticks - deadline) < 0) {
        t[current].asleep = true;
        t[current].deadline = deadline;
        schedule();
    }
    critical_end(f);
}
