/* Lab oneshot: sets alarms in awkward orders, and notes when they ring. QEMU's APIC timer always
 * counts nanoseconds, so this clock's "microsecond" is stretched to give it other rates. */
#include "labs/course/probe.h"
#include "labs/addons/lapic.h"

enum { VECTOR, COUNTS_PER_US, FIRMWARE_DIVIDE };
enum part { START, QUEUE, SLEEP, RACES, SHORT_WAITS, FAR_DEADLINES };

#define STEP_US    20000LL /* An instruction takes 1 or 2 us here. */
#define ALARMS     16
#define SWEEP_US   1000 /* That is about 500 instructions, in the boot that has the sweeps. */
#define SETTLED_US 1200 /* By then, alarm_set has returned and a sleeper has halted. */
#define STRAY      ((struct alarm *)0x700000) /* An alarm's `next` may hold anything. */

#define LAPIC_TIMER     0x320
#define LAPIC_DIVIDE    0x3E0
#define TIMER_MASKED    (1 << 16)
#define TIMER_PERIODIC  (1 << 17)
#define FIRMWARE_VECTOR 0xFE

#define TIME_ZERO INT64_MIN /* In place of a wait, this asks for the deadline 0. */

static struct alarm alarms[ALARMS];
static uint64_t due[ALARMS]; /* when each should ring, or 0 if it is not set */
static uint64_t sleep_due;   /* likewise for the sleeper */
static uint64_t skipped_us;
static uint32_t repeats, repeat_us;
static void (*in_next_ring)(void); /* The next alarm that rings does this too. */
static volatile struct tally {
    uint32_t set, rang, unasked, rang_unlocked, flag_changed, interrupts, halts;
    uint64_t early_us, late_us;
} tally;

uint64_t now_us(void)
{
    return rdtsc() / SETUP[COUNTS_PER_US] + skipped_us;
}

void probe_sees(struct frame *frame)
{
    tally.interrupts += frame->vector == SETUP[VECTOR];
    tally.halts += probe_was_halted(frame);
}

static void note_arrival(uint64_t due_us)
{
    uint64_t now = now_us();
    if (now < due_us)
        tally.early_us = due_us - now;
    else if (now - due_us > tally.late_us)
        tally.late_us = now - due_us;
}

static void ring(struct alarm *alarm);

/* Call with interrupts off. alarm_set then finds them as `on` says. */
static void set(int index, int64_t after_us, bool on)
{
    uint64_t now = now_us();
    alarms[index] = (struct alarm){after_us == TIME_ZERO ? 0 : now + after_us, ring, STRAY};
    due[index] = after_us > 0 ? now + after_us : now;
    tally.set++;
    if (on)
        interrupts_on();
    alarm_set(&alarms[index]);
    if (probe_interrupts_off() != on)
        tally.flag_changed = 1;
}

static void ring(struct alarm *alarm)
{
    int index = alarm - alarms;
    tally.rang_unlocked |= probe_interrupts_off();
    if (!due[index]) {
        tally.unasked++;
        return;
    }
    note_arrival(due[index]);
    due[index] = 0;
    tally.rang++;
    if (in_next_ring) {
        void (*work)(void) = in_next_ring;
        in_next_ring = 0;
        work();
    }
    if (index == 0 && repeats > 0) {
        repeats--;
        set(0, repeat_us, false);
    }
}

static void wait_us(uint32_t rings, uint64_t us)
{
    probe_wait(&tally.rang, rings, us * SETUP[COUNTS_PER_US]);
}

static void report(void)
{
    OBSERVE("alarms set=%u rang=%u unasked=%u rang_unlocked=%u flag_changed=%u interrupts=%u "
            "halts=%u early_us=%llu late_us=%llu",
            tally.set, tally.rang, tally.unasked, tally.rang_unlocked, tally.flag_changed,
            tally.interrupts, tally.halts, tally.early_us, tally.late_us);
    tally = (struct tally){0};
}

static void series(int count, const int64_t *after_us, int steps)
{
    for (int i = 0; i < count; i++)
        set(i, after_us[i], i % 2);
    wait_us(UINT32_MAX, steps * STEP_US);
    report();
}

static void timed_sleep(int64_t us)
{
    uint64_t now = now_us(), deadline = now + us, end = sleep_due = us > 0 ? deadline : now;
    interrupts_on();
    sleep_until(deadline);
    tally.flag_changed |= !probe_interrupts_off();
    sleep_due = 0;
    note_arrival(end);
}

/* A sleep that nothing ends is reported from here. */
static void watch_sleeper(struct frame *frame)
{
    pit_interrupt(frame);
    probe_tick_after(UINT16_MAX);
    if (sleep_due && now_us() > sleep_due + 2 * STEP_US) {
        note_arrival(sleep_due);
        report();
        probe_end();
    }
}

static void shuffled_series(void)
{
    int64_t shuffled[ALARMS];
    for (int i = 0; i < ALARMS; i++)
        shuffled[i] = STEP_US + (i * 7 + 5) % ALARMS * STEP_US / 4;
    series(ALARMS, shuffled, 6);
}

static void set_two_others(void)
{
    set(2, STEP_US / 2, false);
    set(3, -STEP_US, false);
}

static void work_slowly(void)
{
    for (uint64_t end = now_us() + STEP_US; now_us() < end;) {
    }
}

static void try_queue(void)
{
    series(1, (int64_t[]){STEP_US}, 4);
    series(2, (int64_t[]){STEP_US, 2 * STEP_US}, 4);
    series(2, (int64_t[]){3 * STEP_US, STEP_US}, 4);
    shuffled_series();

    uint64_t together = now_us() + STEP_US;
    for (int i = 0; i < 3; i++) {
        alarms[i] = (struct alarm){due[i] = together, ring, STRAY};
        tally.set++;
        alarm_set(&alarms[i]);
    }
    series(0, 0, 2);
    series(2, (int64_t[]){-STEP_US, -STEP_US}, 1);
    series(1, (int64_t[]){TIME_ZERO}, 1);
    repeats = 3;
    repeat_us = STEP_US;
    series(2, (int64_t[]){STEP_US, 5 * STEP_US / 2}, 6);
    in_next_ring = set_two_others;
    series(2, (int64_t[]){STEP_US, 2 * STEP_US}, 3);
}

/* A tick and two alarms end the halt before the deadline. */
static void try_sleep(void)
{
    probe_tick_after(100 + STEP_US * SETUP[COUNTS_PER_US] / CYCLES_PER_PIT_CLOCK / 4);
    set(1, STEP_US, false);
    set(2, 2 * STEP_US, false);
    timed_sleep(3 * STEP_US);
    report();
}

/* In each of these five, something falls due after `us`. The first alarm also sets itself again. */
static void due_in_alarm_set(uint32_t us)
{
    repeats = 1;
    set(0, us, true);
    set(1, SETTLED_US / 2, true);
}

static void due_in_handler(uint32_t us)
{
    set(1, SETTLED_US, false);
    set(2, SETTLED_US - SWEEP_US / 4 + us, false);
}

static void due_before_halt(uint32_t us)
{
    timed_sleep(us);
}

static void due_before_second_halt(uint32_t us)
{
    probe_tick_after(SETTLED_US * SETUP[COUNTS_PER_US] / CYCLES_PER_PIT_CLOCK);
    timed_sleep(SETTLED_US - SWEEP_US / 4 + us);
}

static void other_due_in_sleep_until(uint32_t us)
{
    repeats = 1;
    set(0, us, false);
    timed_sleep(SETTLED_US / 2);
}

/* Lets the alarms that are left ring, and tells whether all has gone well. */
static bool settle(void)
{
    wait_us(tally.set + repeats, STEP_US);
    return tally.rang == tally.set && !tally.unasked && !tally.flag_changed && !tally.early_us &&
           tally.late_us < STEP_US / 2;
}

/* A microsecond is half an instruction here, so a deadline falls on each instruction in turn. If a
 * sleeper misses its alarm, the PIT ends the halt much later. */
static void sweep(void (*scene)(uint32_t us))
{
    repeat_us = 1;
    for (uint32_t us = 0; us < SWEEP_US && settle(); us++) {
        probe_tick_after(UINT16_MAX);
        scene(us);
    }
    settle();
    report();
}

static void try_races(void)
{
    in_next_ring = work_slowly;
    series(2, (int64_t[]){STEP_US, 5 * STEP_US / 2}, 4);
    probe_tick_after(UINT16_MAX);
    timed_sleep(-STEP_US);
    report();
    sweep(due_in_alarm_set);
    sweep(due_in_handler);
    sweep(due_before_halt);
    sweep(due_before_second_halt);
    sweep(other_due_in_sleep_until);
}

/* On a slow CPU, a wait that is cut a little short is made up by the time that the code takes. */
static void try_short_waits(void)
{
    for (uint32_t us = 1; us < 300 && settle(); us += us / 2 + 1) {
        set(1, us, false);
        set(2, 2 * us, true);
        settle();
        timed_sleep(us);
    }
    report();
}

static void try_far_deadlines(void)
{
    uint64_t far_us = (1ULL << 32) / SETUP[COUNTS_PER_US] + 3 * STEP_US;
    set(0, far_us, false);
    for (uint64_t end = now_us() + far_us + STEP_US; !tally.rang && now_us() < end;)
        __asm__ volatile("sti; hlt; cli" : : : "memory");
    report();

    for (int bits = 31; bits <= 32; bits++) {
        skipped_us += (1ULL << bits) - 3 * STEP_US - now_us();
        shuffled_series();
    }
    timed_sleep(STEP_US);
    report();

    /* Only the last of these may ring. */
    set(1, (1LL << 31) + STEP_US, false);
    set(2, (1LL << 32) + STEP_US, false);
    set(3, 1LL << 44, false);
    tally.set = 0;
    series(1, (int64_t[]){2 * STEP_US}, 3);
}

void probe_main(void)
{
    STRAY->next = STRAY;
    interrupts_start();
    interrupt_set_handler(VECTOR_OF(IRQ_PIT), watch_sleeper);
    interrupt_set_handler(SETUP[VECTOR], alarm_interrupt);
    pic_start(VECTOR_OF(0), VECTOR_OF(8));
    lapic_start();
    /* A firmware may have used the timer for a tick of its own. */
    lapic_write(LAPIC_DIVIDE, SETUP[FIRMWARE_DIVIDE]);
    lapic_write(LAPIC_TIMER, TIMER_MASKED | TIMER_PERIODIC | FIRMWARE_VECTOR);
    OBSERVE("ready");
    alarms_start(SETUP[VECTOR], SETUP[COUNTS_PER_US]);
    OBSERVE("started");
    if (probe_wants(QUEUE))
        try_queue();
    probe_tick_after(UINT16_MAX);
    pic_unmask(IRQ_PIT);
    if (probe_wants(SLEEP))
        try_sleep();
    if (probe_wants(RACES))
        try_races();
    if (probe_wants(SHORT_WAITS))
        try_short_waits();
    if (probe_wants(FAR_DEADLINES))
        try_far_deadlines();
}
