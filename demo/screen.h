/* A screen is a set of functions that main.c calls. Any but `enter` and `draw` may be NULL. */
#ifndef DEMO_SCREEN_H
#define DEMO_SCREEN_H

#include <stdbool.h>

struct screen {
    void (*enter)(void);         /* paints the whole canvas */
    void (*draw)(float fps);     /* one frame; `fps` is what GetFPS just said */
    bool (*handle_key)(int key); /* returns false for a key that is not this screen's */
    void (*leave)(void);
    bool (*is_busy)(void); /* while true, running out of time does not end the screen */
    void (*stay)(void);    /* when seconds= has run out, to remain in place of the summary */
};

extern const struct screen sprite_screen, race_screen, clocks_screen, calibration_screen,
    interrupts_screen, selftest_screen;

/* Takes the motion from the boot options. Call once a run, so that M's choice outlasts Tab. */
void sprite_screen_reset(void);

/* In main.c. Whether the screens follow each other by themselves, as with screen=tour. */
bool tour_is_running(void);

#endif
