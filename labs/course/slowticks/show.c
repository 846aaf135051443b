/* The PIT ticks at 146 Hz, and the answer makes the tiny kernel's 18.2 Hz count of those ticks. */
#include "labs/addons/slowticks.h"

#define FAST_DIVISOR 8192 /* An emulator in real time loses ticks that come much faster. */

void start_with_answer(void) __asm__("__wrap_keyboard_start");
void start_keyboard(void) __asm__("__real_keyboard_start");

static void on_tick(struct frame *frame)
{
    static struct slow_ticks slow;
    (void)frame;
    slow_ticks_add(&slow, (uint64_t)FAST_DIVISOR * LENGTH_PER_PIT_CLOCK);
    pit_ticks = slow.count;
    pic_end_of_interrupt(IRQ_PIT);
}

/* kernel_main starts the keyboard just before it turns interrupts on. */
void start_with_answer(void)
{
    interrupt_set_handler(VECTOR_OF(IRQ_PIT), on_tick);
    pit_start(FAST_DIVISOR);
    start_keyboard();
}
