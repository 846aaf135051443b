/* Clock, ResetTime, GetFPS and GetTime, as in the Turbo Pascal unit timer18 of 2002. The original
 * took Clock from the time of day, and had to guess at midnight. Here both come from the
 * tick's 18.2 Hz count, which does not return to 0 at midnight, so there is nothing to guess. */
#include "kernel/time/timer18.h"

#include "drivers/bios_data.h"
#include "drivers/x86.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/time/tick.h"

#define WINDOW_TICKS     18
#define TICKS_PER_SECOND 18.2 /* the 2002 unit's round figure, 0.04% low */

/* A real day has 1,573,042.44 ticks, so the BIOS's clock gained 0.134 s a day. Skipping one
 * tick in this many, about one in ten hours, corrects that. */
#define LEAP_CYCLE 645727

static uint32_t reset_at;
static uint32_t day_set_at, day_set_to;

static struct fps_window { /* ResetTime makes it all zeros. */
    int32_t start;         /* the Clock at which this window began */
    uint32_t frames;
    float fps; /* of the last finished window */
} window;

/* Normally the tick moves the count. But no tick comes while interrupts are off, or after every
 * timer has stopped. A reader then does that work, so a loop that waits for Clock always ends. */
static __attribute__((noinline)) void stand_in_for_tick(void)
{
    uint32_t flags = interrupts_off();
    uint64_t now_ns = clock_ns();
    bool is_held = !(flags & EFLAGS_INTERRUPTS_ON);
    bool timers_are_silent = !is_held && now_ns > deferred.since_ns + LONGEST_TIMER_WAIT_NS;
    if (is_held || timers_are_silent)
        tick_count_slow_ticks(now_ns);
    if (timers_are_silent)
        interrupts_stand_in(now_ns); /* This runs the watchdog, which finds the fault. */
    interrupts_restore(flags);
}

/* The read is volatile, because the compiler cannot see that the IRQ0 handler changes the count.
 * The count is one word, and is written only with interrupts off, so reading it needs no lock. */
static inline uint32_t slow_ticks(void)
{
    static uint8_t reads; /* This wraps, so one read in 256 checks that the timers still work. */
    if (!(eflags() & EFLAGS_INTERRUPTS_ON) || ++reads == 0)
        stand_in_for_tick();
    return *(volatile uint32_t *)&tick.slow_count;
}

int32_t timer18_clock(void)
{
    return (int32_t)(slow_ticks() - reset_at);
}

void timer18_reset_time(void)
{
    reset_at = slow_ticks();
    window = (struct fps_window){0};
}

/* ---- GetFPS ---- */

/* Counts a frame. Once the window is 18 or more ticks old, the window's rate becomes the result,
 * and a new window begins. */
float timer18_get_fps(void)
{
    int32_t clock = timer18_clock();
    uint32_t ticks = (uint32_t)clock - (uint32_t)window.start;
    window.frames++;
    if (ticks >= WINDOW_TICKS) {
        window.fps = (float)((double)window.frames / ticks * TICKS_PER_SECOND);
        window.start = clock;
        window.frames = 0;
    }
    return window.fps;
}

float timer18_last_fps(void)
{
    return window.fps;
}

/* ---- The time of day ---- */

/* Returns the first tick count that shows this second. */
static uint32_t day_ticks_from_seconds(uint32_t since_midnight)
{
    return (uint32_t)(((uint64_t)since_midnight * TICKS_PER_DAY + SECONDS_PER_DAY - 1) /
                      SECONDS_PER_DAY);
}

/* Returns the count `elapsed` slow ticks after it stood at `start`. */
static uint32_t day_ticks_after(uint32_t start, uint32_t elapsed)
{
    return (start + (elapsed - elapsed / LEAP_CYCLE) % TICKS_PER_DAY) % TICKS_PER_DAY;
}

static struct timer18_time day_ticks_to_time(uint32_t day_ticks)
{
    int hundredths = (int)((uint64_t)day_ticks * SECONDS_PER_DAY * 100 / TICKS_PER_DAY);
    int seconds = hundredths / 100;
    return (struct timer18_time){seconds / 3600, seconds / 60 % 60, seconds % 60, hundredths % 100};
}

void timer18_set_day_seconds(uint32_t since_midnight)
{
    day_set_at = slow_ticks();
    day_set_to = day_ticks_from_seconds(since_midnight);
}

uint32_t timer18_day_ticks(void)
{
    return day_ticks_after(day_set_to, slow_ticks() - day_set_at);
}

struct timer18_time timer18_get_time(void)
{
    return day_ticks_to_time(timer18_day_ticks());
}

static void write_bios_count(void)
{
    static uint32_t written;
    uint32_t day_ticks = day_ticks_after(day_set_to, tick.slow_count - day_set_at);
    bios_data_set_day_ticks(day_ticks, day_ticks < written);
    written = day_ticks;
}

void timer18_keep_bios_count(void)
{
    write_bios_count();
    tick_on_slow_tick(write_bios_count);
}
