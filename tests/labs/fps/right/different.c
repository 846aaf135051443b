#include "labs/addons/fps.h"
float fps_window_count(struct fps_window *window, int32_t clock)
{
    if (++window->frames, clock < window->start + 18)
        return window->fps;
    float seconds = (clock - window->start) / 18.2f;
    *window = (struct fps_window){clock, 0, window->frames / seconds};
    return window->fps;
}
