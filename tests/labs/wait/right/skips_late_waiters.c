/* A signal passes over a waiter whose deadline has come. The ring's slots are a second semaphore,
 * which the handler tries without blocking. */
#include <stddef.h>
#include "labs/addons/wait.h"
#include "labs/addons/critical.h"

struct waiter { struct waiter *older; uint32_t deadline; int id; volatile int served; };

bool semaphore_wait(struct semaphore *sem, uint32_t deadline)
{
    uint32_t flags = critical_begin();
    struct waiter w = {sem->waiters, deadline, thread_current(), sem->count != 0};
    if (w.served) {
        --sem->count;
    } else {
        sem->waiters = &w;
        thread_sleep_until(deadline);
        for (struct waiter **p = &sem->waiters; *p; p = &(*p)->older)
            if (*p == &w) {
                *p = w.older;
                break;
            }
    }
    critical_end(flags);
    return w.served;
}

void semaphore_signal(struct semaphore *sem)
{
    uint32_t flags = critical_begin();
    struct waiter *pick = NULL;
    for (struct waiter *w = sem->waiters; w; w = w->older)
        if (!w->served && (int32_t)(w->deadline - pit_ticks) > 0)
            pick = w;
    if (pick) {
        pick->served = 1;
        thread_wake(pick->id);
    } else
        ++sem->count;
    critical_end(flags);
}

static struct semaphore full, empty = {.count = KEY_ROOM};
static volatile uint8_t ring[KEY_ROOM];
static unsigned in, out;

void key_interrupt(struct frame *frame)
{
    pic_end_of_interrupt(1);
    if (!(in8(0x64) & 1))
        return;
    uint8_t b = in8(0x60);
    if (semaphore_wait(&empty, pit_ticks)) {
        ring[in++ % KEY_ROOM] = b;
        semaphore_signal(&full);
    }
}

int key_wait(uint32_t deadline)
{
    if (!semaphore_wait(&full, deadline))
        return NO_KEY;
    int b = ring[out++ % KEY_ROOM];
    semaphore_signal(&empty);
    return b;
}
