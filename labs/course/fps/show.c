/* The answer takes the place of the tiny kernel's GetFPS, whose result the demo prints. */
#include "labs/addons/fps.h"

float count_with_answer(void) __asm__("__wrap_GetFPS");
void reset_window_too(void) __asm__("__wrap_ResetTime");
void reset_time(void) __asm__("__real_ResetTime");

static struct fps_window window;

float count_with_answer(void)
{
    return fps_window_count(&window, Clock());
}

void reset_window_too(void)
{
    window = (struct fps_window){0};
    reset_time();
}
