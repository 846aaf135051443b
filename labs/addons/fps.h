/* The lab `fps`. labs/fps.c tells what its function must do. */
#pragma once
#include "labs/tiny/tiny.h"

/* What GetFPS remembers between frames. ResetTime makes it all zeros. */
struct fps_window {
    int32_t start; /* the Clock at which this window began */
    uint32_t frames;
    float fps; /* of the last finished window */
};

float fps_window_count(struct fps_window *window, int32_t clock);
