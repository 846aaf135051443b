/* One thread moves the sprite at each signal of the tick's handler. Another waits for keys. It
 * draws a gold dot on the bottom row for each byte, and a pale dot for each second with none. */
#include "labs/course/show.h"
#include "labs/addons/critical.h"
#include "labs/addons/wait.h"

#define PATIENCE_TICKS 18

static struct semaphore frames;

static void tick(struct frame *frame)
{
    semaphore_signal(&frames);
    thread_tick(frame);
}

static void show_keys(void *argument)
{
    (void)argument;
    for (int x = 0;; x = (x + 2) % SCREEN_WIDTH) {
        int code = key_wait(pit_ticks + PATIENCE_TICKS);
        if (code != NO_KEY)
            print("key code=%u\n", code);
        vga_plot(x, SCREEN_HEIGHT - 1, code == NO_KEY ? ICE : GOLD);
    }
}

uint64_t calibrate_and_start(void)
{
    static _Alignas(16) uint8_t stack[4096];
    uint64_t tsc_hz = calibrate();
    print("tsc hz=%llu\n", tsc_hz);
    vga_start();

    uint32_t eflags = critical_begin();
    scheduler_start();
    thread_create(show_keys, 0, stack, sizeof stack);
    interrupt_set_handler(VECTOR_OF(IRQ_PIT), tick);
    interrupt_set_handler(VECTOR_OF(IRQ_KEYBOARD), key_interrupt);
    critical_end(eflags);

    ResetTime();
    for (uint64_t start = rdtsc();;)
        if (semaphore_wait(&frames, pit_ticks + PATIENCE_TICKS))
            demo_frame((double)(rdtsc() - start) / tsc_hz);
}
