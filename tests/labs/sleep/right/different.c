/* A queue of ready threads, a sorted list of sleepers, and no idle thread: the scheduler halts. */
#include "labs/addons/sleep.h"
#include "labs/addons/critical.h"

static struct task {
    struct task *next;
    void *esp;
    uint32_t wake_at;
} tasks[MAX_THREADS], *ready, *sleeping, *current;
static int made;

static void append(struct task *task)
{
    struct task **end = &ready;
    while (*end)
        end = &(*end)->next;
    *end = task;
    task->next = 0;
}

static void leave(void)
{
    struct task *old = current;
    current = 0;
    while (!ready)
        __asm__ volatile("sti; hlt; cli" : : : "memory");
    current = ready;
    ready = ready->next;
    if (current != old)
        switch_stacks(&old->esp, current->esp);
}

void scheduler_start(void)
{
    current = &tasks[made++];
}

void thread_create(void (*function)(void *), void *argument, void *stack, uint32_t size)
{
    tasks[made].esp = stack_prepare(function, argument, stack, size);
    append(&tasks[made++]);
}

void thread_tick(struct frame *frame)
{
    pit_interrupt(frame);
    while (sleeping && sleeping->wake_at == pit_ticks) {
        struct task *woken = sleeping;
        sleeping = woken->next;
        append(woken);
    }
    if (current) {
        append(current);
        leave();
    }
}

void thread_sleep_until(uint32_t deadline)
{
    uint32_t flags = critical_begin(), wait = deadline - pit_ticks;
    if (wait != 0 && wait < 0x80000000) {
        struct task **place = &sleeping;
        while (*place && (*place)->wake_at - pit_ticks <= wait)
            place = &(*place)->next;
        current->wake_at = deadline;
        current->next = *place;
        *place = current;
        leave();
    }
    critical_end(flags);
}
