/* This file calls the program's timed handlers. These are the callbacks of timer_after and
 * timer_every, and the program's IRQ0 handler. The callbacks wait in a small table, and one alarm
 * is set for the earliest callback. share.c says when these handlers must rest. The tick and the
 * kernel's own alarms never rest. */
#include "kernel/time/callbacks.h"

#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/cpu/program_call.h"
#include "kernel/lib/numbers.h"
#include "kernel/time/alarm.h"
#include "kernel/time/clock.h"
#include "kernel/time/heartbeat.h"
#include "kernel/time/one_shot.h"
#include "kernel/time/share.h"
#include "kernel/time/tick.h"
#include "kernel/time/tick_source.h"

#define MOST_CALLS_OWED 64 /* to one handler, so that catching up cannot take for ever */

/* The alarm rings this many times one_shot.latency_ns early. Then all is ready for the call when
 * the callback is due. */
#define LATENCIES_TO_PREPARE UINT64_C(7)

/* A hurried interrupt of the RTC costs about as much as a tick, plus this many times
 * tick_port_access_ns(). It may take at most one part in HURRY_PARTS of the CPU. */
#define HURRY_ACCESSES 4
#define HURRY_PARTS    8

static struct slot {
    timer_callback *callback; /* NULL in a free slot */
    void *context;
    uint64_t due_ns;
    uint64_t period_ns; /* 0 for a callback that runs once */
    int id;
} slots[TIMER_LIMIT];

static struct slot *earliest; /* NULL if all slots are free */
static int last_id;
static bool is_serving, is_behind;
bool callbacks_alarm_has_rung;

static void note_ring(struct alarm *alarm)
{
    (void)alarm;
    callbacks_alarm_has_rung = true;
}

static struct alarm next_call = {.ring = note_ring};

static void find_earliest(void)
{
    earliest = NULL;
    for (struct slot *slot = slots; slot < slots + TIMER_LIMIT; slot++)
        if (slot->callback && (!earliest || slot->due_ns < earliest->due_ns))
            earliest = slot;
}

static uint64_t start_of(const struct slot *slot)
{
    return slot->due_ns - LATENCIES_TO_PREPARE * one_shot.latency_ns;
}

static void set_alarm(void)
{
    callbacks_alarm_has_rung = false;
    if (earliest)
        alarm_set(&next_call, MAX(start_of(earliest), share_rest_end_ns()));
    else
        alarm_cancel(&next_call);
}

/* Each call is due a whole number of periods after the first call, so nothing drifts. Late calls
 * are made up for, unless a call takes longer than the period. In that case the missed calls are
 * dropped. */
static void plan_next_call(struct slot *slot, uint64_t start_ns, uint64_t now_ns)
{
    uint64_t periods = 1;
    if (now_ns >= slot->due_ns && now_ns - slot->due_ns >= slot->period_ns) {
        uint64_t owed = (now_ns - slot->due_ns) / slot->period_ns;
        uint64_t allowed = now_ns - start_ns < slot->period_ns ? MOST_CALLS_OWED - 1 : 0;
        periods += owed > allowed ? owed - allowed : 0;
    }
    slot->due_ns += periods * slot->period_ns;
}

static void call_when_due(void *context)
{
    const struct slot *slot = context;
    clock_spin_until(slot->due_ns);
    slot->callback(slot->context);
}

/* Each of these two makes one call, and returns the time after it. */

static uint64_t call_earliest(uint64_t start_ns)
{
    struct slot *slot = earliest, call = *slot;
    if (!slot->period_ns)
        slot->callback = NULL; /* The slot is freed first, so that the callback can use it again. */
    program_call(call_when_due, &call);
    uint64_t now_ns = clock_ns();
    if (slot->callback && slot->id == call.id) /* It is periodic, and has not been cancelled. */
        plan_next_call(slot, start_ns, now_ns);
    find_earliest();
    return now_ns;
}

/* The lessons' IRQ0 handlers jump away, and never return. So no flag is left set for this call. */
static uint64_t call_irq0_handler(void)
{
    deferred.irq0_calls = MIN(deferred.irq0_calls, MOST_CALLS_OWED) - 1;
    is_serving = false;
    interrupts_run_program_handler(PIT_IRQ);
    is_serving = true;
    return clock_ns();
}

static bool callback_is_due(uint64_t now_ns)
{
    return earliest && start_of(earliest) <= now_ns;
}

/* While both are due, the IRQ0 handler and the callbacks take turns. */
static uint64_t make_one_call(uint64_t now_ns)
{
    static bool irq0_was_last;
    bool is_callbacks_turn = callback_is_due(now_ns) && (irq0_was_last || !deferred.irq0_calls);
    irq0_was_last = !is_callbacks_turn;
    return is_callbacks_turn ? call_earliest(now_ns) : call_irq0_handler();
}

static bool call_is_due(uint64_t now_ns)
{
    return deferred.irq0_calls || callback_is_due(now_ns);
}

static void make_calls(uint64_t now_ns)
{
    share_begin_calls(deferred.since_ns);
    is_serving = true;
    bool may_go_on = true;
    while (may_go_on && call_is_due(now_ns)) {
        now_ns = make_one_call(now_ns);
        may_go_on = share_end_call(now_ns) && !program_pending_exit;
        is_behind = call_is_due(now_ns);
        if (may_go_on && is_behind)
            interrupts_let_in(); /* The tick, the keys and the kernel's alarms need not wait. */
    }
    is_serving = false;
    tick_count_slow_ticks(now_ns); /* The tick's timer may have stopped during a long call. */
    set_alarm();

    /* Setting the alarm is the handlers' time too. If that starts a rest, the alarm must move. */
    if (may_go_on && earliest && !share_end_call(clock_ns()))
        set_alarm();
}

/* Only an interrupt can end a rest. With no one-shot timer, a rest of 1 ms could last until the
 * next tick, up to 55 ms later, and the handlers would never catch up. So the RTC ends the rest,
 * unless the PC is too slow for its interrupts. */
static void let_rtc_end_rest(void)
{
    if (one_shot.is_punctual || tick.schedule.period_ns <= 2 * HURRIED_NS)
        return;
    if (tick_cost_ns() + HURRY_ACCESSES * tick_port_access_ns() < HURRIED_NS / HURRY_PARTS)
        heartbeat_hurry_until(share_rest_end_ns());
}

void callbacks_serve(void)
{
    if (is_serving) /* This interrupt has come between two calls. */
        return;
    uint64_t now_ns = deferred.since_ns;
    if (callbacks_alarm_has_rung) /* It may have rung a moment after the interrupt came. */
        now_ns = MAX(now_ns, next_call.due_ns);
    if (call_is_due(now_ns) && share_allows_calls(now_ns))
        make_calls(now_ns);
    else if (callbacks_alarm_has_rung)
        set_alarm();
    if (callbacks_are_behind())
        let_rtc_end_rest();
}

bool callbacks_are_behind(void)
{
    return is_behind && (earliest || deferred.irq0_calls);
}

static int add(uint64_t deadline, uint64_t period_ns, timer_callback *callback, void *context)
{
    int id = 0;
    uint32_t flags = interrupts_off();
    for (struct slot *slot = slots; slot < slots + TIMER_LIMIT && callback && !id; slot++) {
        if (slot->callback)
            continue;
        id = last_id = last_id % INT32_MAX + 1;
        *slot = (struct slot){callback, context, deadline, period_ns, id};
        if (!earliest || deadline < earliest->due_ns)
            earliest = slot;
        set_alarm();
    }
    interrupts_restore(flags);
    return id;
}

int timer_after(uint64_t ns, timer_callback *callback, void *context)
{
    return add(deadline_after(ns), 0, callback, context);
}

int timer_every(uint64_t ns, timer_callback *callback, void *context)
{
    return ns ? add(deadline_after(ns), ns, callback, context) : 0;
}

void timer_cancel(int id)
{
    uint32_t flags = interrupts_off();
    for (struct slot *slot = slots; slot < slots + TIMER_LIMIT; slot++)
        if (slot->id == id)
            slot->callback = NULL;
    find_earliest();
    set_alarm();
    interrupts_restore(flags);
}

void timer_cancel_all(void)
{
    uint32_t flags = interrupts_off(); /* Otherwise a callback could add another one meanwhile. */
    for (int i = 0; i < TIMER_LIMIT; i++)
        timer_cancel(slots[i].id);
    share_forget();
    interrupts_restore(flags);
}
