/* Lab wait: the thread that booted directs three others, A, B and C. It tells them when to wait,
 * and it makes each tick and each switch itself. So it can put events in any order that it likes.
 * The probe's own code runs with interrupts off. */
#include "labs/course/probe_call.h"
#include "labs/course/wait/scheduler.h"

enum part { COUNT, BLOCK, TIMEOUT, QUEUE, MEETING, RACES, KEYS, KEY_RACES };
enum thread { DIRECTOR, A, B, C };
enum state { UNUSED, WAITING, SIGNALLED, TIMED_OUT };

#define PORT_DATA        0x60
#define PORT_COMMAND     0x64
#define WRITE_SETTINGS   0x60
#define SETTING_IRQ1     0x01
#define ECHO_AS_KEYBOARD 0xD2 /* The next byte written comes back as if it had been typed. */

#define FAR       (INT32_MAX - 100) /* in ticks */
#define MANY      300               /* signals or bytes: more than 8 bits can count */
#define MAX_TRIES 2000              /* This only bounds a sweep. */
#define KEYBOARD  0                 /* in place of a semaphore: the thread calls key_wait */

static struct semaphore first, second;
static struct job {
    enum state state;
    struct semaphore *semaphore;
    uint32_t deadline;
    int key;
} jobs[MAX_THREADS];
static bool must_not_block, flag_changed;

/* ---- Calls of the answer ---- */

void watch_sleep(uint32_t deadline) __asm__("__wrap_thread_sleep_until");
void real_sleep(uint32_t deadline) __asm__("__real_thread_sleep_until");

void watch_sleep(uint32_t deadline)
{
    if (must_not_block && (int32_t)(deadline - pit_ticks) > 0) {
        probe_interrupts_off();
        OBSERVE("blocked eip=%u", (uint32_t)__builtin_return_address(0) - 1);
        probe_end();
    }
    real_sleep(deadline);
}

static void do_job(struct job *job, bool interrupts)
{
    if (interrupts)
        interrupts_on();
    bool got;
    if (job->semaphore == KEYBOARD) {
        job->key = key_wait(job->deadline);
        got = job->key != NO_KEY;
    } else {
        got = semaphore_wait(job->semaphore, job->deadline);
    }
    flag_changed |= probe_interrupts_off() != interrupts;
    job->state = got ? SIGNALLED : TIMED_OUT;
}

/* B waits with interrupts off, and the other two with interrupts on. */
static void run_thread(void *argument)
{
    struct job *job = argument;
    for (probe_interrupts_off();; scheduler_give_way())
        if (job->state == WAITING)
            do_job(job, job != &jobs[B]);
}

static void give(struct semaphore *semaphore, bool interrupts)
{
    bool before = must_not_block;
    must_not_block = true;
    if (interrupts)
        interrupts_on();
    semaphore_signal(semaphore);
    flag_changed |= probe_interrupts_off() != interrupts;
    must_not_block = before;
}

/* The director takes a signal or a byte, if one is there. */
static bool take(struct semaphore *semaphore)
{
    static uint32_t calls;
    calls++;
    jobs[DIRECTOR] = (struct job){WAITING, semaphore, pit_ticks - calls % 3 * 500, 0};
    do_job(&jobs[DIRECTOR], calls % 2);
    return jobs[DIRECTOR].state == SIGNALLED;
}

static uint32_t take_all(struct semaphore *semaphore)
{
    uint32_t taken = 0;
    while (taken <= MANY && take(semaphore))
        taken++;
    return taken;
}

/* ---- Directing ---- */

/* Gives every ready thread enough turns to finish, even if one thread has to wake the next. */
static void settle(void)
{
    for (int i = 0; i < MAX_THREADS; i++)
        scheduler_give_way();
}

static void order(enum thread thread, struct semaphore *semaphore, uint32_t ticks)
{
    jobs[thread] = (struct job){WAITING, semaphore, pit_ticks + ticks, 0};
}

static void start(enum thread thread, struct semaphore *semaphore, uint32_t ticks)
{
    order(thread, semaphore, ticks);
    settle();
}

static void pass(int ticks)
{
    while (ticks--) {
        thread_tick(0);
        settle();
    }
}

/* The next tick reaches A's deadline. A is then ready, but has not run yet. */
static void expire_a(void)
{
    pit_ticks++;
    thread_wake(A);
}

static void forget_results(void)
{
    for (int thread = A; thread <= C; thread++)
        if (jobs[thread].state != WAITING)
            jobs[thread].state = UNUSED;
}

static void look(void)
{
    settle();
    uint32_t left = take_all(&first);
    OBSERVE("look a=%u b=%u c=%u left=%u flag_changed=%u", jobs[A].state, jobs[B].state,
            jobs[C].state, left, flag_changed);
    forget_results();
}

static void signal_and_look(void)
{
    give(&first, false);
    look();
}

/* ---- The scenes. judge.py tells what each look must find. ---- */

static void count(void)
{
    first.count = 3;
    look();
    for (int i = 0; i < MANY; i++)
        give(&first, i % 2);
    look();
    call_begin(false);
    give(&first, false);
    call_end();
    look();
}

static void block(void)
{
    for (enum thread thread = A; thread <= B; thread++) {
        start(thread, &first, FAR);
        pass(3);
        look();
        signal_and_look();
    }
}

static void timeout(void)
{
    static const uint32_t beginnings[] = {1000, INT32_MAX - 1, UINT32_MAX - 2};
    for (int i = 0; i < 3; i++) {
        pit_ticks = beginnings[i];
        start(A, &first, 3);
        start(B, &first, 3);
        pass(2);
        look();
        pass(1);
        look();
        signal_and_look();
    }
}

static void queue(void)
{
    start(B, &first, FAR);
    start(C, &first, 50);
    start(A, &first, 90);
    for (int i = 0; i < 3; i++)
        signal_and_look();

    start(A, &second, FAR);
    start(B, &first, FAR);
    signal_and_look();
    give(&second, true);
    look();

    start(A, &first, FAR);
    start(B, &first, FAR);
    for (int i = 0; i < 3; i++)
        give(&first, false);
    look();

    start(A, &first, FAR);
    give(&first, false);
    take(&first);
    look();

    /* The first, the middle or the last waiter gives up, and then joins the queue again. */
    for (enum thread leaver = A; leaver <= C; leaver++) {
        for (enum thread thread = A; thread <= C; thread++)
            start(thread, &first, thread == leaver ? 1 : FAR);
        pass(1);
        start(leaver, &first, FAR);
        for (int i = 0; i < 3; i++)
            signal_and_look();
    }
}

static void meeting(void)
{
    start(A, &first, 1);
    give(&first, false);
    pit_ticks += 2;
    look();

    start(A, &first, 1);
    expire_a();
    signal_and_look();

    start(A, &first, 1);
    start(B, &first, FAR);
    expire_a();
    signal_and_look();
    signal_and_look();
}

/* ---- The keyboard ---- */

static uint32_t sent, received;
static uint8_t first_byte; /* It changes in a sweep, so that a slot's old byte is a wrong byte. */
static bool wrong_byte;
static volatile uint32_t key_interrupts;

static uint8_t nth_byte(uint32_t n)
{
    return first_byte + n * 37 + n / 256;
}

static void on_irq1(struct frame *frame)
{
    must_not_block = true;
    key_interrupt(frame);
    must_not_block = false;
    key_interrupts++;
}

static void send(void)
{
    out8(PORT_COMMAND, ECHO_AS_KEYBOARD);
    out8(PORT_DATA, nth_byte(sent++));
}

static void type(int bytes)
{
    while (bytes--) {
        send();
        probe_wait(&key_interrupts, sent, CYCLES_PER_MS);
    }
}

static void receive(const struct job *job)
{
    wrong_byte |= job->key != nth_byte(received++);
}

static void receive_all(void)
{
    settle();
    if (jobs[A].state == SIGNALLED)
        receive(&jobs[A]);
    while (jobs[A].state != WAITING && received <= sent && take(KEYBOARD))
        receive(&jobs[DIRECTOR]);
}

static void forget_keys(void)
{
    sent = received = key_interrupts = 0;
    forget_results();
}

static void look_at_keys(uint32_t eip)
{
    OBSERVE("keys a=%u sent=%u interrupts=%u received=%u wrong=%u flag_changed=%u eip=%u",
            jobs[A].state, sent, key_interrupts, received, wrong_byte, flag_changed, eip);
    forget_keys();
}

static void receive_and_look(void)
{
    receive_all();
    look_at_keys(0);
}

static void keys(void)
{
    start(A, KEYBOARD, 2);
    pass(1);
    receive_and_look();
    pass(1);
    receive_and_look();

    start(A, KEYBOARD, FAR);
    type(1);
    receive_and_look();

    for (int i = 0; i < KEY_ROOM && received == sent && key_interrupts == sent; i++) {
        type(KEY_ROOM);
        receive_all();
    }
    look_at_keys(0);

    __asm__ volatile("int %0" : : "i"(VECTOR_OF(IRQ_KEYBOARD)) : "memory");
    key_interrupts = 0;
    type(2);
    receive_and_look();

    type(MANY);
    receive_and_look();
    type(2);
    receive_and_look();
}

/* ---- An interrupt at each instruction ---- */

static volatile uint32_t fired;
static uint32_t fired_eip; /* It is 0 if the interrupt came after the answer's code. */
static bool irq0_types;

static void on_irq0(struct frame *frame)
{
    fired = 1;
    fired_eip = frame->eip;
    if (irq0_types)
        send();
    else
        give(&first, false);
    pic_end_of_interrupt(IRQ_PIT);
}

static void arm(uint32_t clocks)
{
    fired = 0;
    probe_tick_after(clocks);
}

/* Returns true if the interrupt came only after the answer's code, so that the sweep is over. */
static bool await_interrupt(void)
{
    bool is_past = !fired;
    probe_wait(&fired, 1, 10 * CYCLES_PER_MS);
    if (is_past)
        fired_eip = 0;
    return is_past;
}

static const struct race {
    enum { IN_WAIT, IN_TIMEOUT, IN_SIGNAL } place;
    uint32_t signals, waiters; /* before the race begins */
} races[] = {{IN_WAIT, 0, 0},   {IN_WAIT, 1, 0},   {IN_TIMEOUT, 0, 0},
             {IN_SIGNAL, 0, 0}, {IN_SIGNAL, 0, 1}, {IN_SIGNAL, 0, 2}};

static void begin_race(const struct race *race, uint32_t clocks)
{
    forget_results();
    if (race->signals)
        give(&first, false);
    for (uint32_t i = 0; i < race->waiters; i++)
        start(A + i, &first, FAR);
    if (race->place == IN_WAIT)
        order(A, &first, FAR);
    if (race->place == IN_TIMEOUT) {
        start(A, &first, 1);
        expire_a();
    }
    arm(clocks);
    if (race->place == IN_SIGNAL)
        give(&first, true);
    else
        scheduler_give_way();
}

/* Ends at the first try that goes wrong. */
static void sweep_signals(const struct race *race)
{
    uint32_t given = race->signals + 1 + (race->place == IN_SIGNAL), taken = given, stuck = 0;
    bool is_over = false;
    for (uint32_t clocks = 1; clocks < MAX_TRIES && !is_over; clocks++) {
        begin_race(race, clocks);
        is_over = await_interrupt();
        settle();
        taken = take_all(&first) + (jobs[A].state == SIGNALLED) + (jobs[B].state == SIGNALLED);
        stuck = jobs[A].state == WAITING || jobs[B].state == WAITING;
        is_over |= stuck || taken != given;
    }
    OBSERVE("race given=%u taken=%u stuck=%u flag_changed=%u eip=%u", given, taken, stuck,
            flag_changed, fired_eip);
    forget_results();
}

static void sweep_keys(int bytes_before)
{
    bool is_over = false;
    for (uint32_t clocks = 1; clocks < MAX_TRIES && !is_over; clocks++) {
        forget_keys();
        first_byte++;
        type(bytes_before);
        order(A, KEYBOARD, FAR);
        arm(clocks);
        scheduler_give_way();
        is_over = await_interrupt();
        probe_wait(&key_interrupts, sent, CYCLES_PER_MS);
        receive_all();
        is_over |= wrong_byte || received != sent;
    }
    look_at_keys(fired_eip);
}

void probe_main(void)
{
    static _Alignas(16) uint8_t stacks[MAX_THREADS][4096];
    call_prepare();
    scheduler_start();
    for (int thread = A; thread <= C; thread++)
        thread_create(run_thread, &jobs[thread], stacks[thread], sizeof *stacks);
    interrupt_set_handler(VECTOR_OF(IRQ_KEYBOARD), on_irq1);
    out8(PORT_COMMAND, WRITE_SETTINGS);
    out8(PORT_DATA, SETTING_IRQ1);
    keyboard_start();
    pit_ticks = 1000;

    count();
    block(); /* Its threads turn interrupts on, so no IRQ0 is left waiting afterwards. */
    interrupt_set_handler(VECTOR_OF(IRQ_PIT), on_irq0);
    if (probe_wants(TIMEOUT))
        timeout();
    if (probe_wants(QUEUE))
        queue();
    if (probe_wants(MEETING))
        meeting();
    if (probe_wants(RACES))
        for (unsigned i = 0; i < sizeof races / sizeof *races; i++)
            sweep_signals(&races[i]);
    if (probe_wants(KEYS))
        keys();
    if (probe_wants(KEY_RACES)) {
        irq0_types = true;
        sweep_keys(0);
        sweep_keys(1);
    }
}
