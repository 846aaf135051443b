/* The PIT runs 8 times as fast as usual, with the answer's divisor, and every 8th interrupt is
 * one of the tiny kernel's ticks. So with a wrong divisor, the sprite and Clock run at a wrong
 * speed. */
#include "labs/addons/divisor.h"

#define TIMES_AS_FAST 8 /* An emulator in real time loses ticks that come much faster. */

void start_with_answer(void) __asm__("__wrap_keyboard_start");
void start_keyboard(void) __asm__("__real_keyboard_start");

static void on_tick(struct frame *frame)
{
    static uint32_t interrupts;
    if (++interrupts % TIMES_AS_FAST == 0)
        pit_interrupt(frame);
    else
        pic_end_of_interrupt(IRQ_PIT);
}

/* kernel_main starts the keyboard just before it turns interrupts on. */
void start_with_answer(void)
{
    uint32_t divisor = pit_divisor_for(TIMES_AS_FAST * TICK_HZ);
    if (divisor < PIT_MIN_DIVISOR || divisor > PIT_MAX_DIVISOR)
        panic("pit_divisor_for gave a divisor that the PIT does not have.");
    print("tick source=pit hz=%u divisor=%u\n", (unsigned)(PIT_HZ / divisor + 0.5), divisor);
    interrupt_set_handler(VECTOR_OF(IRQ_PIT), on_tick);
    pit_start(divisor);
    start_keyboard();
}
