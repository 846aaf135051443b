/* The tiny kernel: how a PC keeps time, and nothing else. It needs a BIOS, a VGA and a Pentium.
 * Run it with `make tiny-run`, and step through it with `make tiny-debug`. A tick's path is:
 *
 *   PIT -> IRQ0 -> 8259 -> CPU -> IDT gate -> stub -> interrupt_dispatch -> pit_interrupt
 *   pit.c          pic.c          idt.c       *.asm   interrupts.c          pit.c */
#include "tick.h"
#include "tiny.h"

/* A frame is shown at least this often, even if the VGA's retrace never comes. */
#define SLOWEST_FPS 50

void kernel_main(void)
{
    serial_start();
    print("boot version=tiny\n");

    interrupts_start();
    interrupt_set_handler(VECTOR_OF(IRQ_PIT), pit_interrupt);
    interrupt_set_handler(VECTOR_OF(IRQ_KEYBOARD), keyboard_interrupt);
    interrupt_set_handler(VECTOR_OF(IRQ_SPURIOUS), pic_irq7_interrupt);
    pic_start(VECTOR_OF(0), VECTOR_OF(8));
    tick_start(PIT_MAX_DIVISOR); /* This gives 18.2 Hz. Try 11932, for 100 Hz. */
    keyboard_start();
    interrupts_on();

    uint64_t tsc_hz = tsc_calibrate();
    print("tsc hz=%llu\n", tsc_hz);

    vga_start();
    ResetTime();
    for (uint64_t start = rdtsc();;) {
        vga_wait_for_retrace(rdtsc() + tsc_hz / SLOWEST_FPS);
        demo_frame((double)(rdtsc() - start) / tsc_hz);
    }
}
