/* The solution of the lab `fps`. */
#include "labs/addons/fps.h"

#define WINDOW_TICKS     18
#define TICKS_PER_SECOND 18.2

float fps_window_count(struct fps_window *window, int32_t clock)
{
    uint32_t age = (uint32_t)clock - (uint32_t)window->start;
    window->frames++;
    if (age >= WINDOW_TICKS) {
        window->fps = (float)((double)window->frames / age * TICKS_PER_SECOND);
        window->start = clock;
        window->frames = 0;
    }
    return window->fps;
}
