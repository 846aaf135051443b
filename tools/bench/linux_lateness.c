/* Linux's first and only process, at real-time priority. It measures how late clock_nanosleep
 * returns, and how late Linux's own timer interrupt is. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)

#include "programs/lateness.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define HIGHEST_PRIORITY 99
#define SETTLE_SECONDS   2 /* Linux refines the TSC's rate, and only then keeps time by it */
#define NS_PER_SECOND    1000000000

#define TRACEFS      "/tracing"
#define EXPIRY_EVENT TRACEFS "/events/timer/hrtimer_expire_entry"

/* In the trace, this text marks the timer of a sleep. The time in nanoseconds follows. */
#define SLEEP_EXPIRED "function=hrtimer_wakeup now="

static int32_t late_ns[WAITS];

/* Linux panics when its first process ends, and the benchmark then shows this message. */
static void require(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    printf("cannot %s\n", what);
    (void)fflush(stdout);
    sleep(1); /* The serial port needs time to send the message. */
    exit(EXIT_FAILURE);
}

static void measure_sleeps(void)
{
    for (int i = 0; i < WAITS; i++) {
        struct timespec wait = {.tv_nsec = next_wait_ns()};
        int64_t due_ns = true_ns() + wait.tv_nsec;
        clock_nanosleep(CLOCK_MONOTONIC, 0, &wait, NULL);
        insert_sorted(late_ns, i, (int32_t)(true_ns() - due_ns));
    }
    printf(LATENESS_RECORD, "clock_nanosleep", LATENESS_OF(late_ns));
}

static void trace_timers(bool on)
{
    FILE *enable = fopen(EXPIRY_EVENT "/enable", "w");
    require(enable && fputs(on ? "1" : "0", enable) >= 0 && fclose(enable) == 0,
            "switch the trace of timers");
}

/* Returns the deadline, in nanoseconds on Linux's own clock. */
static int64_t sleep_to_a_deadline(uint32_t wait_ns)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t due_ns = (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec + wait_ns;
    struct timespec due = {.tv_sec = due_ns / NS_PER_SECOND, .tv_nsec = due_ns % NS_PER_SECOND};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    return due_ns;
}

/* Linux's interrupt handler reads the clock once, before it calls any timer's function. The trace
 * has that reading for each timer that expired, in order. */
static void measure_interrupts(void)
{
    static int64_t due_ns[WAITS];
    require(mkdir(TRACEFS, S_IRWXU) == 0 && mount("tracefs", TRACEFS, "tracefs", 0, NULL) == 0,
            "mount tracefs");
    trace_timers(true);
    for (int i = 0; i < WAITS; i++)
        due_ns[i] = sleep_to_a_deadline(next_wait_ns());
    trace_timers(false);

    FILE *trace = fopen(TRACEFS "/trace", "r");
    require(trace, "read the trace");
    int count = 0;
    for (char line[256]; fgets(line, sizeof line, trace);) {
        const char *found = strstr(line, SLEEP_EXPIRED);
        if (!found)
            continue;
        require(count < WAITS, "tell our sleeps from the others in the trace");
        int64_t handled_ns = strtoll(found + strlen(SLEEP_EXPIRED), NULL, 10);
        insert_sorted(late_ns, count, (int32_t)(handled_ns - due_ns[count]));
        count++;
    }
    (void)fclose(trace);
    require(count == WAITS, "find every sleep in the trace");
    printf(LATENESS_RECORD, "hrtimer_interrupt", LATENESS_OF(late_ns));
}

int main(void)
{
    require(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){HIGHEST_PRIORITY}) == 0,
            "get real-time priority");
    sleep(SETTLE_SECONDS);
    measure_sleeps(); /* This comes first, because tracing would make the sleeps later. */
    sleep(1);         /* The serial port's interrupts must end before the next measurement. */
    measure_interrupts();
    pause();
    return 0;
}
