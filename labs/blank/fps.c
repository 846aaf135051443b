/* Lab fps: GetFPS (lesson 4).                                      Check it with: make lab N=fps
 *
 * This is called once a frame, with the time in Clock ticks, of which there are 18.2 a second.
 * One tick is longer than a frame, so frames are counted over a window of many ticks.
 *
 * Count the frame. If the window is now 18 or more ticks old, work out its frames a second, keep
 * that, and begin a new window. Return the rate of the last finished window: 0 before the first.
 * All that you need to remember fits in `*window`, which starts as all zeros. Its struct is in
 * labs/addons/fps.h.
 *
 * The 2002 unit takes a second to be a round 18.2 ticks, and the kernel does too, so that ported
 * programs print the same figures. The true 18.2065 differs by 0.04%, and passes as well. */
#include "labs/addons/fps.h"

float fps_window_count(struct fps_window *window, int32_t clock)
{
    /* Your code goes here. */
    (void)window;
    (void)clock;
    return 0;
}
