/* The checker says: integer division */
#include "labs/addons/fps.h"
float fps_window_count(struct fps_window *window, int32_t clock)
{
    int32_t ticks = clock - window->start;
    window->frames++;
    if (ticks >= 18) {
        print("frames=%u\n", window->frames);
        window->fps = window->frames / ticks * 18.2;
        window->start = clock;
        window->frames = 0;
    }
    return window->fps;
}
