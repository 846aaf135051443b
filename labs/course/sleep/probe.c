/* Lab sleep: takes the threads through a list of scenes, in which each thread sleeps or is busy.
 * The tick's handler directs the scenes. It asks the PIT for one tick at a time, so no tick is lost
 * while a record is printed. */
#include "labs/course/probe.h"
#include "labs/addons/sleep.h"

enum { IRQ0_VECTOR, CLOCKS_PER_TICK };
enum part { ONE_THREAD, FLAG_AND_PAST, TURNS, SLEEPERS, BUSY_THREADS, WRAP, RACES, FAR_DEADLINES };

#define BUSY        0       /* as a thread's sleep: it never sleeps */
#define WHOLE_SCENE 1000000 /* It sleeps until the scene ends. */
#define PAUSE_TICKS 8       /* Between two scenes, every thread wakes and is busy. */
#define SWEEP_TRIES 400     /* This is more than the instructions of a sleep, or of a tick. */
#define NOBODY      MAX_THREADS
#define NEAR_TOP    1024 /* A thread begins within this many bytes of its stack's top. */

enum twist {
    PLAIN,
    INTERRUPTS_OFF, /* The threads call thread_sleep_until with interrupts off. */
    PAST_DEADLINES, /* Before each sleep, they ask for deadlines that have been reached. */
    SWEEP_CALL,     /* A tick comes at each instruction after thread 0 begins to sleep. */
    SWEEP_TICK,     /* The tick that wakes thread 0 comes at each instruction after another tick. */
    NO_END          /* No sleep is cut short by the scene's end. */
};

static const struct scene {
    enum part part;
    enum twist twist;
    uint32_t ticks, threads,
        sleeps[MAX_THREADS]; /* Each thread sleeps this many ticks at a time. */
    uint32_t first_tick;     /* Unless it is 0, pit_ticks jumps to this. */
} scenes[] = {
    {ONE_THREAD, PLAIN, 12, 1, {3}, 1000},
    {FLAG_AND_PAST, INTERRUPTS_OFF, 6, 1, {2}, 0},
    {FLAG_AND_PAST, PAST_DEADLINES, 6, 1, {1}, 0},
    {TURNS, PLAIN, 6, 2, {BUSY, BUSY}, 0},
    {TURNS, PLAIN, 9, 3, {BUSY, BUSY, BUSY}, 0},
    {TURNS, PLAIN, 12, 4, {BUSY, BUSY, BUSY, BUSY}, 0},
    {SLEEPERS, PLAIN, 30, 4, {7, 2, 5, 3}, 0},
    {SLEEPERS, INTERRUPTS_OFF, 12, 4, {2, 3, 1, 4}, 0},
    {BUSY_THREADS, PLAIN, 24, 4, {4, 3, BUSY, 6}, 0},
    {BUSY_THREADS, PLAIN, 36, 4, {BUSY, 1, 5, BUSY}, 0},
    {BUSY_THREADS, PAST_DEADLINES, 8, 4, {2, BUSY, WHOLE_SCENE, WHOLE_SCENE}, 0},
    {WRAP, PLAIN, 20, 4, {7, 2, 5, 3}, 0xFFFF - 8},
    {WRAP, PLAIN, 20, 4, {7, 2, 5, 3}, INT32_MAX - 8},
    {WRAP, PLAIN, 20, 4, {7, 2, 5, 3}, UINT32_MAX - 9},
    {WRAP, PAST_DEADLINES, 2, 4, {1, 2, 2, 2}, 100},
    {RACES, SWEEP_CALL, SWEEP_TRIES, 4, {1, WHOLE_SCENE, WHOLE_SCENE, WHOLE_SCENE}, 0},
    {RACES, SWEEP_TICK, 2 * SWEEP_TRIES, 4, {2, WHOLE_SCENE, WHOLE_SCENE, WHOLE_SCENE}, 0},
    {RACES, SWEEP_CALL, 2 * SWEEP_TRIES, 4, {2, 1, BUSY, 3}, 0},
    {RACES, SWEEP_TICK, 2 * SWEEP_TRIES, 4, {2, 1, BUSY, 3}, 0},
    {FAR_DEADLINES, NO_END, 12, 4, {2, 0x100 + 3, 0x10000 + 4, INT32_MAX - 100}, 0},
};

static const uint32_t stack_sizes[MAX_THREADS] = {0, 4096, 0x11000, 3072};
static _Alignas(16) uint8_t stacks[MAX_THREADS][0x11000];
static const struct scene *volatile scene = scenes;
static uint32_t threads = 1, ticks, last_tick, sweep_clocks;
static volatile bool playing, swept_tick_is_next;
static volatile uint32_t swept_eip; /* where the latest tick of a sweep came */
static uint32_t busy_before = NOBODY, misplaced;
static volatile uint32_t busy_now = NOBODY;
static struct {
    bool asleep;
    uint32_t due;
} sleepers[MAX_THREADS];
static struct tally {
    uint32_t early, late, flag_changed, waited, repeats, halted, turns[MAX_THREADS + 1];
    uint32_t early_eip, late_eip, flag_eip; /* swept_eip when each of these faults was first seen */
} tally;

static void note_fault(uint32_t *fault, uint32_t amount, uint32_t *eip)
{
    if (!*fault)
        *eip = swept_eip;
    *fault = amount;
}

/* Call with interrupts off. thread_sleep_until then finds them as `on` says. */
static void timed_sleep(uint32_t thread, int32_t length, bool on)
{
    uint32_t start = pit_ticks, deadline = start + length;
    sleepers[thread].due = length > 0 ? deadline : pit_ticks;
    sleepers[thread].asleep = true;
    if (thread == 0 && scene->twist == SWEEP_CALL) {
        swept_tick_is_next = true;
        probe_tick_after(++sweep_clocks);
    }
    if (on)
        interrupts_on();
    thread_sleep_until(deadline);
    if (probe_interrupts_off() != on)
        note_fault(&tally.flag_changed, 1, &tally.flag_eip);
    if (length <= 0 && !on && pit_ticks != start)
        tally.waited = 1;
    sleepers[thread].asleep = false;
    if ((int32_t)(deadline - pit_ticks) > 0)
        note_fault(&tally.early, deadline - pit_ticks, &tally.early_eip);
}

static void play(uint32_t thread)
{
    uint32_t length = scene->sleeps[thread], left = last_tick - pit_ticks;
    int32_t long_ago = scene->part == WRAP ? -(INT32_MAX - 100) : -900;
    if (scene->twist == PAST_DEADLINES && thread == 0)
        for (int i = 0; i < 6; i++)
            timed_sleep(thread, (int32_t[]){0, -1, long_ago}[i / 2], i % 2);
    if (scene->twist != NO_END && length > left)
        length = left;
    timed_sleep(thread, length, scene->twist != INTERRUPTS_OFF || thread % 2);
}

static _Noreturn void run_thread(void *argument)
{
    uint32_t thread = (uint32_t)argument;
    if (thread && (uint32_t)stacks[thread] + stack_sizes[thread] - (uint32_t)&thread > NEAR_TOP)
        misplaced = 1;
    for (;;) {
        interrupts_on();
        while (!playing || scene->sleeps[thread] == BUSY)
            busy_now = thread;
        probe_interrupts_off();
        if (playing && scene->sleeps[thread] != BUSY)
            play(thread);
    }
}

/* A pause comes before this, so no thread is asleep when pit_ticks jumps. */
static void begin_scene(void)
{
    for (; threads < scene->threads; threads++)
        thread_create(run_thread, (void *)threads, stacks[threads], stack_sizes[threads]);
    if (probe_interrupts_off())
        print("\nbroke rule=left_on\n");
    if (scene->first_tick)
        pit_ticks = scene->first_tick;
    last_tick = pit_ticks + 1 + scene->ticks;
    sweep_clocks = swept_eip = 0;
    busy_before = NOBODY;
    tally = (struct tally){0};
    playing = true;
}

static void end_scene(void)
{
    uint32_t stuck = 0, busy = 0;
    for (uint32_t thread = 0; thread < threads; thread++) {
        stuck += sleepers[thread].asleep && (int32_t)(pit_ticks - sleepers[thread].due) >= 0;
        busy |= (scene->sleeps[thread] == BUSY) << thread;
    }
    OBSERVE("scene ticks=%u miscounted=%u busy=%u early=%u late=%u stuck=%u flag_changed=%u "
            "halted=%u turns0=%u turns1=%u turns2=%u turns3=%u waited=%u repeats=%u "
            "misplaced=%u early_eip=%u late_eip=%u flag_eip=%u",
            scene->ticks, pit_ticks != last_tick + PAUSE_TICKS, busy, tally.early, tally.late,
            stuck, tally.flag_changed, tally.halted, tally.turns[0], tally.turns[1], tally.turns[2],
            tally.turns[3], tally.waited, tally.repeats, misplaced, tally.early_eip, tally.late_eip,
            tally.flag_eip);
    do {
        if (++scene == scenes + sizeof scenes / sizeof *scenes)
            probe_end();
    } while (!probe_wants(scene->part));
}

/* Notes what the CPU did until this tick. A thread that is due already will be one tick later. */
static void watch(const struct frame *frame)
{
    tally.halted += probe_was_halted(frame);
    tally.turns[busy_now]++;
    tally.repeats += busy_now == busy_before;
    busy_before = busy_now;
    for (uint32_t thread = 0; thread < threads; thread++) {
        int32_t late = pit_ticks + 1 - sleepers[thread].due;
        if (sleepers[thread].asleep && late > (int32_t)tally.late)
            note_fault(&tally.late, late, &tally.late_eip);
    }
}

static void direct(struct frame *frame)
{
    if (playing)
        watch(frame);
    if (swept_tick_is_next)
        swept_eip = frame->eip;
    busy_now = NOBODY;
    if (ticks == scene->ticks)
        playing = false;
    if (ticks == scene->ticks + 1 + PAUSE_TICKS) {
        end_scene();
        ticks = 0;
    }
    if (ticks++ == 0)
        begin_scene();
    swept_tick_is_next = playing && scene->twist == SWEEP_TICK && ticks % 2 == 0;
    probe_tick_after(swept_tick_is_next ? ++sweep_clocks : SETUP[CLOCKS_PER_TICK]);
    thread_tick(frame);
}

void probe_main(void)
{
    interrupts_start();
    interrupt_set_handler(SETUP[IRQ0_VECTOR], direct);
    probe_tick_after(1); /* After this the PIT is silent. */
    pic_start(SETUP[IRQ0_VECTOR], SETUP[IRQ0_VECTOR] + 8);
    pic_unmask(IRQ_PIT);
    scheduler_start();
    OBSERVE("started");
    probe_tick_after(SETUP[CLOCKS_PER_TICK]);
    run_thread(0);
}
