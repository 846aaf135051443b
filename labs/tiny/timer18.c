/* The three calls of the timer18 unit, a DOS library of 2002, straight on the count of ticks. */
#include "tick.h"
#include "tiny.h"

#define WINDOW_TICKS     18   /* A frame is shorter than a tick, so frames are timed in bulk. */
#define TICKS_PER_SECOND 18.2 /* This is the unit's own round figure for TICK_HZ. */

static uint32_t reset_at, window_start, frames;
static float fps;

/* The unit counts 18.2 ticks a second, even if the PIT ticks faster. */
static uint32_t at_18_hz(uint32_t ticks)
{
    return (uint64_t)ticks * tick_divisor / PIT_MAX_DIVISOR;
}

/* Ticks since ResetTime. An unsigned difference is right even after the counter wraps. */
int32_t Clock(void)
{
    return (int32_t)at_18_hz(pit_ticks - reset_at);
}

void ResetTime(void)
{
    reset_at = window_start = pit_ticks;
    frames = 0;
    fps = 0;
}

/* Call once a frame. Returns the frame rate of the last whole window, and 0 during the first. */
float GetFPS(void)
{
    uint32_t ticks = pit_ticks - window_start;
    frames++;
    if (at_18_hz(ticks) >= WINDOW_TICKS) {
        fps = frames * TICKS_PER_SECOND * PIT_MAX_DIVISOR / tick_divisor / ticks;
        window_start += ticks;
        frames = 0;
    }
    return fps;
}
