/* The alarms wait in one list, earliest first. The one-shot timer is set for the first alarm, and
 * each interrupt of any timer rings the alarms that are due. On a PC with no one-shot timer, such
 * as a 486, that leaves only the tick, so the alarms are up to one tick late. */
#include "kernel/time/alarm.h"

#include "drivers/x86.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/clock.h"
#include "kernel/time/one_shot.h"

/* If an alarm is due within this many times one_shot.latency_ns, the handler waits for it in a
 * loop. Another interrupt would come too late. */
#define LATENCIES_TO_SPIN 4

static struct alarm *first;
static bool ringing; /* alarms_ring is running, and will set the timer when it ends. */

uint64_t alarms_ring_from_ns;

static uint32_t longest_spin_ns(void)
{
    return LATENCIES_TO_SPIN * one_shot.latency_ns;
}

static void set_timer_for_first_alarm(void)
{
    alarms_ring_from_ns = alarms_next_due_ns() - MIN(alarms_next_due_ns(), longest_spin_ns());
    if (one_shot.timer && !ringing)
        one_shot_set(alarms_next_due_ns());
}

/* The timer is left running. If it interrupts for nothing, the handler just sets it again. */
void alarm_cancel(struct alarm *alarm)
{
    uint32_t flags = interrupts_off();
    if (alarm->is_set) {
        struct alarm **link = &first;
        while (*link != alarm)
            link = &(*link)->next;
        *link = alarm->next;
        alarm->is_set = false;
    }
    interrupts_restore(flags);
}

void alarm_set(struct alarm *alarm, uint64_t deadline)
{
    uint32_t flags = interrupts_off();
    alarm_cancel(alarm);
    struct alarm **link = &first;
    while (*link && (*link)->due_ns <= deadline)
        link = &(*link)->next;
    alarm->due_ns = deadline;
    alarm->is_set = true;
    alarm->next = *link;
    *link = alarm;
    set_timer_for_first_alarm();
    interrupts_restore(flags);
}

/* An alarm that falls due during this loop waits for the next interrupt. So the loop always ends,
 * and other devices get their turn. */
void alarms_ring(uint64_t now_ns)
{
    if (ringing) /* A program's keyboard handler has turned interrupts on. */
        return;
    ringing = true;
    while (first && first->due_ns <= now_ns + longest_spin_ns()) {
        struct alarm *alarm = first;
        first = alarm->next;
        alarm->is_set = false;
        if (now_ns < alarm->due_ns)
            clock_spin_until(alarm->due_ns);
        alarm->ring(alarm);
    }
    ringing = false;
    set_timer_for_first_alarm();
}

void alarm_do_nothing(struct alarm *alarm)
{
    (void)alarm;
}

uint64_t alarms_next_due_ns(void)
{
    return first ? first->due_ns : UINT64_MAX;
}
