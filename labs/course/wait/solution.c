/* A semaphore that hands each signal straight to its oldest waiter, and a keyboard driver on it. */
#include "labs/addons/critical.h"
#include "labs/addons/wait.h"

#define PORT_DATA       0x60
#define PORT_STATUS     0x64
#define STATUS_HAS_BYTE 0x01

/* It lies on the waiting thread's stack, so it must leave the queue before that thread returns. */
struct waiter {
    int thread;
    bool has_signal;
    struct waiter *next;
};

/* Finds the pointer that leads to `waiter`. With 0, that is the pointer at the queue's end. */
static struct waiter **link_to(struct semaphore *semaphore, const struct waiter *waiter)
{
    struct waiter **link = &semaphore->waiters;
    while (*link != waiter)
        link = &(*link)->next;
    return link;
}

/* No signal may come between the test of the count and the sleep. Afterwards the clock cannot tell
 * why the sleep ended, because the signal and the deadline may both have come. */
bool semaphore_wait(struct semaphore *semaphore, uint32_t deadline)
{
    struct waiter self = {.thread = thread_current()};
    uint32_t eflags = critical_begin();
    if (semaphore->count > 0) {
        semaphore->count--;
        self.has_signal = true;
    } else {
        *link_to(semaphore, 0) = &self;
        thread_sleep_until(deadline);
        if (!self.has_signal)
            *link_to(semaphore, &self) = self.next;
    }
    critical_end(eflags);
    return self.has_signal;
}

/* A signal for a waiter never passes through the count, so no other thread can take it. */
void semaphore_signal(struct semaphore *semaphore)
{
    uint32_t saved = critical_begin();
    struct waiter *oldest = semaphore->waiters;
    if (oldest) {
        semaphore->waiters = oldest->next;
        oldest->has_signal = true;
        thread_wake(oldest->thread);
    } else {
        semaphore->count++;
    }
    critical_end(saved);
}

/* There is one signal for each byte in the ring. Each count has one writer, so it needs no lock. */
static struct semaphore arrivals;
static volatile uint8_t keys[KEY_ROOM];
static volatile uint32_t stored, taken;

void key_interrupt(struct frame *frame)
{
    (void)frame;
    if (in8(PORT_STATUS) & STATUS_HAS_BYTE) {
        uint8_t code = in8(PORT_DATA);
        if (stored - taken < KEY_ROOM) {
            keys[stored++ % KEY_ROOM] = code;
            semaphore_signal(&arrivals);
        }
    }
    pic_end_of_interrupt(IRQ_KEYBOARD);
}

int key_wait(uint32_t deadline)
{
    if (!semaphore_wait(&arrivals, deadline))
        return NO_KEY;
    uint8_t code = keys[taken % KEY_ROOM];
    taken++;
    return code;
}
