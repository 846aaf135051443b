/* The scheduler that the lab `wait` is given. It is the solution of the lab `sleep`, which is
 * included as source because the new functions need its static variables. */
#include "labs/course/sleep/solution.c" /* NOLINT(bugprone-suspicious-include) */
#include "labs/course/wait/scheduler.h"

int thread_current(void)
{
    return running - threads;
}

void thread_wake(int thread)
{
    if (thread < 0 || thread >= thread_count)
        panic("thread_wake got a number that is no thread's.");
    threads[thread].asleep = false;
}

void scheduler_give_way(void)
{
    give_way();
}
