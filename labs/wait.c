/* Lab wait: a thread waits for a device.                          Check it with: make lab N=wait
 *
 * An add-on to the tiny kernel. Lesson 16 explains semaphores, and lesson 10 the keyboard's ports.
 * You are given critical sections (labs/addons/critical.h) and a scheduler (labs/addons/wait.h). A
 * thread blocks in thread_sleep_until, until its deadline or until thread_wake. That function may
 * be called with interrupts off: other threads run meanwhile, and it returns with interrupts off.
 *
 * A deadline is a value of pit_ticks, which wraps. It is less than 2^31 ticks before or after the
 * present. There may be many semaphores, and up to MAX_THREADS threads. An interrupt may come at
 * any instruction. A caller may have interrupts on or off: return with the flag as you found it. */
#include "labs/addons/wait.h"
#include "labs/addons/critical.h"

/* Takes one signal, and returns true. If the semaphore has none, the calling thread blocks until it
 * is given one. If pit_ticks reaches `deadline` first, it returns false. With a deadline that has
 * been reached already, it still takes a signal that is there, but it does not block.
 *
 * A signal may come after the deadline, but before the thread has run again. Then either result is
 * right. But each signal must make exactly one call return true, now or later. */
bool semaphore_wait(struct semaphore *semaphore, uint32_t deadline)
{
    /* Your code goes here. */
    (void)semaphore;
    (void)deadline;
    return false;
}

/* Gives one signal to the thread that has waited longest, and makes that thread ready. No other
 * thread may take this signal. If no thread waits, the semaphore keeps the signal for later.
 * Threads and handlers both call this function, so it must never block or let interrupts in. */
void semaphore_signal(struct semaphore *semaphore)
{
    /* Your code goes here. */
    (void)semaphore;
}

/* IRQ1's handler. If the 8042 has a byte, put that byte into a ring of your own, and signal a
 * semaphore. The ring holds at least KEY_ROOM bytes. If it is full, drop the new byte: a handler
 * must never block. Always send the end of interrupt. */
void key_interrupt(struct frame *frame)
{
    /* Your code goes here. */
    (void)frame;
}

/* Returns the ring's oldest byte, from 0 to 255. If the ring is empty, the calling thread blocks
 * until a byte comes. If pit_ticks reaches `deadline` first, it returns NO_KEY. Only one thread
 * calls this function. */
int key_wait(uint32_t deadline)
{
    /* Your code goes here. */
    (void)deadline;
    return NO_KEY;
}
