/* No list: a table with a row for each thread, and tickets for the order. */
#include "labs/addons/wait.h"
#include "labs/addons/critical.h"

static struct { struct semaphore *on; uint64_t ticket; } rows[MAX_THREADS];
static uint64_t tickets;

bool semaphore_wait(struct semaphore *s, uint32_t deadline)
{
    uint32_t f = critical_begin();
    if (s->count) {
        s->count--;
        critical_end(f);
        return true;
    }
    int me = thread_current();
    rows[me].on = s;
    rows[me].ticket = tickets++;
    while (rows[me].on && (int32_t)(deadline - pit_ticks) > 0)
        thread_sleep_until(deadline);
    bool ok = !rows[me].on;
    rows[me].on = 0;
    critical_end(f);
    return ok;
}

void semaphore_signal(struct semaphore *s)
{
    uint32_t f = critical_begin();
    int best = -1;
    for (int t = 0; t < MAX_THREADS; t++)
        if (rows[t].on == s && (best < 0 || rows[t].ticket < rows[best].ticket))
            best = t;
    if (best < 0)
        s->count++;
    else {
        rows[best].on = 0;
        thread_wake(best);
    }
    critical_end(f);
}

static struct semaphore sem;
static unsigned char buf[100];
static int head, used;

void key_interrupt(struct frame *frame)
{
    (void)frame;
    while (in8(0x64) & 1) {
        unsigned char c = in8(0x60);
        if (used == 100)
            continue;
        buf[(head + used++) % 100] = c;
        semaphore_signal(&sem);
    }
    out8(0x20, 0x20);
}

int key_wait(uint32_t deadline)
{
    int c = NO_KEY;
    uint32_t f = critical_begin();
    if (semaphore_wait(&sem, deadline)) {
        c = buf[head];
        head = (head + 1) % 100;
        used--;
    }
    critical_end(f);
    return c;
}
