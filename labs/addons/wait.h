/* The lab `wait`. labs/wait.c tells what its functions must do. */
#pragma once
#include "labs/addons/sleep.h"

struct waiter; /* You may define this struct, with any members that you need. */

/* A semaphore's owner sets `count` and leaves the rest zero. After that, only your code uses it. */
struct semaphore {
    uint32_t count;         /* the signals that no thread has been given yet */
    struct waiter *waiters; /* for your queue */
};

#define KEY_ROOM 16 /* At least this many bytes from the keyboard can wait for their thread. */

/* You write these four. */
bool semaphore_wait(struct semaphore *semaphore, uint32_t deadline);
void semaphore_signal(struct semaphore *semaphore);
void key_interrupt(struct frame *frame);
int key_wait(uint32_t deadline);

/* You are given the scheduler of the lab `sleep`, with two more functions. */

/* The number of the running thread, from 0 to MAX_THREADS - 1. */
int thread_current(void);

/* Ends that thread's thread_sleep_until early. It only makes the thread ready, and does not switch
 * to it. If the thread is not asleep, nothing happens, and nothing is remembered. */
void thread_wake(int thread);
